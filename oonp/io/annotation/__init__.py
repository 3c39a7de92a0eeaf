"""Converts graphs to and from the regions and relations of annotation tools."""
