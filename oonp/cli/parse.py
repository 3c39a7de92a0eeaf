"""`oonp parse`"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from oonp.bundled import DEFAULT_MODEL
from oonp.cli.common import Device, Overwrite, create_console, format_count, report_error
from oonp.cli.reader_options import (
    DateOrderOption,
    MinConfidenceOption,
    ModelOption,
    OntologyOption,
    TraceOption,
    WorkersOption,
)
from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.io.graphs import list_shards

if TYPE_CHECKING:
    from oonp.io.inputs import Inputs
    from oonp.jobs.job import Job

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[^/\\]+:\d+")


def add_default_ray_address(arguments: list[str]) -> list[str]:
    """Return `arguments` with a bare `--ray` replaced by `--ray=local`, because Typer has no optional option values."""
    return [
        "--ray=local" if argument == "--ray" and not _RAY_ADDRESS.fullmatch(next_argument) else argument
        for argument, next_argument in pairwise([*arguments, ""])
    ]


def parse(
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Files, directories or globs. With none, or -, standard input.")
    ] = None,
    output_path: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON Lines file. Without it, standard output.")
    ] = None,
    model: ModelOption = None,
    ontology: OntologyOption = None,
    trace: TraceOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON even to a terminal.")] = False,
    text_column: Annotated[str | None, typer.Option(help="The column or key that holds the narrative.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column or key that holds the id.")] = None,
    date_column: Annotated[
        str | None, typer.Option(help="The column or key that holds the report's date, to resolve relative dates.")
    ] = None,
    date_order: DateOrderOption = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of text files, if detection fails.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Add new and changed documents to the output.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Finish an interrupted job in the output.")] = False,
    overwrite: Overwrite = False,
    min_confidence: MinConfidenceOption = 0.0,
    workers: WorkersOption = None,
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Run on this Ray cluster, or on a local one. -o names a directory."),
    ] = None,
    core: Annotated[Literal["symbolic", "neural"], typer.Option(help="What runs the action program.")] = "symbolic",
    device: Device = "cpu",
) -> None:
    """Parse documents into graphs."""
    from oonp.io.inputs import Inputs, ReadOptions
    from oonp.jobs.cluster import parse_on_ray
    from oonp.jobs.job import Job
    from oonp.jobs.output import Output
    from oonp.jobs.pool import parse_locally
    from oonp.jobs.task import Task
    from oonp.jobs.update import UpdateWriter
    from oonp.jobs.writers import FileWriter, StreamWriter, Writer

    start_time = time.monotonic()
    task = Task(
        model or (None if ontology else DEFAULT_MODEL), ontology, device, core, trace, min_confidence, date_order
    )
    if not inputs and sys.stdin.isatty():
        raise OonpError("nothing to parse; name files or directories, or pipe text in")
    if update and (output_path is None or overwrite):
        raise OonpError("--update needs -o, and cannot be combined with --overwrite")
    output = None
    if output_path:
        output = Output(output_path, is_sharded=bool(ray or (update and list_shards(output_path))))
    read_options = ReadOptions(text_column, id_column, encoding, date_column, date_order)
    sources = Inputs(inputs or ["-"], read_options, output.list_excluded_inputs(is_update=update) if output else ())
    if resume and (output is None or sources.reads_standard_input):
        raise OonpError("--resume needs -o, and inputs that are files")

    job = Job(task, sources, report_error)
    runner = partial(parse_on_ray, ray, task, workers) if ray else partial(parse_locally, task, workers)
    input_paths = [*sources.paths, Path(ontology)] if ontology else sources.paths
    with output.acquire_lock() if output else nullcontext():
        writer: Writer
        if output is None:
            writer = StreamWriter(_create_printer(as_tree=sys.stdout.isatty() and not (as_json or trace)))
        elif update:
            writer = UpdateWriter(output, job.parser_record, input_paths)
        else:
            writer = FileWriter(output, job.compute_fingerprint(), input_paths, overwrite=overwrite, resume=resume)
        with closing(writer), closing(job.iter_lines(runner, writer)) as lines:
            for line in _show_progress(lines, job, sources) if output or not sys.stdout.isatty() else lines:
                writer.write_line(line)
            writer.finish_job(job.failures)

    notes = _list_notes(job, sources, writer.duplicates.duplicate_count)
    if notes or output:
        elapsed_seconds = time.monotonic() - start_time
        report_error("; ".join([f"{format_count(job.parsed_count, 'graph')} in {elapsed_seconds:.1f} s", *notes]))
    if job.parsed_count or job.stored_count:
        raise typer.Exit(1 if job.failures else 0)
    if job.failures:
        raise typer.Exit(2)
    raise OonpError("found no documents; check the inputs")


def _show_progress(lines: Iterator[bytes], job: Job, sources: Inputs) -> Iterator[bytes]:
    if not sys.stderr.isatty():
        return lines
    from oonp.cli.progress import track_progress

    return track_progress(lines, job, sources)


def _create_printer(*, as_tree: bool) -> Callable[[bytes], object]:
    if not as_tree:
        return sys.stdout.buffer.write
    from oonp.cli.tree import render_tree

    console = create_console()
    return lambda line: console.print(render_tree(Graph.model_validate_json(line)))


def _list_notes(job: Job, sources: Inputs, duplicate_text_count: int) -> list[str]:
    skipped_count, suffixes = sources.skipped_files.total(), ", ".join(sorted(sources.skipped_files))
    notes = [
        (job.stored_count, f"{job.stored_count:,} already in the output"),
        (len(job.failures), f"{len(job.failures):,} failed"),
        (skipped_count, f"{format_count(skipped_count, 'file')} of unknown type not read ({suffixes})"),
        (sources.empty_count, f"{sources.empty_count:,} without text"),
        (sources.duplicate_count, f"{format_count(sources.duplicate_count, 'exact duplicate')} skipped"),
        (sources.renamed_count, f"{format_count(sources.renamed_count, 'repeated id')} given a suffix (#2, #3, ...)"),
        (duplicate_text_count, f"{format_count(duplicate_text_count, 'repeated text')} marked with duplicate_of"),
    ]
    return [note for count, note in notes if count]
