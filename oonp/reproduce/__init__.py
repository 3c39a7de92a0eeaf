"""Trains the reader's components on the tasks of their papers. Only the command line imports this package."""
