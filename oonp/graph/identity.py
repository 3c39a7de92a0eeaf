"""Decides when two facts, or two objects of one document, are the same."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

from oonp.graph.model import Fact, Object
from oonp.ontology import ObjectClass, Ontology

_PLACEHOLDER = re.compile(
    r"(john|jane|baby|j\.?) [dr]oe|doe,? (john|jane)|(name )?(unknown|unidentified|unnamed|withheld|redacted)"
    r"|unk|anonymous|n/a|x{3,}|\W*|无名氏"
)


def fold_text(text: str) -> str:
    """Return `text` with case folded, white space collapsed and final full stops removed."""
    return " ".join(text.casefold().split()).rstrip(". ")


def get_comparison_key(text: str, fact: Fact) -> str | bool | int | float:
    """Return the folded source text of a copied value in the document `text`, or the value of a category."""
    return fact.value if fact.start is None else fold_text(text[fact.start : fact.end])


def is_placeholder(folded_text: str) -> bool:
    """Return whether `folded_text`, such as `jane doe` or `[redacted]`, stands for an unknown value."""
    return _PLACEHOLDER.fullmatch(folded_text.strip("[]()<>")) is not None


def get_identity_key(text: str, obj: Object, cls: ObjectClass) -> tuple[Hashable, ...] | None:
    """Return the class name and `cls.identity` values of `obj`, or None if one is missing or a placeholder."""
    values = [get_comparison_key(text, fact) for name in cls.identity for fact in obj.get_facts(name)[:1]]
    if not values or len(values) < len(cls.identity) or any(is_placeholder(str(value)) for value in values):
        return None
    return (cls.name, *values)


def find_duplicates(text: str, objects: Iterable[Object], ontology: Ontology) -> list[tuple[Object, Object]]:
    """Return each of `objects` that is the same as an earlier one, paired with the earliest.

    Objects with one identity key are the same unless a single-valued property conflicts. An object that is compatible
    with two conflicting namesakes is ambiguous, and is the same as neither.
    """
    namesakes: dict[Hashable, list[Object]] = defaultdict(list)
    for obj in objects:
        if key := get_identity_key(text, obj, ontology.classes[obj.cls]):
            namesakes[key].append(obj)
    duplicates = []
    for group in (group for group in namesakes.values() if len(group) > 1):
        names = [name for name, field in ontology.classes[group[0].cls].properties.items() if not field.many]
        values = [
            {name: get_comparison_key(text, fact) for name in names for fact in obj.get_facts(name)[:1]}
            for obj in group
        ]
        conflicting = [name for name in names if len({row[name] for row in values if name in row}) > 1]
        earliest: dict[Hashable, Object] = {}
        for obj, row in zip(group, values, strict=True):
            if (first := earliest.setdefault(tuple(map(row.get, conflicting)), obj)) is not obj:
                duplicates.append((obj, first))
    return duplicates
