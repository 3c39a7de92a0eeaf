"""`oonp reproduce`"""

import json
import time
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from oonp.cli.common import Overwrite, create_console, report_error
from oonp.errors import require_extra
from oonp.files import guard_output, write_texts


def reproduce(
    name: Annotated[Literal["ntm", "npi", "cnpi", "asn"], typer.Argument(help="The paper.")],
    data: Annotated[Path | None, typer.Option(help="For asn: the directory of the corpora.")] = None,
    corpus: Annotated[list[str] | None, typer.Option(help="For asn: only this corpus. May be repeated.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The results file.", show_default="runs/reproduce/NAME.json")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of every random choice.")] = 0,
    quick: Annotated[bool, typer.Option("--quick", help="Run small problems without baselines, in seconds.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Train a component of the reader from scratch on the tasks of its paper."""
    output = output or Path("runs", "reproduce", f"{name}.json")
    plot_path = output.with_name(f"{output.stem}-heads.png")
    for path in (output, plot_path) if name == "ntm" else (output,):
        guard_output(path, [], overwrite=overwrite)
    from rich import box
    from rich.table import Column, Table

    from oonp.reproduce.metrics import ExperimentConfig
    from oonp.runtime import limit_torch_threads

    with require_extra("reproduce", f"reproducing {name}"):
        run_experiment = import_module(f"oonp.reproduce.{name}").run_experiment
    table = Table("", Column("measured", justify="right"), "published", box=box.SIMPLE_HEAD)
    headline_metrics: dict[str, float] = {}
    start_time = time.monotonic()
    with limit_torch_threads(1):  # the tensors are too small to benefit from more threads
        for metric in run_experiment(ExperimentConfig(seed, quick, data, corpus or [], plot_path)):
            formatted = (
                f"{100 * metric.value:.1f}%" if isinstance(metric.value, float) else str(metric.value or "never")
            )
            report_error(f"{(time.monotonic() - start_time) / 60:.1f} min: {metric.name}: {formatted}")
            table.add_row(metric.name, formatted, metric.published)
            headline_metrics |= {metric.key: metric.value} if metric.key else {}
    create_console().print(table)
    write_texts({output: f"{json.dumps(headline_metrics, indent=2)}\n"}, [], overwrite=overwrite)
