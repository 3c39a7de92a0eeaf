"""Grammars in ASDL, and their trees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from oonp.ontology.grammar import CARDINALITY_SUFFIXES

_DEFINITION = re.compile(r"(\w+)\s*=\s*(.*?)\s*(?:attributes\s*\(.*?\)\s*)?(?=\w+\s*=|}|\Z)", re.DOTALL)
_FIELD = re.compile(r"(\w+)[?]??([?*]?)\s+(\w+)")
_CARDINALITIES = {suffix: cardinality for cardinality, suffix in CARDINALITY_SUFFIXES.items()}


class Field(NamedTuple):
    owner: str
    name: str
    type: str
    cardinality: str


class Constructor(NamedTuple):
    name: str
    fields: tuple[Field, ...]


class Grammar:
    """The first type is the root's. A type that is used but not defined is primitive, and its values are strings."""

    def __init__(self, asdl: str) -> None:
        self.types: dict[str, list[Constructor]] = {}
        for type_name, options in _DEFINITION.findall(re.sub("--.*", "", asdl)):
            self.types[type_name] = [_parse_constructor(type_name, option.strip()) for option in options.split("|")]
        self.constructors = {constructor.name: constructor for constructor in chain.from_iterable(self.types.values())}
        self.root = Field("", "root", next(iter(self.types)), "one")

    def create_node(self, name: str, *contents: Value | list[Value] | list[Node]) -> Node:
        """Return a node of the constructor `name`. A list in `contents` fills an optional or a sequence field."""
        values = (tuple(content) if isinstance(content, list) else (content,) for content in contents)
        return Node(self.constructors[name], tuple(values))


@dataclass(frozen=True)
class Node:
    constructor: Constructor
    contents: tuple[tuple[Value, ...], ...]
    """The values of each field."""

    def iter_fields(self) -> Iterator[tuple[Field, tuple[Value, ...]]]:
        return zip(self.constructor.fields, self.contents, strict=False)

    def walk(self) -> Iterator[tuple[Field, tuple[Value, ...]]]:
        """Yield every field in the tree with its values, in preorder."""
        for field, values in self.iter_fields():
            yield field, values
            for value in values:
                if isinstance(value, Node):
                    yield from value.walk()

    @cached_property
    def leaves(self) -> tuple[Symbol, ...]:
        return tuple(
            leaf for field, values in self.iter_fields() for value in values for leaf in get_leaves(field, value)
        )


Value = Node | str


class Symbol(NamedTuple):
    """A choice for a field: a constructor's name or a primitive value."""

    type: str
    text: str


def get_symbol(field: Field, value: Value) -> Symbol:
    """Return the symbol that selects `value` for `field`."""
    return Symbol(field.type, value.constructor.name if isinstance(value, Node) else value)


def get_leaves(field: Field, value: Value) -> tuple[Symbol, ...]:
    """Return the primitive symbols within `value`, a value of `field`."""
    return value.leaves if isinstance(value, Node) else (get_symbol(field, value),)


def _parse_constructor(type_name: str, definition: str) -> Constructor:
    name, _, fields = definition.partition("(")
    name = name.strip() or type_name  # a product type has one constructor, without a name
    matches = _FIELD.findall(fields)
    return Constructor(
        name,
        tuple(
            Field(name, field_name, field_type, _CARDINALITIES[suffix]) for field_type, suffix, field_name in matches
        ),
    )
