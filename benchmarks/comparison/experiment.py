"""Trains one variant over a frozen, pretrained encoder, and evaluates it on slices of the dev set."""

import time
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import torch

from benchmarks.comparison.variants import VARIANTS
from oonp import Graph
from oonp.evaluation import evaluate
from oonp.inference.torch_runtime import find_device
from oonp.model.inputs import MASK_VALUE
from oonp.text.document import TokenizedDocument
from oonp.training import initialization
from oonp.training.corpus import Corpus
from oonp.training.recipe import Recipe
from oonp.training.trainer import Trainer
from oonp.transitions.oracle import Oracle


def run_experiment(row: str, recipe: Recipe, corpus: Corpus, device: str, worker_count: int) -> dict[str, Any]:
    """Train the variant `row`, and return its minutes, epoch losses and dev metrics by slice and span source.

    The weights are those of the last epoch, so the dev set selects nothing.
    """
    with patch.object(initialization, "OonpModel", VARIANTS[row]):
        trainer = Trainer(recipe, corpus, find_device(device), worker_count)
    start_time = time.monotonic()
    losses = [trainer.train_epoch() for _ in range(trainer.epoch_count)]
    minutes = (time.monotonic() - start_time) / 60
    predictions = {
        "raw text": list(trainer.reader.pipe(corpus.dev)),
        "gold spans": _parse_with_gold_spans(trainer, corpus),
    }
    metrics = {
        f"{name} ({len(indices)}), from {source}": evaluate(
            (corpus.dev[index] for index in indices), (graphs[index] for index in indices)
        ).compute_metrics()
        for source, graphs in predictions.items()
        for name, indices in _select_slices(corpus).items()
        if indices
    }
    return {"minutes": minutes, "losses": losses, "metrics": metrics}


def _parse_with_gold_spans(trainer: Trainer, corpus: Corpus) -> list[Graph]:
    """Parse the dev set with the labelled spans instead of the span scorer's proposals, as in the paper."""
    preprocess = trainer.reader.preprocessor

    def supply_gold_spans(gold: Graph) -> TokenizedDocument:
        document = preprocess(gold)
        return replace(document, supplied_spans=Oracle(gold, document, corpus.ontology).gold_spans)

    with (
        patch.object(trainer.reader, "preprocessor", supply_gold_spans),
        trainer.model.span_scorer.register_forward_hook(lambda _, __, logits: torch.full_like(logits, MASK_VALUE)),
    ):
        return list(trainer.reader.pipe(corpus.dev))


def _select_slices(corpus: Corpus) -> dict[str, list[int]]:
    """Return the indices in `corpus.dev` of each slice's documents."""
    indices, implicit = list(range(len(corpus.dev))), corpus.ontology.implicit
    by_length = sorted(indices, key=lambda index: -len(corpus.dev[index].text))
    return {
        "all documents": indices,
        "longest quarter": by_length[: len(indices) // 4],
        "several implicit objects": [
            index for index in indices if sum(obj.cls in implicit for obj in corpus.dev[index].objects) > 1
        ],
    }
