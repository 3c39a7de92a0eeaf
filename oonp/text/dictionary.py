"""An English word list."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker


def is_english_word(word: str) -> bool:
    """Return whether `word`, in any case, is in the word list, which the first call loads."""
    return word in _load_word_list()


@cache
def _load_word_list() -> SpellChecker:
    from spellchecker import SpellChecker

    return SpellChecker(language="en")
