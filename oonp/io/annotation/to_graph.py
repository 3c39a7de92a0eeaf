"""Converts markup to a graph."""

from collections import defaultdict
from collections.abc import Iterator

import networkx as nx

from oonp.errors import OonpError, suggest_name
from oonp.graph import Fact, Fragment, Graph, Link, Mention, Object
from oonp.graph.normalization import normalize_values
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
    join_fragments,
    to_ontology_name,
)
from oonp.io.labels import conform_graph
from oonp.ontology import Field, Ontology
from oonp.ontology.model import FieldKind


def convert_to_graph(markup: Markup, ontology: Ontology, same_as: str = SAME_AS) -> Graph:
    """Return the graph of `markup`, in which the relation `same_as` joins the mentions of one object.

    Nothing is dropped: an annotation that `ontology` cannot represent raises `OonpError`.
    """
    if markup.unsupported:
        name, description = next(iter(markup.unsupported.items()))
        raise OonpError(f"{description} is unsupported; remove it, or pass --ignore {name}")
    return _GraphBuilder(markup, ontology, same_as).build_graph()


class _GraphBuilder:
    def __init__(self, markup: Markup, ontology: Ontology, same_as: str) -> None:
        self._markup = markup
        self._ontology = ontology
        self._same_as = same_as
        self._regions = {region.id: region for region in markup.regions}
        fields_by_label = {get_region_label(field): field for field in ontology.fields.values()}
        self._fields_by_label = {
            label: field for label, field in fields_by_label.items() if label not in ontology.classes
        }
        self._objects_by_region_id: dict[str, Object] = {}
        self._objects: list[Object] = []
        self._links: dict[tuple[str, str, str, int | None], Link] = {}
        self._unattached_ids = {
            region.id for region in markup.regions if region.label in self._fields_by_label or region.label == UNTIL
        }
        """The value and evidence regions that are not yet part of the graph."""

    def build_graph(self) -> Graph:
        markup = self._markup
        for relation in markup.relations:
            if missing_ids := {relation.source, relation.target} - self._regions.keys():
                raise OonpError(f"a {relation.type} relation names {min(missing_ids)}, which is not defined; remove it")
        for regions in self._cluster_mentions():
            self._add_object(regions)
        evidence_relations: dict[str, dict[str, str]] = defaultdict(dict)
        for relation in markup.relations:
            if relation.type in (SOURCE, TARGET, UNTIL):
                evidence_relations[relation.source][relation.type] = relation.target
            elif relation.type != self._same_as:
                self._add_relation(relation)
        for region_id, targets in evidence_relations.items():
            self._add_link_with_evidence(self._regions[region_id], targets)
        self._add_unattached_values()
        meta = dict(markup.meta or {})
        data = {"id": markup.id, "text": markup.text, "date": meta.pop(DATE_KEY, None), "meta": meta or None}
        graph = Graph.from_dict(data | {"objects": self._objects, "links": list(self._links.values())})
        normalize_values(graph, self._ontology)
        conform_graph(graph, self._ontology)
        # A symmetric link that was annotated in both directions now has two equal entries.
        graph.links = list({(link.source, link.type, link.target, link.until): link for link in graph.links}.values())
        return graph

    def _cluster_mentions(self) -> Iterator[list[Region]]:
        """Yield the regions of each object, in text order."""
        coreference = nx.Graph()
        coreference.add_nodes_from(region_id for region_id in self._regions if region_id not in self._unattached_ids)
        coreference.add_edges_from(
            relation[1:] for relation in self._markup.relations if relation.type == self._same_as
        )
        for region_ids in nx.connected_components(coreference):
            regions = (self._regions[region_id] for region_id in region_ids)
            yield sorted(regions, key=lambda region: (region.fragments, region.id))

    def _add_object(self, regions: list[Region]) -> None:
        """Add the object of `regions`. A region whose label is no class, such as an anaphor, inherits one."""
        classes = self._ontology.classes
        labels = dict.fromkeys(to_ontology_name(region.label) for region in regions)
        class_names = [label for label in labels if label in classes]
        first = regions[0]
        if not class_names:
            raise OonpError(f"{first.id}: unknown label {first.label!r}; {suggest_name(first.label, classes)}")
        if len(class_names) > 1:
            raise OonpError(f"{first.id}: one object is both {' and '.join(class_names)}; give it one class")
        obj = Object(id=f"{class_names[0][0].upper()}{len(self._objects) + 1}", cls=class_names[0])
        self._objects.append(obj)
        if not classes[obj.cls].implicit:
            obj.mentions = list(map(self._create_mention, dict.fromkeys(map(self._trim_fragments, regions))))
        for region in regions:
            self._objects_by_region_id[region.id] = obj
            for name, word in region.attributes:
                field = self._get_field(obj, name, "category", region.id)
                values = {format_category_value(value): value for value in field.values}
                if word not in values:
                    raise OonpError(f"{region.id}: {name} cannot be {word!r}; {suggest_name(word, values)}")
                _add_fact(obj, field.name, Fact(value=values[word]))

    def _trim_fragments(self, region: Region) -> tuple[tuple[int, int], ...]:
        """Return the fragments of `region` without the whitespace that a mouse selection includes at either end."""
        fragments = []
        for start, end in region.fragments:
            if (quote := self._markup.text[start:end]).strip():
                fragments.append((end - len(quote.lstrip()), start + len(quote.rstrip())))
        if not fragments:
            raise OonpError(f"{region.id}: this {region.label} contains only whitespace; remove it")
        return tuple(fragments)

    def _create_mention(self, fragments: tuple[tuple[int, int], ...]) -> Mention:
        return Mention(
            text=join_fragments(self._markup.text, fragments),
            start=fragments[0][0],
            end=max(end for _, end in fragments),
            fragments=[Fragment(start=start, end=end) for start, end in fragments] if len(fragments) > 1 else None,
        )

    def _add_relation(self, relation: Relation) -> None:
        source, region = self._get_object(relation.source), self._regions[relation.target]
        if region.label in self._fields_by_label:
            self._add_value(source, self._get_field(source, relation.type, "span", relation.source), region)
        else:
            self._add_link(*relation)

    def _add_link_with_evidence(self, region: Region, targets: dict[str, str]) -> None:
        if region.label not in self._fields_by_label or not {SOURCE, TARGET} <= targets.keys():
            raise OonpError(f"{region.id}: a link's evidence needs its link's label, a {SOURCE} and a {TARGET}")
        until = self._regions[targets[UNTIL]].end if UNTIL in targets else None
        name = self._fields_by_label[region.label].name
        self._add_link(name, targets[SOURCE], targets[TARGET], region.start, region.end, until)
        self._unattached_ids -= {region.id, targets.get(UNTIL, "")}

    def _add_link(
        self,
        name: str,
        source_id: str,
        target_id: str,
        start: int | None = None,
        end: int | None = None,
        until: int | None = None,
    ) -> None:
        """Add a link between the objects of two regions, unless other mentions of those objects have added it."""
        source, target = self._get_object(source_id), self._get_object(target_id)
        field = self._get_field(source, name, "link", source_id)
        link = Link(source=source.id, type=field.name, target=target.id, start=start, end=end, until=until)
        self._links.setdefault((source.id, field.name, target.id, until), link)

    def _add_unattached_values(self) -> None:
        """Add each value that has no relation to the only object that can have it."""
        owners_by_field = defaultdict(list)
        for obj in self._objects:
            for declared_field in self._ontology.classes[obj.cls].properties.values():
                owners_by_field[declared_field].append(obj)
        for region in [region for region in self._markup.regions if region.id in self._unattached_ids]:
            field = self._fields_by_label.get(region.label)
            if field is None or field.kind != "span" or len(owners_by_field[field]) != 1:
                raise OonpError(f"{region.id}: this {region.label} belongs to no object; add a relation to it")
            self._add_value(owners_by_field[field][0], field, region)

    def _add_value(self, obj: Object, field: Field, region: Region) -> None:
        span = self._create_mention(self._trim_fragments(region))
        _add_fact(obj, field.name, Fact(value=span.text, start=span.start, end=span.end))
        self._unattached_ids.discard(region.id)

    def _get_object(self, region_id: str) -> Object:
        if region_id not in self._objects_by_region_id:
            raise OonpError(f"{region_id}: expected an object, but this region is a value; reverse its relation")
        return self._objects_by_region_id[region_id]

    def _get_field(self, obj: Object, name: str, kind: FieldKind, region_id: str) -> Field:
        fields = {key: field for key, field in self._ontology.classes[obj.cls].fields.items() if field.kind == kind}
        if (field := fields.get(to_ontology_name(name))) is None:
            raise OonpError(f"{region_id}: {obj.cls} has no {kind} field {name!r}; {suggest_name(name, fields)}")
        return field


def _add_fact(obj: Object, name: str, fact: Fact) -> None:
    if fact not in obj.get_facts(name):
        obj.properties[name] = [*obj.get_facts(name), fact]
