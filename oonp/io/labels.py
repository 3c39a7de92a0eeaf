"""Reads labelled graphs and converts them to the canonical form for their ontology."""

from pathlib import Path

from oonp.errors import OonpError
from oonp.graph import Fact, Graph
from oonp.graph.symmetry import orient_symmetric_links
from oonp.io.graphs import read_graphs
from oonp.ontology import Ontology


def read_labels(path: Path, ontology: Ontology) -> list[Graph]:
    """Return the graphs in `path`, conformed to `ontology`. Raises `OonpError` if there is none."""
    graphs = [conform_graph(graph, ontology) for graph in read_graphs(path)]
    if not graphs:
        raise OonpError(f"{path}: contains 0 labelled documents; expected at least 1")
    return graphs


def conform_graph(graph: Graph, ontology: Ontology) -> Graph:
    """Canonicalize `graph` in place and return it.

    Sorts mentions, sets derived values, makes each property a list or one fact according to its cardinality in
    `ontology`, and orients symmetric links.
    """
    for obj in graph.objects:
        obj.mentions.sort(key=lambda mention: (mention.start, mention.end))
        if obj.cls not in ontology.classes:
            continue
        for name, field in ontology.classes[obj.cls].properties.items():
            facts = obj.get_facts(name)
            if field.derived and obj.mentions:
                first = obj.mentions[0]
                if [(fact.start, fact.end) for fact in facts] != [(first.start, first.end)]:
                    facts = [Fact(value=graph.text[first.start : first.end], start=first.start, end=first.end)]
            if not facts:
                obj.properties.pop(name, None)
            else:
                obj.properties[name] = facts if field.many or len(facts) > 1 else facts[0]
    return orient_symmetric_links(graph, ontology)
