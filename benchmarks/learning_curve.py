"""Trains on nested random subsets of a corpus, and prints the time and the dev metrics of each run.

python -m benchmarks.learning_curve RECIPE [--data CORPORA] [--size 25 --size all ...]
python -m benchmarks.learning_curve --ontology FILE --train FILE --dev FILE [--size 20 ...]
"""

import random
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

import oonp
from benchmarks.hardware import describe_hardware
from oonp.io.graphs import write_graphs
from oonp.training.corpus import Corpus
from oonp.training.recipe import read_recipe
from oonp.training.run import train_model
from oonp.training.trainer import format_metrics

DEFAULT_SIZES = ("25", "50", "100", "all")


def main(
    recipe_path: Annotated[Path | None, typer.Argument(metavar="[RECIPE]")] = None,
    data: Path | None = None,
    ontology: Path | None = None,
    train: Path | None = None,
    dev: Path | None = None,
    sizes: Annotated[list[str] | None, typer.Option("--size", help="A number of documents, or all.")] = None,
    epochs: int | None = None,
    min_batches: int | None = None,
    seed: int | None = None,
    device: str = "cpu",
    workers: int | None = None,
) -> None:
    """Train as `oonp train` does on each size, without the dev set, and score the stored model on it.

    The options override the recipe, or else the default settings.
    """
    paths = {"ontology": ontology, "train": train, "dev": dev}
    recipe = read_recipe(recipe_path, data, {**paths, "epochs": epochs, "min_batches": min_batches, "seed": seed})
    corpus = Corpus.read(recipe)
    if not corpus.dev:
        raise typer.BadParameter("there are no dev documents; pass --dev")
    random.Random(recipe.seed).shuffle(corpus.train)
    subsets = [corpus.train if size == "all" else corpus.train[: int(size)] for size in sizes or DEFAULT_SIZES]
    print(describe_hardware(device), flush=True)
    for subset in subsets:
        with tempfile.TemporaryDirectory() as directory:
            labels, model = Path(directory) / "train.jsonl", Path(directory) / "model"
            write_graphs(subset, labels)
            subset_recipe = recipe.model_copy(update={"train": labels, "dev": None, "also_train": [], "leave_out": []})
            start_time = time.monotonic()
            train_model(subset_recipe, model, device=device, worker_count=workers)
            minutes = (time.monotonic() - start_time) / 60
            metrics = oonp.evaluate(corpus.dev, oonp.load(model).pipe(corpus.dev))
        print(f"{len(subset)} documents  {minutes:.1f} min  {format_metrics(metrics)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
