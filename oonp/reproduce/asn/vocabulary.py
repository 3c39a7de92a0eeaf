"""Indices for the words, fields and symbols of a training set."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from oonp.reproduce.asn.derivation import Choice, Frame, TreeBuilder
from oonp.reproduce.asn.examples import Example, Word
from oonp.reproduce.asn.grammar import Field, Grammar, Symbol, get_symbol

UNKNOWN = 0


class _Index(dict[Hashable, int]):
    def __init__(self, keys: Iterable[Hashable]) -> None:
        super().__init__((key, index) for index, key in enumerate(dict.fromkeys(keys), UNKNOWN + 1))

    def __missing__(self, key: Hashable) -> int:
        return UNKNOWN


class Position(NamedTuple):
    """The decoder's input features for one choice."""

    field: Field
    previous: int
    path: tuple[tuple[int, int], ...]
    """For each node from the root down: its open field, and its first leaf, such as the name of a call."""
    pending: list[int]
    """The words that can be copied, and that the tree does not have yet."""


class Vocabulary:
    """A choice has a column: 0 to end the field, then its type's known symbols, then one for copying each word."""

    def __init__(self, grammar: Grammar, examples: Sequence[Example]) -> None:
        self.tree_builder = TreeBuilder(grammar, (example.tree for example in examples))
        counts = Counter(word.text for example in examples for word in example.words)
        self.words = _Index(text for text, count in counts.items() if count > 1)
        self.parts = _Index(word.part for example in examples for word in example.words)
        fields, symbol_counts = [], Counter[Symbol]()
        for words, tree in examples:
            steps = [(frame.field, value) for frame, value in self.tree_builder.iter_choices(tree)]
            fields += [field for field, _ in steps]
            for symbol in dict.fromkeys(get_symbol(field, value) for field, value in steps if value is not None):
                # A symbol that occurs in one example only, where it can be copied, stays out of the vocabulary.
                symbol_counts[symbol] += 1 if any(symbol in word.copies for word in words) else 2
        known = [symbol for symbol, count in symbol_counts.items() if count > 1]
        self.fields = _Index(fields)
        self.symbols = _Index([None, *known])
        self.options: dict[str, list[str]] = {field.type: [] for field in fields}
        self._columns = {}
        for symbol in known:
            self.options[symbol.type].append(symbol.text)
            self._columns[symbol] = len(self.options[symbol.type])

    def encode_position(self, frame: Frame, previous: Choice, words: Sequence[Word]) -> Position:
        """Return the decoder's features for the open field of `frame`, after the choice `previous`."""
        frames = frame.list_ancestors()
        path = (
            (self.fields[ancestor.field], self.symbols[next(iter(ancestor.node.leaves), None)]) for ancestor in frames
        )
        used = {leaf for ancestor in frames for leaf in ancestor.node.leaves}
        pending = [index for index, word in enumerate(words) if word.copies and used.isdisjoint(word.copies)]
        return Position(frame.field, self.symbols[previous], tuple(path), pending)

    def get_column(self, choice: Choice, words: Sequence[Word]) -> int:
        """Return the output column of `choice`; one outside the vocabulary is copied from `words`."""
        if choice is None:
            return 0
        if choice in self._columns:
            return self._columns[choice]
        return 1 + len(self.options[choice.type]) + [choice in word.copies for word in words].index(True)

    def decode_choice(self, type_name: str, column: int, words: Sequence[Word]) -> Choice:
        """Return the choice that `column` stands for in a field of the type `type_name`."""
        options = self.options[type_name]
        if column <= len(options):
            return Symbol(type_name, options[column - 1]) if column else None
        return next(copy for copy in words[column - 1 - len(options)].copies if copy.type == type_name)

    def get_copy_columns(self, words: Sequence[Word]) -> list[list[int]]:
        """Return, for each word and type, the column that copying adds to, or 0 if it has no copy of that type."""
        copies = ([copy for copy in word.copies if copy.type in self.options] for word in words)
        columns = ({copy.type: self.get_column(copy, words) for copy in word_copies} for word_copies in copies)
        return [[word_columns.get(type_name, 0) for type_name in self.options] for word_columns in columns]
