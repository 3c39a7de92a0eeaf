"""Parsing many documents: worker processes, Ray, and output that can be resumed or updated."""
