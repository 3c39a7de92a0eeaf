"""Converts graphs to the JSON payloads that the page's scripts render."""

from typing import Any

from oonp.evaluation.comparison import Comparison
from oonp.graph import Fact, Graph, Link, Object

type Payload = dict[str, Any]

_EXCERPT_LENGTH = 100


def list_records(graph: Graph) -> list[Object | Fact | Link]:
    """Return the objects, facts and links of `graph`: everything that can have a confidence."""
    return [*graph.objects, *(fact for obj in graph.objects for _, fact in obj.list_facts()), *graph.links]


def summarize_graph(graph: Graph) -> Payload:
    """Return the row of the document list for `graph`. It has `min_confidence` if any record has a confidence."""
    summary = {"id": graph.id, "excerpt": graph.text.lstrip()[:_EXCERPT_LENGTH], "object_count": len(graph.objects)}
    confidences = [record.confidence for record in list_records(graph) if record.confidence is not None]
    return summary | ({"min_confidence": min(confidences)} if confidences else {})


def build_payload(graph: Graph, gold: Graph | None = None) -> Payload:
    """Return `graph` with its summary, and with each object's properties flattened to a list named `facts`.

    If `gold` is given, the records that only `graph` has get `"error": "spurious"`, and the records that only `gold`
    has are added with `"error": "missed"`.
    """
    records = _serialize_records(graph)
    objects = {obj.id: records[id(obj)] for obj in graph.objects}
    links = [records[id(link)] for link in graph.links]
    if gold is not None:
        comparison = Comparison(gold, graph)
        for fact_key, (_, record) in comparison.predicted.items():
            if fact_key not in comparison.gold:
                records[id(record)]["error"] = "spurious"
        _add_missed_records(gold, comparison, objects, links)
    return graph.model_dump(exclude_none=True, include={"id", "text", "trace"}) | {
        "meta": graph.model_dump(exclude_none=True, include={"date", "duplicate_of"}) | (graph.meta or {}),
        "objects": list(objects.values()),
        "links": links,
        "has_gold": gold is not None,
        "summary": summarize_graph(graph),
    }


def _serialize_records(graph: Graph) -> dict[int, Payload]:
    """Return the payload of each object, fact and link in `graph`, keyed by the record's `id()`."""
    records = {id(link): link.model_dump(exclude_none=True) for link in graph.links}
    for obj in graph.objects:
        facts = {id(fact): {"name": name} | fact.model_dump(exclude_none=True) for name, fact in obj.list_facts()}
        attributes = obj.model_dump(exclude_none=True, exclude={"properties"})
        records |= facts | {id(obj): attributes | {"name": obj.name, "facts": list(facts.values())}}
    return records


def _add_missed_records(gold: Graph, comparison: Comparison, objects: dict[str, Payload], links: list[Payload]) -> None:
    """Add the records of `gold` that were not predicted to `objects` and `links`."""
    records = _serialize_records(gold)
    display_ids = {obj.id: f"gold {obj.id}" for obj in gold.objects}
    display_ids |= {gold_id: predicted_id for predicted_id, gold_id in comparison.aligned.items()}
    for fact_key, (owner, record) in comparison.gold.items():
        if fact_key not in comparison.predicted:
            missed = records[id(record)] | {"error": "missed"}
            match record:
                case Object():
                    objects[display_ids[owner.id]] = missed | {"id": display_ids[owner.id], "facts": []}
                case Fact():
                    objects[display_ids[owner.id]]["facts"].append(missed)
                case Link():
                    links.append(missed | {"source": display_ids[record.source], "target": display_ids[record.target]})
