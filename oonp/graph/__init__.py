"""Object graphs, the actions that build them, and their validity under an ontology."""

from oonp.graph.actions import Action
from oonp.graph.model import Document, Fact, Fragment, Graph, Link, Mention, Object, SuppliedSpan

__all__ = ["Action", "Document", "Fact", "Fragment", "Graph", "Link", "Mention", "Object", "SuppliedSpan"]
