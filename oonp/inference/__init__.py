"""Parsing: the reader, its decoder and policy, and the runtimes that execute a model."""
