"""Removes the low-confidence parts of a stored graph."""

from oonp.graph.model import Fact, Graph, Link, Object


def filter_by_confidence(graph: Graph, min_confidence: float) -> Graph:
    """Return `graph` without the objects, facts and links whose confidence is below `min_confidence`.

    The links of a removed object are removed too. A part without a confidence, as in labels, is kept. No ontology is
    consulted, so an object may lose a required property. If anything is removed, so is the trace, which would no
    longer rebuild the graph. `graph` itself is not modified.
    """
    if not min_confidence:
        return graph

    def is_confident(part: Object | Fact | Link) -> bool:
        return part.confidence is None or part.confidence >= min_confidence

    def filter_properties(obj: Object) -> Object:
        properties = {
            name: facts if isinstance(value, list) else value
            for name, value in obj.properties.items()
            if (facts := list(filter(is_confident, obj.get_facts(name))))
        }
        return obj.model_copy(update={"properties": properties})

    objects = [filter_properties(obj) for obj in graph.objects if is_confident(obj)]
    object_ids = {obj.id for obj in objects}
    links = [link for link in graph.links if is_confident(link) and {link.source, link.target} <= object_ids]
    if objects == graph.objects and links == graph.links:
        return graph
    return graph.model_copy(update={"objects": objects, "links": links, "trace": None})
