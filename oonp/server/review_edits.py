"""The operations with which the review editor modifies a graph."""

from dataclasses import dataclass
from itertools import count
from typing import cast

from oonp.graph import Fact, Graph, Link, Mention, Object
from oonp.graph.identity import get_comparison_key
from oonp.graph.normalization import normalize_values
from oonp.graph.symmetry import orient_symmetric_links
from oonp.ontology import Field, ObjectClass, Ontology
from oonp.ontology.dates import DateOrder

type Offsets = tuple[int, int]


@dataclass
class GraphEditor:
    """Modifies `graph` in place. Arguments are records of `graph`; `conform_graph` must run after each operation.

    An operation may leave the graph invalid, for example with a required property missing. It never resolves a
    conflict between two facts by discarding one of them.
    """

    graph: Graph
    ontology: Ontology

    def add_object(self, cls: ObjectClass, offsets: Offsets | None = None) -> Object:
        """Add and return an object of `cls` with an unused id, and with a mention at `offsets` if they are given."""
        used_ids = {obj.id for obj in self.graph.objects}
        candidate_ids = (f"{cls.name[0].upper()}{number}" for number in count(1))
        obj = Object(id=next(object_id for object_id in candidate_ids if object_id not in used_ids), cls=cls.name)
        self.graph.objects.append(obj)
        if offsets:
            self.add_mention(obj, offsets)
        return obj

    def delete_object(self, obj: Object) -> None:
        """Delete `obj` and its links."""
        self.graph.objects.remove(obj)
        self.graph.links = [link for link in self.graph.links if obj.id not in (link.source, link.target)]

    def set_class(self, obj: Object, cls: ObjectClass) -> None:
        """Change the class of `obj` to `cls`, and delete the properties that `cls` does not declare."""
        obj.cls, obj.confidence = cls.name, None
        obj.properties = {name: facts for name, facts in obj.properties.items() if name in cls.properties}

    def merge_objects(self, source: Object, target: Object) -> None:
        """Move the mentions, facts and links of `source` to `target`, omitting duplicates, and delete `source`."""
        for mention in list(source.mentions):
            self.move_mention(source, mention, target)
        for name, fact in source.list_facts():
            self._append_fact(target, name, fact)
        for link in self.graph.links:
            link.source = target.id if link.source == source.id else link.source
            link.target = target.id if link.target == source.id else link.target
        self.delete_object(source)
        orient_symmetric_links(self.graph, self.ontology)
        unique_links = {(link.source, link.type, link.target, link.until): link for link in self.graph.links}
        self.graph.links = [link for link in unique_links.values() if link.source != link.target]

    def add_mention(self, obj: Object, offsets: Offsets) -> None:
        """Add the text at `offsets` to the mentions of `obj`."""
        obj.mentions.append(Mention(text=self.graph.text[slice(*offsets)], start=offsets[0], end=offsets[1]))

    def resize_mention(self, obj: Object, mention: Mention, offsets: Offsets) -> None:
        """Replace `mention` of `obj` by the text at `offsets`."""
        obj.mentions.remove(mention)
        self.add_mention(obj, offsets)

    def move_mention(self, source: Object, mention: Mention, target: Object) -> None:
        """Move `mention`, and the values that are copied from within it, from `source` to `target`."""
        source.mentions.remove(mention)
        if mention not in target.mentions:
            target.mentions.append(mention)
        for name, fact in source.list_facts():
            if fact.start is not None and mention.start <= fact.start < mention.end:
                self.delete_fact(source, name, fact)
                self._append_fact(target, name, fact)

    def split_object(self, obj: Object, mention: Mention) -> None:
        """Move `mention` of `obj` to a new object of the same class."""
        self.move_mention(obj, mention, self.add_object(self.ontology.classes[obj.cls]))

    def set_fact(self, obj: Object, field: Field, fact: Fact, replaced: Fact | None = None) -> None:
        """Give `obj` the `fact`, instead of the fact `replaced` or, if `field` is single-valued, of any other."""
        kept_facts = [other for other in obj.get_facts(field.name) if field.many and other is not replaced]
        obj.properties[field.name] = [*kept_facts, fact]

    def copy_value(self, obj: Object, field: Field, offsets: Offsets, replaced: Fact | None = None) -> None:
        """Call `set_fact` with the normalized value of the text at `offsets`."""
        fact = Fact(value=self.graph.text[slice(*offsets)], start=offsets[0], end=offsets[1])
        parse_options = (self.graph.parsed_by and self.graph.parsed_by.options) or {}
        date_order = cast(DateOrder | None, parse_options.get("date_order"))
        # Only this fact is normalized, because the rest of the graph may be invalid.
        owner = obj.model_copy(update={"properties": {field.name: fact}})
        normalize_values(self.graph.model_copy(update={"objects": [owner], "links": []}), self.ontology, date_order)
        self.set_fact(obj, field, fact, replaced)

    def delete_fact(self, obj: Object, name: str, fact: Fact) -> None:
        """Delete `fact` from the property `name` of `obj`."""
        obj.properties[name] = [other for other in obj.get_facts(name) if other is not fact]
        if not obj.properties[name]:
            del obj.properties[name]

    def set_link(self, source: Object, field: Field, target: Object, replaced: Link | None = None) -> None:
        """Link `source` to `target`, instead of the link `replaced` and, if `field` is single-valued, of any other."""

        def is_superseded(link: Link) -> bool:
            has_source = link.source == source.id or (field.symmetric and link.target == source.id)
            return link is replaced or (
                not field.many and has_source and link.type == field.name and link.until is None
            )

        link = Link(source=source.id, type=field.name, target=target.id)
        if replaced and replaced.target == target.id and field.has_evidence:
            self.set_evidence(link, replaced.start, replaced.end)
        self.graph.links = [*(other for other in self.graph.links if not is_superseded(other)), link]

    def set_evidence(self, link: Link, start: int | None, end: int | None) -> None:
        """Make the text from `start` to `end` the evidence of `link`."""
        link.start, link.end = start, end

    def end_link(self, link: Link, offset: int) -> None:
        """Record that the mutable `link` holds until `offset`."""
        link.until = offset

    def _append_fact(self, obj: Object, name: str, fact: Fact) -> None:
        facts, text = obj.get_facts(name), self.graph.text
        if all(get_comparison_key(text, other) != get_comparison_key(text, fact) for other in facts):
            obj.properties[name] = [*facts, fact]
