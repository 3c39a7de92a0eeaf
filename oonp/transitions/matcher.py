"""The matcher: compares a span's text with the mentions of the stored objects."""

from collections import defaultdict
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from oonp.graph.identity import is_placeholder
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.object_memory import ObjectState


class StringMatch(IntEnum):
    NONE = 0
    SHARED_WORD = 1
    SAME_LAST_WORD = 2
    CONTAINS = 3
    CONTAINED = 4
    EXACT = 5


class LexiconAgreement(IntEnum):
    """How the lexicons that match a span relate to those that match an object's mentions."""

    UNKNOWN = 0
    SHARED = 1
    DISJOINT = 2


class SurfaceForm(NamedTuple):
    text: str
    words: tuple[str, ...]
    lexicons: frozenset[int]


class Matcher:
    def __init__(self, document: TokenizedDocument, max_surface_forms: int) -> None:
        self._document = document
        self._max_surface_forms = max_surface_forms
        self._latest: tuple[Span, SurfaceForm] | None = None
        self._surface_forms: dict[ObjectState, dict[str, SurfaceForm]] = defaultdict(dict)
        # Keyed by class name and text. The inner dictionaries are ordered sets, with the latest object last.
        self._by_text: dict[tuple[str, str], dict[ObjectState, None]] = defaultdict(dict)
        self._by_word: dict[tuple[str, str], dict[ObjectState, None]] = defaultdict(dict)
        self._by_first_mention: dict[tuple[str, str], ObjectState] = {}

    def add_mention(self, span: Span, state: ObjectState) -> None:
        """Index `span` as a mention of an object."""
        form, stored, name = self._get_surface_form(span), self._surface_forms[state], state.cls.name
        if not stored:
            self._by_first_mention[name, form.text] = state
        if len(stored) < self._max_surface_forms:
            stored[form.text] = form
        for objects in (self._by_text[name, form.text], *(self._by_word[name, word] for word in form.words)):
            objects.pop(state, None)
            objects[state] = None

    def find_by_first_mention(self, span: Span, class_name: str) -> ObjectState | None:
        """Return the latest object of the class whose first mention has the text of `span`."""
        return self._by_first_mention.get((class_name, self._get_surface_form(span).text))

    def find_similar(self, span: Span, class_name: str, count: int) -> list[ObjectState]:
        """Return `count` objects of the class: those with the text of `span` first, then by the rarest shared word."""
        form = self._get_surface_form(span)
        by_word = sorted((self._by_word.get((class_name, word), {}) for word in form.words), key=len)
        postings = (self._by_text.get((class_name, form.text), {}), *by_word)
        return list(dict.fromkeys(state for objects in postings for state in islice(reversed(objects), count)))[:count]

    def compare(self, span: Span, state: ObjectState) -> tuple[StringMatch, LexiconAgreement]:
        """Return the best match between `span` and the object's mentions, and whether their lexicons agree."""
        form, stored = self._get_surface_form(span), self._surface_forms[state].values()
        string_match = max([_match_strings(form, other) for other in stored])
        if string_match and is_placeholder(form.text):  # two Jane Does share only the lack of a name
            string_match = StringMatch.NONE
        if not form.lexicons or not any(other.lexicons for other in stored):
            return string_match, LexiconAgreement.UNKNOWN
        is_shared = any(form.lexicons & other.lexicons for other in stored)
        return string_match, LexiconAgreement.SHARED if is_shared else LexiconAgreement.DISJOINT

    def _get_surface_form(self, span: Span) -> SurfaceForm:
        if self._latest is None or self._latest[0] is not span:
            tokens = self._document.tokens
            words = tuple(filter(str.isalnum, tokens.forms[span.start : span.end]))
            lexicons = frozenset(self._document.tags[span.start : span.end].nonzero()[1].tolist())
            self._latest = span, SurfaceForm(tokens.get_form(span.start, span.end), words, lexicons)
        return self._latest[1]


def _match_strings(form: SurfaceForm, stored: SurfaceForm) -> StringMatch:
    if form.text == stored.text:
        return StringMatch.EXACT
    words = set(form.words)
    if words.isdisjoint(stored.words):
        return StringMatch.NONE
    if words.issubset(stored.words):
        return StringMatch.CONTAINED
    if words.issuperset(stored.words):
        return StringMatch.CONTAINS
    return StringMatch.SAME_LAST_WORD if form.words[-1] == stored.words[-1] else StringMatch.SHARED_WORD
