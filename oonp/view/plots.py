"""Matplotlib figures. They require the extra `[plots]`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oonp.errors import OonpError, require_extra
from oonp.evaluation.confidence import Confidences
from oonp.files import write_atomically

_ANNOTATED_PERCENTAGES = {50, 70, 80, 90}


@contextmanager
def create_subplots(path: Path, subplot_count: int) -> Iterator[Any]:
    """Yield a row of `subplot_count` axes, then save the figure to `path` in the format that its suffix names."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise OonpError(f"{path}: unsupported image format {path.suffix!r}; use .png, .svg or .pdf")
    with require_extra("plots", "a plot"):
        from matplotlib.figure import Figure
    figure = Figure(figsize=(4.2 * subplot_count, 3.4), layout="constrained")
    yield figure.subplots(1, subplot_count)
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path)


def plot_coverage(confidences: Confidences, path: Path) -> None:
    """Save to `path` the curves of accuracy against coverage over the confidence thresholds 0 to 0.99."""
    results = [confidences.apply_threshold(percentage / 100) for percentage in range(100)]
    fact_count = max(len(confidences.facts), 1)
    curves = {
        ("facts kept, %", "their precision, %"): [
            (result.facts.predicted / fact_count, result.facts.precision) for result in results
        ],
        ("documents not sent to review, %", "their fact F1, %"): [
            (result.accepted_document_fraction, result.accepted_document_facts.f1) for result in results
        ],
    }
    with create_subplots(path, len(curves)) as subplots:
        for axes, ((x_label, y_label), curve) in zip(subplots, curves.items(), strict=True):
            points = {percentage: (100 * x, 100 * y) for percentage, (x, y) in enumerate(curve) if x}
            axes.plot(*zip(*points.values(), strict=True))
            for percentage in points.keys() & _ANNOTATED_PERCENTAGES:
                axes.plot(*points[percentage], "ko", markersize=3)
                axes.annotate(f" {percentage / 100}", points[percentage])
            axes.set(xlabel=x_label, ylabel=y_label)
            axes.grid(alpha=0.3)
