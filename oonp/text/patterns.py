"""Matches an ontology's token patterns with spaCy, in time that is linear in the length of the text."""

import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import regex
import spacy
from spacy.matcher import Matcher
from spacy.schemas import validate_token_pattern
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from oonp.errors import OonpError
from oonp.ontology import Ontology

# spaCy's vocabulary keeps every word that it has seen. Rebuilding the pipeline keeps memory flat over an archive.
MAX_VOCABULARY_GROWTH = 100_000
# The processor time that one regular expression may use on one text.
REGEX_TIMEOUT_SECONDS = 1.0
REGEX_TIMEOUT_SECONDS_PER_TOKEN = 1e-4
# The `+` and `*` operators enumerate a quadratic number of matches, so the matcher runs on overlapping windows.
WINDOW_STRIDE_TOKENS = 128
WINDOW_OVERLAP_TOKENS = 64

# spaCy's tokenizer is quadratic in the length of a run without whitespace, so such a run is split after
# 32 consecutive punctuation characters, or else after 256 characters.
_LONG_RUN = regex.compile(r"(?:(?<!\S)|\G)(?:\S{0,224}?(?:[^\w\s]|_){32}|\S{256})(?=\S)")
_ANNOTATION_ATTRIBUTES = frozenset({"POS", "TAG", "MORPH", "DEP", "LEMMA"})
_ENTITY_ATTRIBUTES = frozenset({"ENT_TYPE", "ENT_IOB", "ENT_ID", "ENT_KB_ID"})
_SAMPLE_TEXT = "sample"


@dataclass(frozen=True)
class _RegexPredicate:
    """A `REGEX` condition, evaluated with a timeout and passed to spaCy as a token extension attribute.

    spaCy would evaluate it with `re`, which cannot be interrupted.
    """

    attribute: str
    expressions: tuple[str, ...]

    @property
    def extension_name(self) -> str:
        return f"oonp {self.attribute} {self.expressions!r}"

    def mark_tokens(self, doc: Doc) -> None:
        """Set the extension attribute on the tokens that match any expression, or raise `TimeoutError`."""
        attribute_name = "text" if self.attribute == "TEXT" else f"{self.attribute.lower()}_"
        tokens_by_value = defaultdict(list)
        for token in doc:
            tokens_by_value[getattr(token, attribute_name)].append(token)
        for expression in map(regex.compile, self.expressions):
            deadline = time.process_time() + REGEX_TIMEOUT_SECONDS + REGEX_TIMEOUT_SECONDS_PER_TOKEN * len(doc)
            for value, tokens in tokens_by_value.items():
                if expression.search(value, timeout=max(deadline - time.process_time(), 0)):
                    for token in tokens:
                        token._.set(self.extension_name, True)


class PatternMatcher:
    """Finds the matches of the `patterns` of `ontology.lexicons`.

    The constructor raises `OonpError` if spaCy does not support `ontology.language`, or if a pattern is invalid or
    uses an attribute that only a trained pipeline sets.
    """

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._lexicon_indices = {lexicon.name: index for index, lexicon in enumerate(ontology.lexicons)}
        self._build_pipeline()

    def __reduce__(self) -> tuple[type[PatternMatcher], tuple[Ontology]]:
        # Extension attributes are registered per process, so unpickling runs the constructor.
        return PatternMatcher, (self._ontology,)

    def find_matches(self, text: str) -> list[tuple[int, int, int]]:
        """Return the sorted `(start, end, lexicon_index)` of each match, with half-open character offsets.

        Where matches of one lexicon overlap, only the longest is returned. Raises `OonpError` if a regular expression
        exceeds its timeout.
        """
        if len(self._nlp.vocab) > self._max_vocabulary_size:
            self._build_pipeline()
        doc = self._tokenize(text)
        self._evaluate_predicates(doc)
        spans_by_lexicon: dict[str, list[Span]] = defaultdict(list)
        for start in range(0, len(doc), WINDOW_STRIDE_TOKENS) if len(self._matcher) else ():
            window = doc[start : start + WINDOW_STRIDE_TOKENS + WINDOW_OVERLAP_TOKENS]
            for span in self._matcher(window, as_spans=True, allow_missing=True):
                spans_by_lexicon[span.label_].append(span)
        return sorted(
            (span.start_char, span.end_char, self._lexicon_indices[name])
            for name, spans in spans_by_lexicon.items()
            for span in filter_spans(spans)
        )

    def _build_pipeline(self) -> None:
        name, language = self._ontology.name, self._ontology.language
        try:
            self._nlp = spacy.blank(language)
        except ImportError:
            message = f"{name}: spaCy cannot load the language {language!r}; use a code such as en, zh or xx"
            raise OonpError(message) from None
        self._sentencizer = self._nlp.add_pipe("sentencizer")
        self._matcher = Matcher(self._nlp.vocab, validate=False)
        self._lexicon_names_by_predicate: dict[_RegexPredicate, str] = {}
        sample = self._tokenize(_SAMPLE_TEXT)
        for lexicon in self._ontology.lexicons:
            for number, pattern in enumerate(lexicon.patterns, 1):
                try:
                    self._add_pattern(lexicon.name, pattern, sample)
                except Exception as error:  # spaCy and regex raise many unrelated exception types
                    cause = " ".join(str(error).split())[:200]
                    raise OonpError(f"{name}: in the patterns of {lexicon.name}, number {number}: {cause}") from None
        self._max_vocabulary_size = len(self._nlp.vocab) + MAX_VOCABULARY_GROWTH

    def _add_pattern(self, lexicon_name: str, pattern: list[dict[str, Any]], sample: Doc) -> None:
        if errors := validate_token_pattern(pattern):
            raise ValueError(errors[0])
        for attribute in (key.upper() for conditions in pattern for key in conditions):
            if attribute in _ANNOTATION_ATTRIBUTES and not sample.has_annotation(attribute):
                raise ValueError(
                    f"the attribute {attribute} is never set, because no trained spaCy pipeline runs; "
                    "use a lexical attribute such as LOWER, SHAPE or IS_TITLE"
                )
        rewritten = [self._replace_regex_conditions(lexicon_name, conditions, sample) for conditions in pattern]
        self._matcher.add(lexicon_name, [rewritten], greedy="LONGEST")
        if any("_" in conditions for conditions in pattern):
            self._matcher(sample)  # an unregistered extension attribute raises only when it is read

    def _replace_regex_conditions(self, lexicon_name: str, conditions: dict[str, Any], sample: Doc) -> dict[str, Any]:
        """Return one token's `conditions` with each `REGEX` replaced by the extension of a `_RegexPredicate`."""
        rewritten = {attribute.upper(): value for attribute, value in conditions.items()}
        for attribute, value in list(rewritten.items()):
            if attribute == "_" or not isinstance(value, dict):
                continue
            rewritten[attribute] = operands = {operator.upper(): operand for operator, operand in value.items()}
            operand = operands.pop("REGEX", {})
            for operator, expressions in ({"IN": [operand]} if isinstance(operand, str) else operand).items():
                if operator.upper() not in ("IN", "NOT_IN"):
                    raise ValueError(f"REGEX takes an expression, IN or NOT_IN, not {operator}")
                predicate = _RegexPredicate(attribute, tuple(expressions))
                Token.set_extension(predicate.extension_name, default=False, force=True)
                predicate.mark_tokens(sample)  # compiles the expressions
                self._lexicon_names_by_predicate.setdefault(predicate, lexicon_name)
                rewritten["_"] = rewritten.get("_", {}) | {predicate.extension_name: operator.upper() == "IN"}
        return rewritten

    def _tokenize(self, text: str) -> Doc:
        boundaries = [0, *(match.end() for match in _LONG_RUN.finditer(text)), len(text)]
        docs = [self._nlp.tokenizer(text[start:end]) for start, end in pairwise(boundaries)]
        return self._sentencizer(docs[0] if len(docs) == 1 else Doc.from_docs(docs, ensure_whitespace=False))

    def _evaluate_predicates(self, doc: Doc) -> None:
        for predicate, lexicon_name in self._lexicon_names_by_predicate.items():
            try:
                predicate.mark_tokens(doc)
            except TimeoutError:
                expressions = " | ".join(predicate.expressions)
                raise OonpError(
                    f"{self._ontology.name}: the REGEX {expressions} of {lexicon_name} timed out; "
                    "remove nested or overlapping repetition from it"
                ) from None


def check_patterns(ontology: Ontology) -> None:
    """Raise `OonpError` if `PatternMatcher` rejects `ontology`, or if a pattern has a condition that no token meets.

    Matching tolerates such a condition, because the ontology of a trained model cannot be edited.
    """
    PatternMatcher(ontology)
    for lexicon in ontology.lexicons:
        conditions = (item for pattern in lexicon.patterns for token in pattern for item in token.items())
        for attribute, value in conditions:
            if attribute.upper() in _ENTITY_ATTRIBUTES:
                raise OonpError(
                    f"{ontology.name}: in the patterns of {lexicon.name}, the attribute {attribute.upper()} is never "
                    "set, because no entity recognizer runs; use a lexical attribute such as LOWER or IS_TITLE"
                )
            if attribute.upper() not in ("TEXT", "ORTH", "LOWER") or not isinstance(value, str):
                continue
            prefix = f"{ontology.name}: in the patterns of {lexicon.name}, {attribute} is never {value!r}"
            if len(value.split()) > 1:
                raise OonpError(f"{prefix}; write one entry per token, or use 'words'")
            if attribute.upper() == "LOWER" and value != value.lower():
                raise OonpError(f"{prefix}; write it in lower case")
