# mypy: ignore-errors
"""The baseline of `training_speed`, which runs this file with a checkout of commit 6040409 as `oonp`.

The argument is a recipe as JSON. For each input line it trains one epoch, and prints its seconds and mean loss.
"""

import random
import sys
import time

import torch
from oonp.training.learner import SHARDS, Learner
from rich.console import Console

from oonp import load_ontology, read_graphs
from oonp.runtime import torch_threads, usable_cores
from oonp.training.recipe import Recipe
from oonp.training.trainer import Trainer


def main() -> None:
    """Run the training steps of that commit's `Trainer._epoch`, without its evaluation."""
    recipe = Recipe.model_validate_json(sys.argv[1])
    ontology, graphs = load_ontology(recipe.ontology), list(read_graphs(recipe.train))
    trainer = Trainer(recipe, ontology, graphs, [], Console(stderr=True))
    learner = Learner(recipe, ontology, graphs, torch.device("cpu"))
    for epoch, _ in enumerate(sys.stdin):
        start_time, generator = time.perf_counter(), random.Random(f"{recipe.seed}/{epoch}")
        with torch_threads(max(1, usable_cores() // SHARDS)):
            batches = trainer._batches(generator)
            losses = [
                learner.step(batch, (epoch + (index + 0.5) / len(batches)) / recipe.epochs, generator)
                for index, batch in enumerate(batches)
            ]
        print(time.perf_counter() - start_time, sum(losses) / len(losses), flush=True)


if __name__ == "__main__":
    main()
