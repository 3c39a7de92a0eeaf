"""The OONP paper's comparison of model variants. Run it from the repository root.

python -m benchmarks.comparison train ONTOLOGY TRAIN DEV -o results.jsonl [--row NAME ...] [--seed N ...]
python -m benchmarks.comparison table results.jsonl

Several `train` processes can append to one file.
"""

import json
import random
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated, Any

import typer

from benchmarks.comparison.experiment import run_experiment
from benchmarks.comparison.variants import VARIANTS
from benchmarks.hardware import describe_hardware
from oonp.runtime import count_usable_cores, limit_torch_threads
from oonp.training.corpus import Corpus
from oonp.training.recipe import Recipe

METRICS = ("assign_acc", "type_acc", "ont_acc", "ont_acc_95", "fact_f1")

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command("train")
def train_variants(
    ontology: Path,
    train: Path,
    dev: Path,
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON Lines file to append to.")],
    rows: Annotated[list[str] | None, typer.Option("--row", help=f"{', '.join(VARIANTS)}; by default all.")] = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help="By default 0, 1 and 2.")] = None,
    encoder: Annotated[str, typer.Option(help="It stays frozen.")] = Recipe.model_fields["encoder"].default,
    epochs: int = 5,
    batch_size: int = 8,
    limit: Annotated[int | None, typer.Option(min=1, help="The most training and dev documents, sampled.")] = None,
    device: str = "cpu",
    workers: Annotated[int, typer.Option(help="The processes that prepare batches.")] = 0,
    threads: Annotated[int | None, typer.Option(help="The threads of torch; by default one a core.")] = None,
) -> None:
    """Train and evaluate each row with each seed, and append one JSON line for each."""
    if unknown_rows := set(rows or ()) - set(VARIANTS):
        raise typer.BadParameter(f"unknown rows {sorted(unknown_rows)}; expected {', '.join(VARIANTS)}")
    settings: dict[str, Any] = {"encoder": encoder, "epochs": epochs, "batch_size": batch_size}
    recipe = Recipe(ontology=ontology, train=train, dev=dev, frozen_layers=sys.maxsize, min_batches=1, **settings)
    corpus = Corpus.read(recipe)
    if limit:
        corpus.train, corpus.dev = (
            random.Random(0).sample(graphs, min(limit, len(graphs))) for graphs in (corpus.train, corpus.dev)
        )
    settings = {"ontology": corpus.ontology.name, "training_documents": len(corpus.train), **settings}
    output.parent.mkdir(parents=True, exist_ok=True)
    for seed, row in product(seeds or range(3), rows or VARIANTS):
        with limit_torch_threads(threads or count_usable_cores()):
            result = run_experiment(row, recipe.model_copy(update={"seed": seed}), corpus, device, workers)
        record = {"row": row, "seed": seed, "settings": settings, "hardware": describe_hardware(device), **result}
        with output.open("ab", buffering=0) as stream:
            stream.write(f"{json.dumps(record)}\n".encode())
        print(f"{row}, seed {seed}: trained in {result['minutes']:.1f} min", flush=True)


@app.command("table")
def print_tables(results: list[Path]) -> None:
    """Print the mean and the standard deviation over seeds. Runs with different settings get separate tables."""
    groups: dict[str, dict[tuple[str, int], Any]] = defaultdict(dict)
    for record in (json.loads(line) for path in results for line in path.read_text().splitlines()):
        title = ", ".join(f"{name} {value}" for name, value in record["settings"].items())
        groups[title][record["row"], record["seed"]] = record  # a repeated run replaces the earlier one
    for title, runs in groups.items():
        print(f"## {title}\n\n{'; '.join(sorted({record['hardware'] for record in runs.values()}))}\n")
        for slice_name in dict.fromkeys(name for record in runs.values() for name in record["metrics"]):
            print(f"### {slice_name}\n\n| row | seeds | {' | '.join(METRICS)} |\n{'|---' * (len(METRICS) + 2)}|")
            for row in VARIANTS:
                records = (record for record in runs.values() if record["row"] == row)
                if samples := [record["metrics"][slice_name] for record in records if slice_name in record["metrics"]]:
                    cells = (_format_mean([100 * sample[name] for sample in samples]) for name in METRICS)
                    print(f"| {row} | {len(samples)} | {' | '.join(cells)} |")
            print()


def _format_mean(values: list[float]) -> str:
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


if __name__ == "__main__":
    app()
