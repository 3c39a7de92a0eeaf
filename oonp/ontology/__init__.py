"""Ontologies: the classes, fields, constraints and rules of a domain."""

from oonp.ontology.loading import find_ontology_file, load_ontology, parse_ontology
from oonp.ontology.model import Field, Lexicon, ObjectClass, Ontology, Rule, Triple

__all__ = [
    "Field",
    "Lexicon",
    "ObjectClass",
    "Ontology",
    "Rule",
    "Triple",
    "find_ontology_file",
    "load_ontology",
    "parse_ontology",
]
