"""Gives symmetric links a canonical direction, so that graphs can be compared without their ontology."""

from oonp.graph.model import Graph, Object
from oonp.ontology import Ontology


def orient_symmetric_links(graph: Graph, ontology: Ontology) -> Graph:
    """Direct each symmetric link from the object that comes first in the text, in place, and return `graph`."""
    if not any(field.symmetric for field in ontology.fields.values()):
        return graph
    objects = {obj.id: obj for obj in graph.objects}
    for index, link in enumerate(graph.links):
        source, target = objects[link.source], objects[link.target]
        field = ontology.classes[source.cls].links.get(link.type) if source.cls in ontology.classes else None
        is_reversible = field and field.symmetric and source.cls in field.targets
        if is_reversible and _get_first_offset(target) < _get_first_offset(source):
            graph.links[index] = link.model_copy(update={"source": link.target, "target": link.source})
    return graph


def _get_first_offset(obj: Object) -> int:
    value_offsets = [fact.start for _, fact in obj.list_facts() if fact.start is not None]
    return min([mention.start for mention in obj.mentions] or value_offsets, default=0)
