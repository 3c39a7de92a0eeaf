"""A document as annotation tools store it: labelled regions of text, with attributes, joined by relations."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from oonp.ontology import Field

SAME_AS = "same_as"
"""The relation that joins the mentions of one object."""
# A link with evidence is a region of its own, with these relations to its two objects and to the offset where it ends.
SOURCE, TARGET, UNTIL = "link-source", "link-target", "link-until"
DATE_KEY = "document_date"
"""The key of `Markup.meta` that carries `Graph.date`."""


@dataclass
class Region:
    id: str
    label: str
    fragments: list[tuple[int, int]]
    quote: str | None = None
    """The text of the region according to the tool."""
    attributes: list[tuple[str, str]] = field(default_factory=list)

    @property
    def start(self) -> int:
        return min(start for start, _ in self.fragments)

    @property
    def end(self) -> int:
        return max(end for _, end in self.fragments)


class Relation(NamedTuple):
    type: str
    source: str
    target: str


@dataclass
class Markup:
    id: str
    text: str
    meta: dict[str, Any] | None = None
    regions: list[Region] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    unsupported: dict[str, str] = field(default_factory=dict)
    """By name, a description of each annotation that no graph can represent."""

    def remove_annotations(self, names: Collection[str]) -> None:
        """Remove the relations, attributes and unsupported annotations that have one of `names`."""
        self.relations = [relation for relation in self.relations if relation.type not in names]
        self.unsupported = {name: description for name, description in self.unsupported.items() if name not in names}
        for region in self.regions:
            region.attributes = [(name, value) for name, value in region.attributes if name not in names]


def join_fragments(text: str, fragments: Iterable[tuple[int, int]]) -> str:
    """Return the parts of `text` at `fragments`, separated by spaces."""
    return " ".join(text[start:end] for start, end in fragments)


def get_region_label(field: Field) -> str:
    """Return the label of the values of the property `field`, or of the evidence of the link `field`."""
    return f"{field.owner}-{field.name}"


def format_category_value(value: object) -> str:
    """Return `value` without the spaces and separators that brat does not allow."""
    return re.sub(r"[\s,|:]+", "_", str(value).lower() if isinstance(value, bool) else str(value))


def to_ontology_name(name: str) -> str:
    """Return `name` as a valid class or field name: `Stolen Item` becomes `Stolen_Item`."""
    return re.sub(r"[^\w-]+|^(?=[\d-])|^$", "_", name.strip())
