"""Converts graphs to tables, databases and network formats."""
