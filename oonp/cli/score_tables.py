"""The tables of `oonp evaluate`."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rich import box
from rich.table import Column, Table

from oonp.cli.common import escape_control_characters, format_count
from oonp.evaluation import Scores
from oonp.evaluation.confidence import Confidences, compute_calibration_error
from oonp.evaluation.error_analysis import ErrorAnalysis

_SECTIONS = {"class": ("object",), "property": ("category", "value"), "link": ("link",)}
_THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def build_fact_table(scores: Scores) -> Table:
    """Return a table with a row for each class, property and link type."""
    table = _create_table("", "name", numeric_headers=("gold", "predicted", "precision", "recall", "F1"))
    for section, kinds in _SECTIONS.items():
        rows = sorted(((name, counts) for (kind, name), counts in scores.facts.items() if kind in kinds), key=str)
        for index, (name, counts) in enumerate(rows):
            percentages = map(_format_percentage, (counts.precision, counts.recall, counts.f1))
            _add_row(table, "" if index else section, name, str(counts.gold), str(counts.predicted), *percentages)
        table.add_section()
    return table


def build_metric_table(scores: Scores, intervals: Mapping[str, tuple[float, float]]) -> Table:
    """Return a table of the metrics, with their `intervals` unless that is empty."""
    numeric_headers = ("%", "95% interval") if intervals else ("%",)
    table = _create_table(format_count(scores.document_count, "document"), numeric_headers=numeric_headers)
    for name, value in scores.compute_metrics().items():
        interval = ["-".join(map(_format_percentage, intervals[name]))] if intervals else []
        _add_row(table, name, _format_percentage(value), *interval)
    return table


def iter_error_tables(analysis: ErrorAnalysis) -> Iterator[Table]:
    """Yield a table of examples for each kind of error, the most frequent first, and then the confusion tables."""
    for (error_type, name), count in analysis.counts.most_common():
        table = _create_table("document", "gold", "predicted", "text", title=f"{count:,} {error_type}: {name}")
        for example in analysis.examples[error_type, name]:
            _add_row(table, *(cell or "" for cell in example))
        yield table
    for name, pair_counts in sorted(analysis.confusions.items()):
        if any(gold != predicted for gold, predicted in pair_counts):
            yield _build_confusion_table(name, pair_counts)


def build_threshold_table(confidences: Confidences) -> Table:
    """Return a table with a row for each of several confidence thresholds."""
    table = _create_table(
        numeric_headers=("confidence", "precision", "recall", "documents with no fact below", "their fact F1"),
        title=f"expected calibration error {compute_calibration_error(confidences.facts):.3f}",
    )
    for threshold, facts, document_fraction, document_facts in map(confidences.apply_threshold, _THRESHOLDS):
        fractions = facts.precision, facts.recall, document_fraction, document_facts.f1
        _add_row(table, f"{threshold:.2f}", *map(_format_percentage, fractions))
    return table


def _build_confusion_table(name: str, pair_counts: Counter[tuple[str, str]]) -> Table:
    """Return a row for each gold label. A square matrix would be mostly empty, and too wide for forty classes."""
    table = _create_table("gold", "correct", "predicted as", title=f"confusions: {name}")
    for label in sorted({gold for gold, _ in pair_counts}):
        errors = (
            f"{predicted} {count}"
            for (gold, predicted), count in pair_counts.most_common()
            if gold == label != predicted
        )
        _add_row(table, label, str(pair_counts[label, label]), ", ".join(errors))
    return table


def _create_table(*text_headers: str, numeric_headers: tuple[str, ...] = (), title: str = "") -> Table:
    columns = [Column(header, overflow="fold") for header in text_headers]
    columns += [Column(header, justify="right") for header in numeric_headers]
    return Table(*columns, box=box.SIMPLE_HEAD, title=escape_control_characters(title), title_justify="left")


def _add_row(table: Table, *cells: str) -> None:
    table.add_row(*map(escape_control_characters, cells))


def _format_percentage(fraction: float) -> str:
    return f"{100 * fraction:.1f}"
