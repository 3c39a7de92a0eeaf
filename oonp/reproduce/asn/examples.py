"""Training examples for the parser."""

from typing import NamedTuple

from oonp.reproduce.asn.grammar import Node, Symbol


class Word(NamedTuple):
    text: str
    part: str = ""
    """The input component that contains the word, such as a card's cost."""
    copies: tuple[Symbol, ...] = ()
    """The primitive values that it can be copied as."""

    def is_aligned_with(self, leaf: Symbol) -> bool:
        """Return whether the word copies `leaf` or is a prefix of it. This alignment supervises attention."""
        return leaf in self.copies or (len(self.text) > 3 and leaf.text.lower().strip("'").startswith(self.text))


class Example(NamedTuple):
    words: tuple[Word, ...]
    tree: Node
