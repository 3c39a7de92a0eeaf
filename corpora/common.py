"""Helpers for the corpus converters."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import typer

from oonp import Graph
from oonp.io.graphs import iter_numbered_lines, write_graphs


def read_records(path: Path) -> Iterator[Any]:
    """Return the values of the JSON Lines file `path`, which may be compressed."""
    return (json.loads(line) for _, line in iter_numbered_lines(path))


def write_splits(output_directory: Path, **splits: Iterable[Graph]) -> None:
    """Write each of `splits` to NAME.jsonl in `output_directory`."""
    for name, graphs in splits.items():
        write_graphs(graphs, output_directory / f"{name}.jsonl")


def run_cli(**commands: Callable[..., None]) -> None:
    """Run a command line interface with `commands`, by name."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(lambda: None)  # without a callback, typer omits the name of a single command
    for name, command in commands.items():
        app.command(name)(command)
    app()
