"""The training loop: epochs, dev metrics, the best weights, and a checkpoint to resume from."""

import io
import logging
import random
import sys
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import track
from tokenizers import Tokenizer
from torch import Tensor

from oonp.evaluation import evaluate
from oonp.files import write_atomically
from oonp.inference.reader import NeuralReader
from oonp.inference.torch_runtime import TorchRuntime
from oonp.model.artifacts import ModelArtifacts
from oonp.model.batch import Batch
from oonp.model.manifest import Manifest
from oonp.model.network import Encoding
from oonp.model.quantization import quantize_weights
from oonp.training.augmentation import Augmenter
from oonp.training.corpus import Corpus
from oonp.training.initialization import InitialModel, initialize_model
from oonp.training.loader import BatchBuilder, BatchLoader
from oonp.training.losses import ReinforceLoss, SupervisedLoss
from oonp.training.optimization import ScheduledOptimizer
from oonp.training.recipe import MAX_DEFAULT_EPOCHS, Recipe
from oonp.training.sampling import EpochSampler

logger = logging.getLogger(__name__)

_MAX_GRADIENT_NORM_PER_DOCUMENT = 20.0
# By default, training sees about this many documents, in at least this many epochs.
_DEFAULT_DOCUMENT_PASSES, _MIN_EPOCHS = 40_000, 3
# Correcting a trained model needs few updates, and further ones only move it away from what it knew.
_MAX_CORRECTION_EPOCHS = 4
# On fewer dev documents the best epoch is mostly noise, and the last one is kept.
_MIN_SELECTION_DOCUMENTS = 50
_LOGGED_METRICS = ("fact_f1", "mention_f1", "link_f1", "assign_acc", "type_acc", "ont_acc")


@dataclass
class Progress:
    epoch_count: int = 0
    best_score: float = -1.0
    seconds: float = 0.0


class Trainer:
    def __init__(self, recipe: Recipe, corpus: Corpus, device: torch.device, worker_count: int = 0) -> None:
        torch.manual_seed(recipe.seed)
        self._recipe = recipe
        self._corpus = corpus
        initial = initialize_model(recipe, corpus.ontology, [*corpus.train, *corpus.distilled])
        self.model, self._tokenizer = initial.model.to(device).eval(), initial.tokenizer
        self.reader = NeuralReader(corpus.ontology, recipe.decoding, self._tokenizer, TorchRuntime(self.model))
        self._sampler = EpochSampler(recipe, corpus.train, corpus.distilled)
        augmenter = Augmenter(corpus.train, corpus.ontology, recipe.augmentation)
        builder = BatchBuilder(recipe, self.reader, augmenter, _find_mask_id(self._tokenizer), device.type)
        self._loader = BatchLoader(builder, self.model, recipe, worker_count)
        self._losses = [SupervisedLoss(), ReinforceLoss()] if recipe.rollouts else [SupervisedLoss()]
        batch_count = len(self._sampler.sample_batches(self._create_generator(0)))
        default_epochs = round(_DEFAULT_DOCUMENT_PASSES / (batch_count * recipe.batch_size))
        is_correction = bool(corpus.distilled) and not recipe.teacher
        max_epochs = _MAX_CORRECTION_EPOCHS if is_correction else MAX_DEFAULT_EPOCHS
        self.epoch_count = recipe.epochs or min(max(default_epochs, _MIN_EPOCHS), max_epochs)
        self._optimizer = _create_optimizer(recipe, initial, self.epoch_count * batch_count)
        self.progress = Progress()
        self._controller_states: Tensor | None = None
        self._best_weights: dict[str, Tensor] = {}

    def training_step(self, batch: Batch, encoding: Encoding | None = None) -> Tensor:
        """Update the model on `batch`, and return the detached loss. It does not synchronize with the host."""
        output = self.model(batch, encoding, self._controller_states)
        if not self._recipe.rollouts:  # their actions were sampled from the initial state
            self._controller_states = output.final_states
        loss = torch.stack([compute_loss(output, batch) for compute_loss in self._losses]).sum()
        loss = loss / (self._recipe.rollouts or 1)
        self._optimizer.minimize(loss)
        return loss.detach()

    def train_epoch(self) -> float:
        """Train for one epoch, and return the mean loss of a document."""
        # Each epoch has its own seeds, so that a resumed run ends with the weights of an uninterrupted one.
        generator = self._create_generator(self.progress.epoch_count)
        batches = self._sampler.sample_batches(generator)
        torch.manual_seed(generator.getrandbits(63))
        self._controller_states = None
        self.model.train()
        loaded = track(
            self._loader.load(batches, generator),
            f"epoch {self.progress.epoch_count + 1}/{self.epoch_count}",
            total=len(batches),
            console=Console(stderr=True),
            transient=True,
            disable=not (sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)),
        )
        losses = [self.training_step(batch, encoding) for batch, encoding in loaded]
        self.model.eval()
        self.progress.epoch_count += 1
        return torch.stack(losses).sum().item() / sum(map(len, batches))

    def run_epoch(self) -> None:
        """Train for one epoch, evaluate on dev, and keep the weights if they are the best so far."""
        start_time, dev, progress = time.monotonic(), self._corpus.dev, self.progress
        loss = self.train_epoch()
        metrics = evaluate(dev, self.reader.pipe(dev)).compute_metrics() if dev else {}
        if len(dev) < _MIN_SELECTION_DOCUMENTS or metrics["fact_f1"] >= progress.best_score:
            progress.best_score = metrics.get("fact_f1", 0.0)
            self._best_weights = {name: weight.to("cpu", copy=True) for name, weight in self.model.state_dict().items()}
        progress.seconds += time.monotonic() - start_time
        epoch, minutes = f"{progress.epoch_count}/{self.epoch_count}", progress.seconds / 60
        summary = f"  dev {format_metrics(metrics)}" if metrics else ""
        logger.info("epoch %s  %.1f min  loss %.2f%s", epoch, minutes, loss, summary)

    def to_artifacts(self) -> ModelArtifacts:
        """Return the model with the best weights so far, without graphs or calibration."""
        weights = {name: weight.contiguous().numpy() for name, weight in self._best_weights.items()}
        manifest = Manifest(model=self.model.config, decoding=self._recipe.decoding)
        return ModelArtifacts(manifest, self._corpus.ontology, self._tokenizer, quantize_weights(weights), {}, weights)

    def save_checkpoint(self, path: Path, fingerprint: str) -> None:
        """Write the whole training state. `fingerprint` identifies the run that may resume from it."""
        checkpoint = {
            "fingerprint": fingerprint,
            "progress": asdict(self.progress),
            "model": self.model.state_dict(),
            "best_weights": self._best_weights,
            "optimizer": self._optimizer.state_dict(),
        }
        # Writing to a file itself, torch reports a full disk as an obscure RuntimeError.
        torch.save(checkpoint, buffer := io.BytesIO())
        with write_atomically(path) as partial_path:
            partial_path.write_bytes(buffer.getvalue())

    def load_checkpoint(self, checkpoint: Mapping[str, Any]) -> None:
        """Restore what `save_checkpoint` wrote."""
        self.progress = Progress(**checkpoint["progress"])
        self.model.load_state_dict(checkpoint["model"])
        self._best_weights = checkpoint["best_weights"]
        self._optimizer.load_state_dict(checkpoint["optimizer"])

    def _create_generator(self, epoch: int) -> random.Random:
        return random.Random(f"{self._recipe.seed}/{epoch}")


def format_metrics(metrics: Mapping[str, float]) -> str:
    """Return the main `metrics` as one line of percentages."""
    return "  ".join(f"{name} {100 * metrics[name]:.1f}" for name in _LOGGED_METRICS)


def _create_optimizer(recipe: Recipe, initial: InitialModel, step_count: int) -> ScheduledOptimizer:
    encoder = set(initial.model.encoder.transformer.parameters())
    rates = (
        recipe.encoder_learning_rate,
        recipe.kept_learning_rate or recipe.encoder_learning_rate,
        recipe.learning_rate,
    )
    groups: list[dict[str, Any]] = [{"params": [], "lr": rate} for rate in rates]
    for parameter in initial.model.parameters():
        if parameter.requires_grad and parameter.numel():
            groups[0 if parameter in encoder else 1 if parameter in initial.inherited else 2]["params"].append(
                parameter
            )
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    return ScheduledOptimizer(optimizer, step_count, _MAX_GRADIENT_NORM_PER_DOCUMENT * recipe.batch_size)


def _find_mask_id(tokenizer: Tokenizer) -> int:
    ids = (tokenizer.token_to_id(token) for token in ("[MASK]", "<mask>", "[UNK]", "<unk>"))
    return next((subword_id for subword_id in ids if subword_id is not None), 0)
