"""Compares personal names with `nameparser`, allowing for order, initials, nicknames and misspelt family names."""

import unicodedata
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Self

import jellyfish
import regex
from nameparser import FAMILY_FIRST, Outcome, ParsedName, Parser, Policy, Role, RoleMatch

from oonp.graph import Fact
from oonp.graph.identity import is_placeholder
from oonp.matching.comparisons import (
    WILDCARD,
    Agreement,
    BlockingKeys,
    YearRange,
    is_identifying,
    normalize_text,
    remove_punctuation,
)

MAX_NAME_LENGTH = 100
# One edit to a shorter family name usually gives another real name: Hall and Hill.
MIN_MISSPELLING_LENGTH = 5

_SAME = Agreement(0.8, "same")
_NICKNAME = Agreement(0.6, "nickname")
_INITIAL = Agreement(0.4, "given name is an initial")
_MISSPELLING = Agreement(0.35, "similar family name", is_tentative=True)
_REORDERED = Agreement(0.35, "family name written first", is_tentative=True)
_AGREEMENTS = {
    **dict.fromkeys([Outcome.SAME, Outcome.FOLDED, Outcome.JOINED, Outcome.INITIALS_AGREE, Outcome.NOTED], _SAME),
    Outcome.INITIAL: Agreement(0.78, "initial agrees"),
    Outcome.ONE_SIDE: Agreement(0.75, "same but for an omitted part"),
    Outcome.LISTED_SPELLING: Agreement(0.75, "abbreviation"),
    Outcome.PARTICLES_ASIDE: Agreement(0.7, "same but for a particle"),
    Outcome.PART_OF_OTHER: Agreement(0.6, "part of the family name"),
    Outcome.ALTERNATE_SPELLING: Agreement(0.6, "alternate spelling"),
    Outcome.FAMILIAR_FORM: _NICKNAME,
    Outcome.GENERATION_ONE_SIDE: Agreement(0.55, "same but for a generation suffix"),
}

_PARSER = Parser()
_FAMILY_FIRST_PARSER = Parser(policy=Policy(name_order=FAMILY_FIRST))
_MATCHER = _PARSER.matching(accept=_AGREEMENTS.keys())
_CJK_NAME = regex.compile(r"[\p{Han}\p{Hangul}]{2,}")
_FULL_WORD = regex.compile(r"[\p{L}\p{M}]{2}|\p{Han}")
_COMBINING_MARK = regex.compile(r"\p{M}")


@dataclass(frozen=True, slots=True)
class PersonName:
    """A name with a family name and at least a given initial."""

    text: str

    @classmethod
    def parse(cls, fact: Fact, years: YearRange | None) -> Self | None:
        text = " ".join(unicodedata.normalize("NFKC", str(fact.value)).split())
        if len(text) > MAX_NAME_LENGTH or any(map(str.isdigit, text)) or not is_identifying(normalize_text(text)):
            return None
        if _CJK_NAME.fullmatch(unspaced := text.replace(" ", "")):
            text = unspaced
        return cls(text) if _parse_readings(text) else None

    @classmethod
    def get_blocking_keys(cls, value: Self | None) -> BlockingKeys:
        return _compute_blocking_keys(value.text) if value else (WILDCARD,) * 4

    def compare(self, other: Self) -> Agreement | None:
        return _compare_names(*sorted((self.text, other.text)))


@lru_cache(maxsize=2**15)
def _parse_readings(text: str) -> tuple[ParsedName, ...]:
    """Return the parses of `text` that can identify a person, the likeliest first."""
    name = _PARSER.parse(text)
    readings = [name] if name.given or _CJK_NAME.fullmatch(text) else []
    # Record systems write DORN KYLE J, without a comma.
    if text.isupper() and "," not in text:
        reordered = _FAMILY_FIRST_PARSER.parse(text)
        readings += [reordered] if _FULL_WORD.search(reordered.given) else []
    if is_placeholder(normalize_text(f"{name.given} {name.family}")):  # whatever its title or middle name
        return ()
    return tuple(reading for reading in readings if _FULL_WORD.search(reading.family))


def _fold_word(word: str) -> str:
    return remove_punctuation(_COMBINING_MARK.sub("", unicodedata.normalize("NFKD", word.casefold())))


@lru_cache(maxsize=2**14)
def _get_given_name_forms(given_name: str) -> frozenset[str]:
    """Return `given_name` and the names that it shortens or respells, or the empty set for initials."""
    if not _FULL_WORD.search(given_name):
        return frozenset()
    forms = [given_name]
    for reading in _PARSER.lexicon.readings_of(given_name):
        for relation, names in reading.properties:
            if relation in ("short_for", "spelling_of", "same_as"):
                forms += names if isinstance(names, tuple) else [str(names)]
    return frozenset(map(_fold_word, forms))


def _compute_blocking_keys(text: str) -> BlockingKeys:
    """Return four levels: the family name's sound with the given initial, given name, middle initials, middle names."""
    readings = _parse_readings(text)
    keys = (key.split(";") for reading in readings for key in _MATCHER.keys(reading))
    given_names = [_get_given_name_forms(reading.given) for reading in readings]
    middle_initials = [{_fold_word(word)[:1] for word in reading.middle.split()} for reading in readings]
    middle_names = [_merge_keys(list(map(_get_given_name_forms, reading.middle.split()))) for reading in readings]
    return (
        frozenset(f"{jellyfish.metaphone(family) or family};{initial}" for family, *_, initial in keys),
        _merge_keys(given_names),
        _merge_keys(middle_initials),
        _merge_keys(middle_names),
    )


def _merge_keys(alternatives: Sequence[Collection[Hashable]]) -> frozenset[Hashable]:
    """Return the union of `alternatives`, or the wildcard if any of them is one."""
    return WILDCARD.union(*alternatives) if all(alternatives) else WILDCARD


@lru_cache(maxsize=2**17)
def _compare_names(left_text: str, right_text: str) -> Agreement | None:
    if left_text == right_text:
        return _INITIAL if _has_given_initial(_parse_readings(left_text)[0]) else _SAME
    for index, (left, right) in enumerate(product(_parse_readings(left_text), _parse_readings(right_text))):
        agreements = [_compare_parts(part) for part in _MATCHER.check(left, right).roles]
        agreements += [_INITIAL] if _has_given_initial(left) or _has_given_initial(right) else []
        if all(agreements):
            return _REORDERED if index else min(filter(None, agreements))
    return None


def _has_given_initial(name: ParsedName) -> bool:
    return bool(name.given) and not _FULL_WORD.search(name.given)


def _compare_parts(part: RoleMatch) -> Agreement | None:
    if part.outcome in _AGREEMENTS:
        return _AGREEMENTS[part.outcome]
    if part.role is Role.GIVEN and _get_given_name_forms(part.left) & _get_given_name_forms(part.right):
        return _NICKNAME  # two short forms of one name: Bill and Will
    if part.role is Role.FAMILY and _is_misspelling(_fold_word(part.left), _fold_word(part.right)):
        return _MISSPELLING
    return None


def _is_misspelling(left: str, right: str) -> bool:
    return (
        max(len(left), len(right)) >= MIN_MISSPELLING_LENGTH
        and jellyfish.damerau_levenshtein_distance(left, right) == 1
        and jellyfish.metaphone(left) == jellyfish.metaphone(right) != ""
    )
