"""`oonp evaluate`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from oonp.cli.common import Overwrite, create_console, format_count, report_error
from oonp.errors import OonpError
from oonp.files import guard_output
from oonp.io.graphs import read_graphs

_MAX_LISTED_IDS = 5


def evaluate(
    gold: Annotated[Path, typer.Argument(help="The labelled graphs.")],
    predicted: Annotated[Path, typer.Argument(help="The graphs to be scored.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON, in fractions.")] = False,
    errors: Annotated[
        bool, typer.Option("--errors", help="Add the errors with their text, confusion tables and intervals.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add the calibration error, and the accuracy at several thresholds.")
    ] = False,
    plot: Annotated[Path | None, typer.Option(help="Draw precision against coverage into this PNG or SVG.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score predicted graphs against labelled ones."""
    from oonp import evaluation
    from oonp.evaluation.bootstrap import Bootstrap
    from oonp.evaluation.confidence import Confidences
    from oonp.evaluation.error_analysis import ErrorAnalysis

    if as_json and (errors or confidence):
        raise OonpError("--errors and --confidence print tables; omit --json")
    if plot:
        guard_output(plot, [gold, predicted], overwrite=overwrite)
    analysis, bootstrap, confidences = ErrorAnalysis(), Bootstrap(), Confidences()
    observers = [*([analysis.add, bootstrap.add] if errors else []), *([confidences.add] if confidence or plot else [])]
    scores = evaluation.evaluate(read_graphs(gold), read_graphs(predicted), *observers)
    for ids, consequence in (
        (scores.unpredicted_ids, "without a prediction, scored as empty"),
        (scores.unlabelled_ids, "without labels, not scored"),
    ):
        if ids:
            ellipsis = ", ..." if len(ids) > _MAX_LISTED_IDS else ""
            listed_ids = ", ".join(ids[:_MAX_LISTED_IDS]) + ellipsis
            report_error(f"{format_count(len(ids), 'document')} {consequence}: {listed_ids}")
    if plot:
        from oonp.view.plots import plot_coverage

        plot_coverage(confidences, plot)
    if as_json:
        print(json.dumps(scores.compute_metrics()))
        return
    from oonp.cli import score_tables

    tables = [
        *(score_tables.iter_error_tables(analysis) if errors else ()),
        score_tables.build_fact_table(scores),
        score_tables.build_metric_table(scores, bootstrap.compute_intervals()),
        *([score_tables.build_threshold_table(confidences)] if confidence else []),
    ]
    create_console().print(*tables, sep="\n")
