"""Times training on a CPU: against a checkout of commit 6040409, and the encoder's share of a step.

python -m benchmarks.training_speed BASELINE_CHECKOUT ONTOLOGY LABELS.jsonl [--count DOCUMENTS]

Every model starts from the pretrained encoder. The first epochs are not timed, because an untrained span scorer
proposes an untypical number of spans. An epoch's time includes building its batches, and excludes any evaluation.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import torch
import typer
from torch import Tensor

from benchmarks.common import time_call
from benchmarks.hardware import describe_hardware
from oonp import read_graphs
from oonp.io.graphs import write_graphs
from oonp.model.batch import SubwordBatch
from oonp.model.network import OonpModel
from oonp.training.corpus import Corpus
from oonp.training.recipe import Recipe
from oonp.training.trainer import Trainer

BASELINE_SCRIPT = Path(__file__).with_name("training_baseline.py")


class EncoderTimer:
    """Sums the wall time of the forward and backward passes of the encoder of `model`, within real steps."""

    def __init__(self, model: OonpModel) -> None:
        self.seconds = self._start_time = 0.0
        self._encode_subwords = model.encode_subwords
        model.encode_subwords = self._time_encoder  # type: ignore[method-assign]
        for parameter in model.encoder.parameters():
            if parameter.requires_grad:
                parameter.register_post_accumulate_grad_hook(self._add_elapsed)

    def _time_encoder(self, batch: SubwordBatch) -> Tensor:
        self._restart()
        pooled = self._encode_subwords(batch)
        self._add_elapsed()
        # The encoder's backward pass runs last: from this gradient until that of its last parameter.
        pooled.register_hook(self._restart)
        return pooled

    def _restart(self, _: Tensor | None = None) -> None:
        self._start_time = time.perf_counter()

    def _add_elapsed(self, _: Tensor | None = None) -> None:
        self.seconds += time.perf_counter() - self._start_time
        self._restart()


def create_trainer(settings: dict[str, Any], worker_count: int = 0) -> Trainer:
    """Return a CPU trainer for the recipe `settings`."""
    recipe = Recipe.model_validate(settings)
    return Trainer(recipe, Corpus.read(recipe), torch.device("cpu"), worker_count)


def compare_with_baseline(baseline: Path, settings: dict[str, Any], count: int, warmup: int, worker_count: int) -> None:
    """Print both rates on `count` documents with a frozen one-layer encoder. The two trainers alternate epochs."""
    settings = settings | {"keep_layers": [0], "frozen_layers": 1}
    trainer, ratios = create_trainer(settings, worker_count), []
    command = [sys.executable, "-P", str(BASELINE_SCRIPT), json.dumps(settings)]
    environment = os.environ | {"PYTHONPATH": str(baseline.resolve()), "PYTHONDONTWRITEBYTECODE": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as child:
        assert child.stdin and child.stdout
        for epoch in range(trainer.epoch_count):
            print(file=child.stdin, flush=True)
            if not (reply := child.stdout.readline()):
                raise subprocess.CalledProcessError(child.wait(), command)
            baseline_seconds, baseline_loss = map(float, reply.split())
            start_time = time.perf_counter()
            loss = trainer.train_epoch()
            seconds = time.perf_counter() - start_time
            if epoch >= warmup:
                ratios.append(baseline_seconds / seconds)
                baseline_summary = f"baseline {count / baseline_seconds:.1f} (loss {baseline_loss:.1f})"
                print(f"epoch {epoch + 1}: {count / seconds:.1f} documents/s (loss {loss:.1f}), {baseline_summary}")
    print(f"frozen one-layer encoder: {median(ratios):.2f} times the baseline's rate", flush=True)


def measure_encoder_share(settings: dict[str, Any], count: int, warmup: int) -> None:
    """Print the share of an epoch that the whole encoder takes. The optimizer's update is not counted as its."""
    trainer = create_trainer(settings)
    for _ in range(warmup):
        trainer.train_epoch()
    timer, epoch_count = EncoderTimer(trainer.model), trainer.epoch_count - warmup
    seconds = sum(time_call(trainer.train_epoch) for _ in range(epoch_count))
    share = f"{timer.seconds / seconds:.1%} of a step in its forward and backward passes"
    print(f"whole encoder: {count * epoch_count / seconds:.1f} documents/s, {share}")


def main(
    baseline: Path,
    ontology: Path,
    labels: Path,
    count: Annotated[int, typer.Option(min=1, help="The documents, sampled from the labels.")] = 256,
    batch_size: int = 8,
    warmup: Annotated[int, typer.Option(min=1, help="The epochs that are not timed.")] = 3,
    rounds: Annotated[int, typer.Option(min=1, help="The epochs that are timed.")] = 3,
    workers: Annotated[int, typer.Option(help="The processes that prepare batches in the comparison.")] = 0,
    encoder_share: Annotated[bool, typer.Option(help="Also train the whole encoder.")] = True,
) -> None:
    """Train on `labels` under `ontology`, here and in the `baseline` checkout, with the same settings and cores."""
    graphs = list(read_graphs(labels))
    graphs = random.Random(0).sample(graphs, count := min(count, len(graphs)))
    print(f"{describe_hardware()}; {count} documents in batches of {batch_size}", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        write_graphs(graphs, sample_path := Path(directory) / "sample.jsonl")
        paths = {"ontology": str(ontology), "train": str(sample_path), "dev": str(sample_path)}
        settings = {**paths, "epochs": warmup + rounds, "batch_size": batch_size, "min_batches": 1}
        compare_with_baseline(baseline, settings, count, warmup, workers)
        if encoder_share:
            measure_encoder_share(settings, count, warmup)


if __name__ == "__main__":
    typer.run(main)
