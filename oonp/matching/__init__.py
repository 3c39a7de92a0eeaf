"""Candidate matches between the objects of different documents. Nothing is merged."""
