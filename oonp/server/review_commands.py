"""Lists the edits that an ontology allows for a selection. The editor can apply no other edit."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Literal, NamedTuple

import pydantic

from oonp.errors import OonpError
from oonp.graph import Fact, Graph, Link, Mention, Object
from oonp.graph.validation import is_field_allowed
from oonp.ontology import Field, Ontology
from oonp.ontology.model import FieldKind
from oonp.server.review_edits import GraphEditor, Offsets

_MAX_QUOTE_LENGTH = 40


class SpanSelection(pydantic.BaseModel):
    """A range of the text, in code points."""

    kind: Literal["span"]
    start: pydantic.NonNegativeInt
    end: pydantic.NonNegativeInt


class ObjectSelection(pydantic.BaseModel):
    """An object, or one of its fields."""

    kind: Literal["object"]
    object_id: str
    field: str | None = None


class RowSelection(pydantic.BaseModel):
    """An element of an object's `mentions` or `list_facts()`, or of the graph's `links`."""

    kind: Literal["mention", "fact", "link"]
    object_id: str
    index: pydantic.NonNegativeInt


type Selection = Annotated[SpanSelection | ObjectSelection | RowSelection, pydantic.Field(discriminator="kind")]


class Command(NamedTuple):
    """An entry of the edit menu. `apply` modifies the graph for which the command was listed."""

    label: str
    apply: Callable[[], object]
    description: str = ""
    is_deletion: bool = False


def list_commands(graph: Graph, ontology: Ontology, selection: Selection | None) -> list[Command]:
    """Return the commands for `selection` in a deterministic order, deletions last.

    With no selection, the commands add implicit objects.

    Raises:
        OonpError: If `selection` is not in `graph`.
    """
    commands = _CommandGenerator(graph, ontology).generate_commands(selection)
    return sorted(commands, key=lambda command: command.is_deletion)


class _CommandGenerator:
    def __init__(self, graph: Graph, ontology: Ontology) -> None:
        self._graph, self._ontology = graph, ontology
        self._editor = GraphEditor(graph, ontology)
        self._objects = {obj.id: obj for obj in graph.objects}
        self._active_links: dict[tuple[str, str], list[Link]] = defaultdict(list)
        self._owning_links: dict[str, Link] = {}
        for link in graph.links:
            if link.until is None and (field := self._get_field(self._objects[link.source], link.type)):
                self._active_links[link.source, link.target].append(link)
                if field.symmetric:
                    self._active_links[link.target, link.source].append(link)
                if field.nested:
                    self._owning_links[link.target] = link

    def generate_commands(self, selection: Selection | None) -> Iterator[Command]:
        if selection is None:
            return self._generate_new_object_commands(self._ontology.implicit, None)
        if isinstance(selection, SpanSelection):
            text = self._graph.text[selection.start : selection.end]
            start = selection.start + len(text) - len(text.lstrip())
            return self._generate_span_commands((start, start + len(text.strip()))) if text.strip() else iter(())
        try:
            obj = self._objects[selection.object_id]
            if isinstance(selection, ObjectSelection):
                if selection.field and (commands := list(self._generate_field_commands(obj, selection.field))):
                    return iter(commands)
                return self._generate_object_commands(obj)
            if selection.kind == "mention":
                return self._generate_mention_commands(obj, obj.mentions[selection.index])
            if selection.kind == "fact":
                return self._generate_fact_commands(obj, *obj.list_facts()[selection.index])
            return self._generate_link_commands(self._graph.links[selection.index])
        except LookupError:
            raise OonpError(f"the selected {selection.kind} is not in the graph; reload the page") from None

    def _generate_new_object_commands(self, class_names: tuple[str, ...], offsets: Offsets | None) -> Iterator[Command]:
        for cls in (self._ontology.classes[name] for name in class_names):
            yield Command(f"New {cls.name}", partial(self._editor.add_object, cls, offsets), cls.description)

    def _generate_span_commands(self, offsets: Offsets) -> Iterator[Command]:
        def get_distance(obj: Object) -> int:
            return min((abs(start - offsets[0]) for start, _ in obj.list_offsets()), default=len(self._graph.text))

        objects = sorted(self._graph.objects, key=get_distance)
        exact_mentions = [(obj, mention) for obj in objects for mention in obj.mentions if _is_at(mention, offsets)]
        for obj, mention in exact_mentions:
            yield from self._generate_mention_commands(obj, mention)
        for obj in objects:
            yield from self._generate_overlap_commands(obj, offsets)
        for obj, _ in exact_mentions:
            yield from self._generate_object_commands(obj)
        if not exact_mentions:
            yield from self._generate_new_object_commands(self._ontology.anchored, offsets)
            for obj in objects:
                if obj.cls in self._ontology.anchored:
                    yield Command(f"Add mention to {_describe(obj)}", partial(self._editor.add_mention, obj, offsets))
        for obj in objects:
            for field in self._list_editable_fields(obj, "span"):
                if not any(_is_at(fact, offsets) for fact in obj.get_facts(field.name)):
                    action = partial(self._editor.copy_value, obj, field, offsets)
                    yield Command(f"{_get_verb(field)} {field.name} of {_describe(obj)}", action, field.description)
        yield from self._generate_evidence_commands(offsets)

    def _generate_overlap_commands(self, obj: Object, offsets: Offsets) -> Iterator[Command]:
        """Yield the commands for the mentions and values of `obj` that overlap `offsets`."""
        if not any(_is_at(mention, offsets) for mention in obj.mentions):
            for mention in obj.mentions:
                if _overlaps(mention, offsets):
                    action = partial(self._editor.resize_mention, obj, mention, offsets)
                    yield Command(f"Resize mention {_quote(mention.text)} of {obj.id}", action)
        for field in self._list_editable_fields(obj, "span"):
            for fact in obj.get_facts(field.name):
                if _is_at(fact, offsets):
                    yield from self._generate_fact_commands(obj, field.name, fact)
                elif _overlaps(fact, offsets):
                    action = partial(self._editor.copy_value, obj, field, offsets, fact)
                    yield Command(f"Resize {field.name} {_quote(str(fact.value))} of {obj.id}", action)

    def _generate_evidence_commands(self, offsets: Offsets) -> Iterator[Command]:
        for link in self._graph.links:
            source, target = self._objects[link.source], self._objects[link.target]
            if (field := self._get_field(source, link.type)) and field.has_evidence:
                label = _describe_link(source, link.type, target)
                yield Command(f"Use as evidence of {label}", partial(self._editor.set_evidence, link, *offsets))
                if field.is_mutable and (link.start or 0) < offsets[0]:
                    yield Command(f"End {label} here", partial(self._editor.end_link, link, offsets[1]))

    def _generate_mention_commands(self, obj: Object, mention: Mention) -> Iterator[Command]:
        label = f"mention {_quote(mention.text)}"
        if len(obj.mentions) == 1 and obj.cls in self._ontology.anchored:
            action = partial(self._editor.delete_object, obj)
            yield Command(f"Delete {label} and its object {obj.id}", action, is_deletion=True)
            return
        yield Command(f"Delete {label} of {obj.id}", partial(obj.mentions.remove, mention), is_deletion=True)
        if obj.cls in self._ontology.anchored:
            yield Command(f"Split {label} into a new {obj.cls}", partial(self._editor.split_object, obj, mention))
            for other in self._list_peers(obj):
                action = partial(self._editor.move_mention, obj, mention, other)
                yield Command(f"Move {label} to {_describe(other)}", action)

    def _generate_fact_commands(self, obj: Object, name: str, fact: Fact) -> Iterator[Command]:
        field = self._get_field(obj, name)
        if field in self._list_editable_fields(obj, "category"):
            yield from self._generate_category_commands(obj, field, fact)
        if not (field and field.derived):
            action = partial(self._editor.delete_fact, obj, name, fact)
            yield Command(f"Delete {name} {_quote(str(fact.value))} of {obj.id}", action, is_deletion=True)

    def _generate_category_commands(self, obj: Object, field: Field, replaced: Fact | None) -> Iterator[Command]:
        current_values = [fact.value for fact in obj.get_facts(field.name)]
        for value in field.values:
            if value not in current_values:
                label = f"{'Set' if replaced else _get_verb(field)} {field.name}: {_format_category(value)}"
                action = partial(self._editor.set_fact, obj, field, Fact(value=value), replaced)
                yield Command(label, action, field.value_descriptions.get(str(value), ""))

    def _generate_field_commands(self, obj: Object, name: str | None) -> Iterator[Command]:
        """Yield the commands that set the category or link `name` of `obj`, or all of them if `name` is None."""
        for field in self._list_editable_fields(obj, "category"):
            if name in (None, field.name):
                yield from self._generate_category_commands(obj, field, None)
        for field in self._list_editable_fields(obj, "link"):
            for target in self._graph.objects if name in (None, field.name) else ():
                yield from self._generate_if_link_allowed(
                    f"Link {field.name} → {_describe(target)}", obj, field, target
                )

    def _generate_object_commands(self, obj: Object) -> Iterator[Command]:
        yield from self._generate_field_commands(obj, None)
        for source in self._graph.objects:
            for field in self._list_editable_fields(source, "link"):
                if not (field.symmetric and field is self._get_field(obj, field.name)):
                    label = f"Link as {field.name} of {_describe(source)}"
                    yield from self._generate_if_link_allowed(label, source, field, obj)
        for other in self._list_peers(obj):
            yield Command(f"Merge into {_describe(other)}", partial(self._editor.merge_objects, obj, other))
        for cls in self._ontology.classes.values():
            if cls.name != obj.cls and cls.implicit != bool(obj.mentions):
                yield Command(f"Change class to {cls.name}", partial(self._editor.set_class, obj, cls), cls.description)
        yield Command(f"Delete object {_describe(obj)}", partial(self._editor.delete_object, obj), is_deletion=True)

    def _generate_link_commands(self, link: Link) -> Iterator[Command]:
        source, target = self._objects[link.source], self._objects[link.target]
        fields = self._list_editable_fields(source, "link") if link.until is None else []
        for field in fields:
            if field.name != link.type:
                yield from self._generate_if_link_allowed(f"Retype as {field.name}", source, field, target, link)
        for field in fields:
            for other in self._graph.objects:
                if field.name == link.type and other is not target:
                    label = f"Change target to {_describe(other)}"
                    yield from self._generate_if_link_allowed(label, source, field, other, link)
        label = f"Delete link {_describe_link(source, link.type, target)}"
        yield Command(label, partial(self._graph.links.remove, link), is_deletion=True)

    def _generate_if_link_allowed(
        self, label: str, source: Object, field: Field, target: Object, replaced: Link | None = None
    ) -> Iterator[Command]:
        """Yield the command that sets the link, unless the link would violate the ontology even without `replaced`."""
        if target is source or target.cls not in field.targets:
            return
        exclusive_groups = self._ontology.classes[source.cls].exclusive
        excluded_types = {field.name}.union(*(group for group in exclusive_groups if field.name in group))
        conflicts = [link for link in self._active_links[source.id, target.id] if link.type in excluded_types]
        if field.nested and target.id in self._owning_links:
            conflicts.append(self._owning_links[target.id])
        if all(link is replaced for link in conflicts):
            yield Command(label, partial(self._editor.set_link, source, field, target, replaced), field.description)

    def _get_field(self, obj: Object, name: str) -> Field | None:
        return self._ontology.classes[obj.cls].fields.get(name) if obj.cls in self._ontology.classes else None

    def _list_editable_fields(self, obj: Object, kind: FieldKind) -> list[Field]:
        fields = self._ontology.classes[obj.cls].fields.values() if obj.cls in self._ontology.classes else ()
        return [field for field in fields if field.kind == kind and not field.derived and is_field_allowed(field, obj)]

    def _list_peers(self, obj: Object) -> list[Object]:
        return [other for other in self._graph.objects if other.cls == obj.cls and other is not obj]


def _is_at(record: Mention | Fact, offsets: Offsets) -> bool:
    return (record.start, record.end) == offsets


def _overlaps(record: Mention | Fact, offsets: Offsets) -> bool:
    return record.start is not None and record.end is not None and record.start < offsets[1] and offsets[0] < record.end


def _get_verb(field: Field) -> str:
    return "Add" if field.many else "Set"


def _format_category(value: str | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else value


def _quote(text: str) -> str:
    return f"“{text[:_MAX_QUOTE_LENGTH]}{'…' if len(text) > _MAX_QUOTE_LENGTH else ''}”"


def _describe(obj: Object) -> str:
    """Return the id of `obj`, followed by its name, or else its first category, or else its class."""
    category = next((str(fact.value) for _, fact in obj.list_facts() if fact.start is None), obj.cls)
    return f"{obj.id} {_quote(obj.name) if obj.name else category}"


def _describe_link(source: Object, link_type: str, target: Object) -> str:
    return f"{_describe(source)} {link_type} → {_describe(target)}"
