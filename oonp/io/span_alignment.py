"""Aligns the quotes of a draft graph, and offsets that miss their quote, to spans of its text."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import regex

from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.io.graphs import iter_numbered_lines
from oonp.io.labels import conform_graph
from oonp.ontology import Field, Ontology
from oonp.ontology.values import is_value_of_span

type Span = tuple[int, int]
type Draft = dict[str, Any]
"""Parsed JSON of a graph, object, mention or fact whose offsets may be absent or wrong."""
type WarningKind = Literal["missing", "ambiguous", "fuzzy"]

_CHARACTERS_PER_EDIT = 8
_MAX_EDITS = 2
_MAX_LISTED_OFFSETS = 8
_EQUIVALENT_CHARACTERS = {character: f"[{group}]" for group in ("'‘’", '"“”', "-–—") for character in group}
_SPACED_LETTER = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_WORD_BOUNDARY = rf"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))(?:(?<!\d)|(?!\d))"
_REGEX_FLAGS = regex.VERSION1 | regex.IGNORECASE


class AlignmentWarning(NamedTuple):
    """A quote that was dropped, that has several occurrences, or that matched only approximately."""

    kind: WarningKind
    message: str


class Alignment(NamedTuple):
    """An aligned graph, the number of spans that received new offsets, and the warnings."""

    graph: Graph
    aligned_count: int
    warnings: list[AlignmentWarning]


def align_draft(draft: Draft, ontology: Ontology, *, fuzzy: bool = True) -> Alignment:
    """Give offsets to the quotes in `draft`, in place, and convert it to a graph, which may violate `ontology`.

    With `fuzzy`, a quote that has no occurrence may match with one edit per 8 characters, and at most 2.
    Raises `OonpError` if `draft` does not have the structure of a graph.
    """
    try:
        aligner = _SpanAligner(draft["text"], ontology, fuzzy=fuzzy)
        aligner.align_objects(draft.get("objects", []), draft.get("links", []))
    except AttributeError, KeyError, TypeError, ValueError:
        raise OonpError("not a graph; give it a text, each object an id and a class, and each link its ends") from None
    return Alignment(conform_graph(Graph.from_dict(draft), ontology), aligner.aligned_count, aligner.warnings)


def read_drafts(path: Path, ontology: Ontology) -> Iterator[Alignment]:
    """Yield `align_draft` of each line of the JSON Lines file `path`. Messages start with the file and line."""
    for line_number, line in iter_numbered_lines(path):
        location = f"{path}:{line_number}"
        try:
            alignment = align_draft({"id": str(line_number)} | json.loads(line, strict=False), ontology)
        except ValueError, TypeError, RecursionError:
            raise OonpError(f"{location}: not a valid JSON object; write one graph on each line") from None
        except OonpError as error:
            raise OonpError(f"{location}: {error}") from None
        warnings = [AlignmentWarning(kind, f"{location}: {message}") for kind, message in alignment.warnings]
        yield alignment._replace(warnings=warnings)


def find_quote(quote: str, text: str) -> list[Span]:
    """Return the spans at which `quote` occurs in `text` as whole words, ignoring case, spacing and typography."""
    if not quote.strip():
        return []
    pattern = f"{_WORD_BOUNDARY}{_build_pattern(quote)}{_WORD_BOUNDARY}"
    return [match.span() for match in regex.finditer(pattern, text, _REGEX_FLAGS)]


def match_name(name: Any, declared_names: Iterable[Any]) -> Any:
    """Return the one declared name that equals `name` when case is ignored, or else `name`."""
    matches = [declared for declared in declared_names if str(declared).casefold() == str(name).strip().casefold()]
    return matches[0] if len(matches) == 1 else name


class _SpanAligner:
    def __init__(self, text: str, ontology: Ontology, *, fuzzy: bool) -> None:
        self._text = text
        self._ontology = ontology
        self._fuzzy = fuzzy
        self._occurrences: dict[str, list[Span]] = {}
        self._mention_spans: set[Span] = set()
        self._longest_mention_at: Counter[int] = Counter()
        """For each offset, the length of the longest occurrence of a mention's quote that covers it."""
        self.aligned_count = 0
        self.warnings: list[AlignmentWarning] = []

    def align_objects(self, objects: list[Draft], links: list[Draft]) -> None:
        for obj in objects:
            obj["class"] = match_name(obj["class"], self._ontology.classes)
            obj["mentions"] = _expand_shorthand(obj.get("mentions"), "text")
        self._align_mentions(objects)
        mention_starts = {obj["id"]: [mention["start"] for mention in obj["mentions"]] for obj in objects}
        linked_starts: dict[str, list[int]] = defaultdict(list)
        for link in links:
            linked_starts[link["source"]] += mention_starts.get(link["target"], [])
        for obj in objects:
            self._align_properties(obj, mention_starts[obj["id"]] or linked_starts[obj["id"]])

    def _align_mentions(self, objects: list[Draft]) -> None:
        """Align the mentions that have offsets or a context first, so that no bare quote takes their spans."""
        mentions = [mention for obj in objects for mention in obj["mentions"]]
        for quote in {mention["text"] for mention in mentions if not self._has_offsets(mention)}:
            for start, end in self._find_occurrences(quote):
                for offset in range(start, end):
                    self._longest_mention_at[offset] = max(self._longest_mention_at[offset], end - start)
        self._mention_spans = {(mention["start"], mention["end"]) for mention in filter(self._has_offsets, mentions)}
        for has_hint in (True, False):
            for obj in objects:
                pending = [
                    mention
                    for mention in obj["mentions"]
                    if not self._has_offsets(mention) and ("start" in mention or "context" in mention) == has_hint
                ]
                pending_counts = Counter(mention["text"].casefold() for mention in pending)
                pending_ids = set(map(id, pending))
                previous_end = 0
                for mention in obj["mentions"]:
                    if id(mention) in pending_ids:
                        quote = mention["text"].casefold()
                        self._align_mention(obj["id"], mention, previous_end, pending_counts[quote])
                        pending_counts[quote] -= 1
                    if self._has_offsets(mention):
                        previous_end = mention["end"]
        for obj in objects:
            obj["mentions"] = list(filter(self._has_offsets, obj["mentions"]))

    def _align_mention(self, object_id: str, mention: Draft, previous_end: int, pending_count: int) -> None:
        """Mentions are assumed to be listed in reading order, and no two have the same span."""
        quote = mention["text"]
        spans = [span for span in self._find_candidates(object_id, quote, mention) if span not in self._mention_spans]
        if not spans:
            self._warn("missing", f"{object_id}: {quote!r} is not in the text, or not that often; it was dropped")
            return
        if "start" in mention:
            span = _select_nearest(spans, [mention["start"]])
        else:
            # `Smith` inside `Mary Smith` is a last resort when `Mary Smith` is a mention too.
            spans = [(start, end) for start, end in spans if self._longest_mention_at[start] <= end - start] or spans
            span = min(spans, key=lambda span: (span[0] < previous_end, self._text[slice(*span)] != quote))
            if len(spans) > pending_count:
                self._warn_ambiguous(object_id, quote, spans, span)
        self._mention_spans.add(span)
        self._set_span(mention, "text", span)

    def _align_properties(self, obj: Draft, anchor_offsets: list[int]) -> None:
        cls = self._ontology.classes.get(obj["class"])
        fields = cls.properties if cls else {}
        obj["properties"] = {
            match_name(name, fields): _expand_shorthand(value, "value")
            for name, value in (obj.get("properties") or {}).items()
        }
        for name, facts in obj["properties"].items():
            if field := fields.get(name):
                facts[:] = [fact for fact in facts if self._align_fact(obj["id"], field, fact, anchor_offsets)]
            else:  # validation reports the name; a `start` without an `end` would hide it
                facts[:] = [{"value": fact["value"]} for fact in facts]

    def _align_fact(self, object_id: str, field: Field, fact: Draft, anchor_offsets: list[int]) -> bool:
        """Align `fact` in place to the occurrence nearest to `anchor_offsets`, and return whether to keep it."""
        value = fact["value"]
        if field.kind == "category":
            fact["value"] = match_name(value, field.values)
            fact["start"] = fact["end"] = None
            return True
        if field.derived:
            return False  # `conform_graph` derives it from the aligned mentions
        source_text = self._get_source_text(fact)
        if source_text and is_value_of_span(
            value, field.type, self._text, (fact["start"], fact["end"]), self._ontology.language
        ):
            return True
        spans = self._find_candidates(object_id, str(value), fact)
        if not spans:
            self._warn("missing", f"{object_id}: {field.name} {value!r} is not in the text; it was dropped")
            return False
        span = _select_nearest(spans, [fact["start"]] if "start" in fact else anchor_offsets)
        if len(spans) > 1 and "start" not in fact and span[0] not in anchor_offsets:
            self._warn_ambiguous(object_id, str(value), spans, span)
        self._set_span(fact, "value", span)
        return True

    def _find_candidates(self, object_id: str, quote: str, draft: Draft) -> list[Span]:
        """Return the occurrences of `quote`, limited to those inside `draft["context"]` if any is."""
        spans = self._find_occurrences(quote)
        max_edits = min(len(quote.strip()) // _CHARACTERS_PER_EDIT, _MAX_EDITS)
        if not spans and self._fuzzy and max_edits:
            pattern = rf"{_WORD_BOUNDARY}(?=\S)(?:{_build_pattern(quote)}){{e<={max_edits}}}(?<=\S){_WORD_BOUNDARY}"
            if match := regex.search(pattern, self._text, _REGEX_FLAGS | regex.BESTMATCH):
                self._warn("fuzzy", f"{object_id}: {quote!r} is not in the text; aligned to {match[0]!r}")
                return [match.span()]
        contexts = self._find_occurrences(draft.get("context", ""))
        return [span for span in spans if any(start <= span[0] and span[1] <= end for start, end in contexts)] or spans

    def _find_occurrences(self, quote: str) -> list[Span]:
        if quote not in self._occurrences:
            self._occurrences[quote] = find_quote(quote, self._text)
        return self._occurrences[quote]

    def _has_offsets(self, mention: Draft) -> bool:
        return bool(mention.get("fragments")) or self._get_source_text(mention) == mention["text"]

    def _get_source_text(self, draft: Draft) -> str | None:
        is_in_range = "start" in draft and "end" in draft and 0 <= draft["start"] < draft["end"] <= len(self._text)
        return self._text[draft["start"] : draft["end"]] if is_in_range else None

    def _set_span(self, draft: Draft, text_key: str, span: Span) -> None:
        self.aligned_count += 1
        draft |= {text_key: self._text[slice(*span)], "start": span[0], "end": span[1]}

    def _warn(self, kind: WarningKind, message: str) -> None:
        self.warnings.append(AlignmentWarning(kind, message))

    def _warn_ambiguous(self, object_id: str, quote: str, spans: list[Span], selected: Span) -> None:
        starts = ", ".join(str(start) for start, _ in spans[:_MAX_LISTED_OFFSETS])
        advice = "add 'context' or 'start' to select one"
        self._warn("ambiguous", f"{object_id}: {quote!r} could start at {starts}; aligned to {selected[0]}; {advice}")


def _build_pattern(quote: str) -> str:
    return r"\s+".join(
        "".join(_EQUIVALENT_CHARACTERS.get(character) or regex.escape(character) for character in word)
        for word in quote.split()
    )


def _expand_shorthand(value: Any, key: str) -> list[Draft]:
    """Return `value` as a list of dicts: a bare quote or value stands for `{key: value}`, and null for nothing."""
    items = value if isinstance(value, list) else [value]
    drafts = (item if isinstance(item, dict) else {key: item} for item in items)
    without_nulls = ({name: entry for name, entry in draft.items() if entry is not None} for draft in drafts)
    return [draft for draft in without_nulls if draft]


def _select_nearest(spans: list[Span], offsets: list[int]) -> Span:
    return min(spans, key=lambda span: min((abs(span[0] - offset) for offset in offsets), default=0))
