"""Checks a finished graph against its ontology."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from oonp.errors import suggest_name
from oonp.graph.identity import find_duplicates
from oonp.graph.model import Fact, Graph, Link, Object
from oonp.ontology import Field, ObjectClass, Ontology

type ViolationCode = Literal[
    "unknown_name", "mention", "value", "required", "cardinality", "condition", "link", "exclusive", "identity"
]


class Violation(NamedTuple):
    """One way in which a graph breaks its ontology."""

    code: ViolationCode
    object_id: str
    field: str | None
    message: str
    start: int | None = None
    end: int | None = None

    def __str__(self) -> str:
        return f"{self.object_id}: {self.message}"


def find_violations(graph: Graph, ontology: Ontology) -> list[Violation]:
    """Return every violation of `ontology` in `graph`. If a class is unknown, only such violations are returned."""
    if unknown := [obj for obj in graph.objects if obj.cls not in ontology.classes]:
        return [
            Violation(
                "unknown_name", obj.id, None, f"unknown class {obj.cls!r}; {suggest_name(obj.cls, ontology.classes)}"
            )
            for obj in unknown
        ]
    violations = [item for obj in graph.objects for item in _check_object(graph, obj, ontology.classes[obj.cls])]
    violations += _check_links(graph, ontology)
    for obj, _ in find_duplicates(graph.text, graph.objects, ontology):
        message = f"another {obj.cls} has the same {' and '.join(ontology.classes[obj.cls].identity)}; merge them"
        violations.append(Violation("identity", obj.id, None, message))
    return violations


def is_field_allowed(field: Field, obj: Object) -> bool:
    """Return whether the categories of `obj` satisfy `field.when`."""
    return all(any(fact.value in values for fact in obj.get_facts(name)) for name, values in field.when.items())


def _check_object(graph: Graph, obj: Object, cls: ObjectClass) -> Iterator[Violation]:
    if cls.implicit and obj.mentions:
        yield Violation("mention", obj.id, None, f"{cls.name} is implicit, so it cannot have mentions")
    if not cls.implicit and not obj.mentions:
        yield Violation("mention", obj.id, None, f"{cls.name} is anchored, so it needs a mention")
    for mention in obj.mentions:
        if not mention.fragments and graph.text[mention.start : mention.end] != mention.text:
            message = f"the mention {mention.text!r} is not the text at {mention.start}-{mention.end}"
            yield Violation("mention", obj.id, None, message, mention.start, mention.end)
    for name in obj.properties:
        if name not in cls.properties:
            message = f"{cls.name} has no property {name!r}; {suggest_name(name, cls.properties)}"
            yield Violation("unknown_name", obj.id, name, message)
    for name, field in cls.properties.items():
        facts = obj.get_facts(name)
        yield from _check_count(field, obj, len(facts))
        if facts and isinstance(obj.properties[name], list) != field.many:
            expected = "a list" if field.many else "one fact, not a list"
            yield Violation("cardinality", obj.id, name, f"{name} must be {expected}")
        for fact in facts:
            for message in _check_fact(field, obj, fact):
                yield Violation("value", obj.id, name, message, fact.start, fact.end)


def _check_count(field: Field, obj: Object, count: int) -> Iterator[Violation]:
    name = field.name
    if not is_field_allowed(field, obj):
        if count:
            yield Violation("condition", obj.id, name, f"{name} is not allowed with this {' and '.join(field.when)}")
    elif field.required and not count:
        yield Violation("required", obj.id, name, f"{name} is required")
    if count > 1 and not field.many:
        yield Violation("cardinality", obj.id, name, f"{name} takes one value, not {count}")


def _check_fact(field: Field, obj: Object, fact: Fact) -> Iterator[str]:
    if field.kind == "category":
        if fact.start is not None:
            yield f"{field.name} is a category, so it has no offsets"
        if fact.value not in field.values:
            yield f"{field.name} cannot be {fact.value!r}; {suggest_name(str(fact.value), map(str, field.values))}"
    elif fact.start is None:
        yield f"{field.name} is copied from the text, so it needs start and end"
    elif field.derived and any((mention.start, mention.end) < (fact.start, fact.end) for mention in obj.mentions):
        yield f"{field.name} must be the first mention"
    elif field.derived and all((mention.start, mention.end) != (fact.start, fact.end) for mention in obj.mentions):
        yield f"{field.name} must be a mention"


def _check_links(graph: Graph, ontology: Ontology) -> Iterator[Violation]:
    classes = {obj.id: ontology.classes[obj.cls] for obj in graph.objects}
    targets_by_field: dict[tuple[str, str], list[str]] = defaultdict(list)
    types_by_pair: dict[tuple[str, str], set[str]] = defaultdict(set)
    owners: dict[str, list[str]] = defaultdict(list)
    for link in graph.links:
        if message := _check_link(link, classes[link.source], classes[link.target]):
            yield Violation("link", link.source, link.type, message, link.start, link.end)
        elif link.until is None:
            field = classes[link.source].links[link.type]
            for source, target in [(link.source, link.target), (link.target, link.source)][: 1 + field.symmetric]:
                targets_by_field[source, link.type].append(target)
                types_by_pair[source, target].add(link.type)
            if field.nested:
                owners[link.target].append(link.source)
    for (source, target), types in types_by_pair.items():
        for group in classes[source].exclusive:
            if len(names := sorted(group & types)) > 1:
                message = f"{' and '.join(names)} exclude each other, and {target} is both"
                yield Violation("exclusive", source, names[0], message)
    linked_ids = {object_id for link in graph.links for object_id in (link.source, link.target)}
    for obj in graph.objects:
        for name, field in classes[obj.id].links.items():
            targets = targets_by_field[obj.id, name]
            yield from _check_count(field, obj, len(set(targets)))
            if len(set(targets)) < len(targets):
                yield Violation("link", obj.id, name, f"a {name} link is given twice")
        if classes[obj.id].must_be_linked and obj.id not in linked_ids:
            yield Violation("required", obj.id, None, f"{obj.cls} must be linked")
        if obj.cls in ontology.nested and len(owners[obj.id]) != 1:
            message = f"{obj.cls} is nested, so it needs exactly one owner, not {len(owners[obj.id])}"
            yield Violation("cardinality", obj.id, None, message)


def _check_link(link: Link, source: ObjectClass, target: ObjectClass) -> str | None:
    field = source.links.get(link.type)
    if field is None:
        return f"{source.name} has no link {link.type!r}; {suggest_name(link.type, source.links)}"
    if target.name not in field.targets:
        return f"{link.type} points at {' or '.join(field.targets)}, and {link.target} is {target.name}"
    if link.source == link.target:
        return f"{link.type} links the object to itself"
    if link.until is not None and not field.is_mutable:
        return f"{link.type} has 'until', but permits neither 'overwrite' nor 'remove'"
    return None
