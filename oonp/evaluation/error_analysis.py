"""Error analysis: the missed, spurious and wrong facts, and confusion counts of labels."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from oonp.evaluation.comparison import Comparison, FactKey, FactSource
from oonp.graph import Fact, Graph, Link, Object

_NO_LABEL = "(none)"
_MAX_EXAMPLES = 5
_CONTEXT_CHARACTERS = 40


class ErrorExample(NamedTuple):
    document_id: str
    gold: str | None
    predicted: str | None
    context: str


@dataclass
class ErrorAnalysis:
    """Collects the errors of a corpus."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By error type (missed, spurious or wrong) and by the name of the class, property or link."""
    examples: dict[tuple[str, str], list[ErrorExample]] = field(default_factory=lambda: defaultdict(list))
    confusions: dict[str, Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))
    """For each category, for links and for mentions: the count of each pair of a gold and a predicted label."""

    def add(self, comparison: Comparison) -> None:
        """Add the errors of one document."""
        for key in comparison.predicted:
            if key in comparison.gold:
                self._count_confusion(key, key, key)
        aligned_gold_ids = set(comparison.aligned.values())
        for key, gold, predicted in _iter_errors(comparison):
            error = ("wrong" if gold and predicted else "missed" if gold else "spurious", key.name)
            self.counts[error] += 1
            # A fact of an unaligned object does not show which labels are confused.
            if key.subject in aligned_gold_ids:
                self._count_confusion(key, gold, predicted)
            if len(self.examples[error]) < _MAX_EXAMPLES:
                self.examples[error].append(_build_example(comparison, gold, predicted))
        gold_classes, predicted_classes = (
            {(start, end): cls for cls, start, end in sorted(mentions)}
            for mentions in (comparison.gold_mentions, comparison.predicted_mentions)
        )
        self.confusions["mentions"].update(
            (gold_classes.get(span, _NO_LABEL), predicted_classes.get(span, _NO_LABEL))
            for span in gold_classes | predicted_classes
        )

    def _count_confusion(self, key: FactKey, gold: FactKey | None, predicted: FactKey | None) -> None:
        if key.kind in ("category", "link"):
            self.confusions["links" if key.kind == "link" else key.name][_get_label(gold), _get_label(predicted)] += 1


def _iter_errors(comparison: Comparison) -> Iterator[tuple[FactKey, FactKey | None, FactKey | None]]:
    """Yield the key that names each error, its gold fact and its predicted fact.

    A missed and a spurious fact in the same slot are one error.
    """
    spurious: dict[Hashable, deque[FactKey]] = defaultdict(deque)
    for key in comparison.predicted:
        if key not in comparison.gold:
            spurious[_get_slot(key)].append(key)
    for key in comparison.gold:
        if key not in comparison.predicted:
            candidates = spurious[_get_slot(key)]
            yield key, key, candidates.popleft() if candidates else None
    yield from ((key, None, key) for keys in spurious.values() for key in keys)


def _get_slot(key: FactKey) -> Hashable:
    """Return the two ends of a link, or the object and the name of any other fact."""
    return (key.subject, key.content) if key.kind == "link" else (key.subject, key.name)


def _get_label(key: FactKey | None) -> str:
    return _NO_LABEL if key is None else key.name if key.kind == "link" else str(key.content)


def _build_example(comparison: Comparison, gold: FactKey | None, predicted: FactKey | None) -> ErrorExample:
    gold_graph, predicted_graph = comparison.graphs
    gold_text, gold_context = _describe_fact(gold_graph, comparison.gold[gold]) if gold else (None, "")
    predicted_text, predicted_context = (
        _describe_fact(predicted_graph, comparison.predicted[predicted]) if predicted else (None, "")
    )
    return ErrorExample(gold_graph.id, gold_text, predicted_text, gold_context or predicted_context)


def _describe_fact(graph: Graph, source: FactSource) -> tuple[str, str]:
    """Return a description of the fact and the text around it."""
    owner, record = source
    description, offsets = _format_object(owner), owner.list_offsets()
    if isinstance(record, Link):
        target = next(obj for obj in graph.objects if obj.id == record.target)
        description, offsets = f"{description} {record.type} {_format_object(target)}", target.list_offsets() or offsets
    elif isinstance(record, Fact):
        description = f"{description}: {graph.get_source_text(record) or record.value}"
        offsets = [(record.start, record.end)] if record.start is not None and record.end else offsets
    start, end = offsets[0] if offsets else (0, 0)
    return description, " ".join(graph.text[max(start - _CONTEXT_CHARACTERS, 0) : end + _CONTEXT_CHARACTERS].split())


def _format_object(obj: Object) -> str:
    return f'"{obj.name}"' if obj.name else obj.id
