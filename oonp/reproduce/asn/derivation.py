"""Builds a tree top-down and left to right. Every sequence of choices gives a grammatical tree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oonp.reproduce.asn.grammar import Constructor, Field, Grammar, Node, Symbol, Value, get_symbol

Choice = Symbol | None
"""None ends an optional or a sequence field."""


class Frame(NamedTuple):
    """A node that is being built. The last of its contents belongs to the field that awaits a choice."""

    node: Node
    parent: Frame | None

    @property
    def field(self) -> Field:
        return self.node.constructor.fields[len(self.node.contents) - 1]

    def list_ancestors(self) -> list[Frame]:
        """Return the frames from the root down to this one."""
        return [*self.parent.list_ancestors(), self] if self.parent else [self]


class TreeBuilder:
    def __init__(self, grammar: Grammar, trees: Iterable[Node]) -> None:
        self.grammar = grammar
        self.start = Frame(Node(Constructor("", (grammar.root,)), ((),)), None)
        observed_values = defaultdict(set)
        for tree in trees:
            for field, values in tree.walk():
                observed_values[field].add(values)
        # Half of Python's fields are always empty, or always hold one nullary constructor, and need no choice.
        self._constant_fields = {
            field: only
            for field, (only, *others) in observed_values.items()
            if not others and _has_only_nullary_nodes(only)
        }

    def advance(self, frame: Frame, choice: Choice) -> Frame | Node:
        """Apply `choice` to `frame`, and return the next open frame or the finished tree."""
        if choice is None:
            return self._open_next_field(frame)
        if choice.type in self.grammar.types:
            return self._open_next_field(Frame(Node(self.grammar.constructors[choice.text], ()), frame))
        return self._add_value(frame, choice.text)

    def iter_choices(self, tree: Node) -> Iterator[tuple[Frame, Value | None]]:
        """Yield each frame in the derivation of `tree`, with the value chosen for it."""
        frame: Frame | Node = self.start
        for value in self._iter_values(tree):
            assert isinstance(frame, Frame)
            yield frame, value
            frame = self.advance(frame, None if value is None else get_symbol(frame.field, value))

    def _iter_values(self, value: Value) -> Iterator[Value | None]:
        yield value
        for field, children in value.iter_fields() if isinstance(value, Node) else ():
            if field not in self._constant_fields:
                for child in children:
                    yield from self._iter_values(child)
                if field.cardinality == "many" or not children:
                    yield None

    def _add_value(self, frame: Frame, value: Value) -> Frame | Node:
        if frame.parent is None:
            assert isinstance(value, Node)
            return value
        *completed, current = frame.node.contents
        extended = Frame(Node(frame.node.constructor, (*completed, (*current, value))), frame.parent)
        return extended if frame.field.cardinality == "many" else self._open_next_field(extended)

    def _open_next_field(self, frame: Frame) -> Frame | Node:
        constructor, contents = frame.node.constructor, frame.node.contents
        for field in constructor.fields[len(contents) :]:
            if field not in self._constant_fields:
                return Frame(Node(constructor, (*contents, ())), frame.parent)
            contents = (*contents, self._constant_fields[field])
        assert frame.parent
        return self._add_value(frame.parent, Node(constructor, contents))


def _has_only_nullary_nodes(values: tuple[Value, ...]) -> bool:
    return all(isinstance(value, Node) and not value.contents for value in values)
