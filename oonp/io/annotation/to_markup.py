"""Converts a graph to markup. Tools have only regions, so an implicit object gets a region on related text."""

from collections import defaultdict

from oonp.errors import OonpError
from oonp.graph import Graph, Object
from oonp.graph.validation import find_violations
from oonp.io.annotation.markup import (
    DATE_KEY,
    SAME_AS,
    SOURCE,
    TARGET,
    UNTIL,
    Markup,
    Region,
    Relation,
    format_category_value,
    get_region_label,
)
from oonp.io.labels import conform_graph
from oonp.ontology import Ontology


def convert_to_markup(graph: Graph, ontology: Ontology) -> Markup:
    """Return the regions and relations of `graph`, or raise `OonpError` if it is invalid under `ontology`."""
    if violations := find_violations(conform_graph(graph, ontology), ontology):
        raise OonpError(f"{violations[0]}; see `oonp check`")
    meta = (graph.meta or {}) | ({DATE_KEY: graph.date.isoformat()} if graph.date else {})
    markup = Markup(graph.id, graph.text, meta or None)

    def add_region(label: str, *fragments: tuple[int, int]) -> Region:
        markup.regions.append(Region(f"T{len(markup.regions) + 1}", label, list(fragments)))
        return markup.regions[-1]

    objects = {obj.id: obj for obj in graph.objects}
    link_targets = defaultdict(list)
    for link in graph.links:
        link_targets[link.source].append(objects[link.target])
    head_ids = {}
    for obj in graph.objects:
        mentions = [mention.fragment_offsets for mention in obj.mentions]
        mentions = mentions or [[_find_anchor(graph.text, obj, link_targets[obj.id])]]
        head, *others = (add_region(obj.cls, *fragments) for fragments in mentions)
        head_ids[obj.id] = head.id
        markup.relations += [Relation(SAME_AS, other.id, head.id) for other in others]
        for name, fact in obj.list_facts():
            field = ontology.classes[obj.cls].fields[name]
            if fact.start is None or fact.end is None:
                head.attributes.append((name, format_category_value(fact.value)))
            elif not field.derived:
                value_region = add_region(get_region_label(field), (fact.start, fact.end))
                markup.relations.append(Relation(name, head.id, value_region.id))
    for link in graph.links:
        source_id, target_id = head_ids[link.source], head_ids[link.target]
        if link.start is None or link.end is None:
            if link.until is not None:
                raise OonpError(f"the link {link.type!r} has 'until' without start and end; add them")
            markup.relations.append(Relation(link.type, source_id, target_id))
            continue
        field = ontology.classes[objects[link.source].cls].links[link.type]
        evidence_id = add_region(get_region_label(field), (link.start, link.end)).id
        markup.relations += [Relation(SOURCE, evidence_id, source_id), Relation(TARGET, evidence_id, target_id)]
        if link.until:
            # A region must contain a visible character, so it starts before any whitespace.
            start = max(len(graph.text[: link.until].rstrip()) - 1, 0)
            markup.relations.append(Relation(UNTIL, evidence_id, add_region(UNTIL, (start, link.until)).id))
    return markup


def _find_anchor(text: str, obj: Object, link_targets: list[Object]) -> tuple[int, int]:
    """Return the offsets of the first value of `obj`, the first mention of `link_targets`, or the first character."""
    mentions = [(mention.start, mention.end) for target in link_targets for mention in target.mentions]
    first_visible = len(text) - len(text.lstrip())
    return min(obj.list_offsets() or mentions, default=(first_visible, first_visible + 1))
