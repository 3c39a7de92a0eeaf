"""Measures how time and peak memory grow with the length of a document and with the number of documents.

python -m benchmarks.scale LABELLED_REPORTS.jsonl [--model NAME] [--length CHARACTERS ...] [--no-archives]
"""

import tempfile
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer

import oonp
from benchmarks.common import CommandUsage, run_command, run_parse
from benchmarks.hardware import describe_hardware
from oonp.bundled import DEFAULT_MODEL
from oonp.graph.model import MAX_CHARACTERS
from oonp.io.graphs import write_graphs

DEFAULT_LENGTHS = (500, 5_000, 50_000, 500_000, MAX_CHARACTERS)
DEFAULT_COUNTS = (10_000, 100_000)


def measure_document(texts: list[str], length: int, model: str, output: Path) -> CommandUsage:
    """Parse one document of `length` characters, made by repeating `texts`."""
    joined = "\n".join(texts)
    return run_parse([(joined * (length // len(joined) + 1))[:length]], output, model, sample_memory=True)


def measure_archive(texts: list[str], count: int, model: str, output: Path) -> CommandUsage:
    """Parse `count` documents. Each has a new word, like a case number, so that a cache of words would grow."""
    numbered = (f"Case Q{index}x. {text}" for index, text in enumerate(islice(cycle(texts), count)))
    return run_parse(numbered, output, model, sample_memory=True)


def measure_evaluation(graphs: list[oonp.Graph], count: int, model: str, directory: Path) -> CommandUsage:
    """Evaluate `count` predictions of `model` against copies of the gold `graphs`."""
    files = {directory / "gold.jsonl": graphs, directory / "predicted.jsonl": oonp.load(model).pipe(graphs)}
    for path, originals in files.items():
        copies = enumerate(islice(cycle(originals), count))
        write_graphs((graph.model_copy(update={"id": str(index)}) for index, graph in copies), path)
    return run_command("evaluate", *files, sample_memory=True)


def print_usage(title: str, usage: CommandUsage) -> None:
    """Print one measurement."""
    worker = f", {usage.worker_megabytes:.0f} MB a worker" if usage.worker_megabytes else ""
    print(f"{title}: {usage.seconds:.1f} s, {usage.main_megabytes:.0f} MB{worker}", flush=True)


def main(
    reports: Path,
    model: str = DEFAULT_MODEL,
    lengths: Annotated[list[int] | None, typer.Option("--length", help="By default 500 to the limit.")] = None,
    counts: Annotated[list[int] | None, typer.Option("--count", help="The documents in an archive.")] = None,
    archives: Annotated[bool, typer.Option(help="Parse and evaluate archives, the slowest part.")] = True,
    archive_characters: Annotated[int | None, typer.Option(help="Truncate the archives' reports to this.")] = None,
) -> None:
    """Print the wall time and the peak resident size of whole commands, on texts from the labelled `reports`."""
    print(describe_hardware(), flush=True)
    graphs = list(oonp.read_graphs(reports))
    texts, archive_texts = [graph.text for graph in graphs], [graph.text[:archive_characters] for graph in graphs]
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "graphs.jsonl"
        for length in lengths or DEFAULT_LENGTHS:
            print_usage(f"parse, one document of {length:,} characters", measure_document(texts, length, model, output))
        for count in (counts or DEFAULT_COUNTS) if archives else ():
            print_usage(f"parse, {count:,} documents", measure_archive(archive_texts, count, model, output))
            print_usage(f"evaluate, {count:,} documents", measure_evaluation(graphs, count, model, output.parent))


if __name__ == "__main__":
    typer.run(main)
