"""Splits a long text into chunks, and merges the graphs of the chunks."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from oonp.graph import Graph, Link, Object
from oonp.graph.identity import fold_text, get_comparison_key, get_identity_key, is_placeholder
from oonp.io.labels import conform_graph
from oonp.ontology import Ontology
from oonp.text.sentences import find_sentence_starts


def split_text(text: str, chunk_size: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of consecutive chunks of at most `chunk_size` characters, except blank ones.

    A chunk ends at a sentence boundary if it contains one, or else at a space.
    """
    sentence_starts = [0, *find_sentence_starts(text)] if len(text) > chunk_size else []
    start = 0
    while start < len(text):
        end = limit = start + chunk_size
        if limit < len(text):
            boundaries = (sentence_starts[bisect_right(sentence_starts, limit) - 1], text.rfind(" ", start, limit) + 1)
            end = next((boundary for boundary in boundaries if boundary > start), limit)
        if text[start:end].strip():
            yield start, text[start:end]
        start = end


def merge_chunk(graph: Graph, chunk: Graph, offset: int, id_prefix: str, ontology: Ontology) -> Graph:
    """Return `graph` extended with `chunk`, whose text starts at `offset`. Neither argument is modified.

    An object of `chunk` continues the object of `graph` that has its id and class, or else the only one that has its
    identity key or name and no conflicting value. Any other object is added, with `id_prefix` before its id.
    """
    objects = {obj.id: obj for obj in graph.objects}
    objects_by_key = defaultdict(list)
    for obj in graph.objects:
        objects_by_key[_get_match_key(graph.text, obj, ontology)].append(obj)
    objects_by_key.pop(None, None)
    merged_ids: dict[str, str] = {}
    for obj in (_shift_object(obj, offset) for obj in chunk.objects):
        matches = [objects[obj.id]] if obj.id in objects and objects[obj.id].cls == obj.cls else []
        matches = matches or [
            candidate
            for candidate in objects_by_key[_get_match_key(graph.text, obj, ontology)]
            if candidate.id not in merged_ids.values() and not _has_conflict(graph.text, candidate, obj, ontology)
        ]
        if len(matches) == 1:
            merged = _merge_objects(graph.text, objects[matches[0].id], obj, ontology)
        else:
            merged = obj.model_copy(update={"id": id_prefix + obj.id})
        merged_ids[obj.id] = merged.id
        objects[merged.id] = merged
    new_links = dict.fromkeys((merged_ids[link.source], link.type, merged_ids[link.target]) for link in chunk.links)
    single_valued = {
        (source, name)
        for source, name, _ in new_links
        if (cls := ontology.classes.get(objects[source].cls)) and name in cls.links and not cls.links[name].many
    }
    links = [
        link
        for link in graph.links
        if (link.source, link.type) not in single_valued and (link.source, link.type, link.target) not in new_links
    ]
    links += [Link(source=source, type=name, target=target) for source, name, target in new_links]
    return conform_graph(graph.model_copy(update={"objects": list(objects.values()), "links": links}), ontology)


def _shift_object(obj: Object, offset: int) -> Object:
    shifted = obj.model_copy(deep=True)
    for mention in shifted.mentions:
        mention.start, mention.end = mention.start + offset, mention.end + offset
    for _, fact in shifted.list_facts():
        if fact.start is not None and fact.end is not None:
            fact.start, fact.end = fact.start + offset, fact.end + offset
    return shifted


def _get_match_key(text: str, obj: Object, ontology: Ontology) -> tuple[object, ...] | None:
    """Return the identity key of `obj`, or else its name: a mention that is also the value of a text property."""
    cls = ontology.classes.get(obj.cls)
    if cls is None:
        return None
    if cls.identity:
        return get_identity_key(text, obj, cls)
    name_spans = {
        (fact.start, fact.end)
        for name, field in cls.properties.items()
        if field.type == "text" and not field.derived
        for fact in obj.get_facts(name)
    }
    names = (fold_text(mention.text) for mention in obj.mentions if (mention.start, mention.end) in name_spans)
    return next(((cls.name, name) for name in names if not is_placeholder(name)), None)


def _has_conflict(text: str, first: Object, second: Object, ontology: Ontology) -> bool:
    return any(
        len({get_comparison_key(text, fact) for fact in first.get_facts(name) + second.get_facts(name)}) > 1
        for name, field in ontology.classes[first.cls].properties.items()
        if field.is_predicted and not field.many
    )


def _merge_objects(text: str, earlier: Object, later: Object, ontology: Ontology) -> Object:
    """A single-valued property keeps its earlier quote, and takes its later category."""
    cls = ontology.classes.get(earlier.cls)
    properties = later.properties | earlier.properties
    for name, field in cls.properties.items() if cls else ():
        if field.many:
            keys = {get_comparison_key(text, fact) for fact in earlier.get_facts(name)}
            new_facts = [fact for fact in later.get_facts(name) if get_comparison_key(text, fact) not in keys]
            properties[name] = earlier.get_facts(name) + new_facts
        elif field.kind == "category" and later.get_facts(name):
            properties[name] = later.properties[name]
    return earlier.model_copy(update={"mentions": earlier.mentions + later.mentions, "properties": properties})
