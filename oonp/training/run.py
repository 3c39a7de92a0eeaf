"""One training run, from a recipe to a finished model directory."""

import logging
import pickle
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from oonp.bundled import MANIFEST, find_model
from oonp.errors import OonpError
from oonp.evaluation import evaluate
from oonp.files import PARTIAL
from oonp.inference.onnx_runtime import OnnxRuntime
from oonp.inference.reader import NeuralReader
from oonp.inference.torch_runtime import find_device
from oonp.model.artifacts import ModelArtifacts, read_manifest
from oonp.model.export import export_graphs
from oonp.runtime import count_usable_cores
from oonp.training.audit import Finding, audit_labels
from oonp.training.calibration import collect_samples, cross_validate_calibration, fit_calibration
from oonp.training.corpus import Corpus
from oonp.training.distillation import label_with_teacher
from oonp.training.recipe import Recipe
from oonp.training.trainer import Trainer, format_metrics

logger = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"


def train_model(
    recipe: Recipe,
    output_directory: Path,
    *,
    device: str = "cpu",
    worker_count: int | None = None,
    overwrite: bool = False,
    report_findings: Callable[[Iterable[Finding]], object] | None = None,
) -> dict[str, float]:
    """Train a model into `output_directory`, resuming from its checkpoint if that is of the same run.

    `worker_count` processes prepare batches; by default a GPU gets one for each spare core, and a CPU none.
    `report_findings` receives the label audit. Return the stored model's dev metrics, which are empty without dev.
    """
    target = find_device(device)
    _check_not_input(recipe, output_directory)
    recipe = _inherit_decoding(recipe)
    corpus = Corpus.read(recipe)
    fingerprint = corpus.compute_fingerprint(recipe)
    checkpoint = _find_checkpoint(output_directory, fingerprint, overwrite=overwrite)
    _audit_corpus(recipe, corpus, report_findings)
    corpus.distilled = label_with_teacher(recipe, corpus, device)
    if worker_count is None:
        worker_count = 0 if device == "cpu" else count_usable_cores() - 1
    trainer = Trainer(recipe, corpus, target, worker_count)
    if checkpoint:
        trainer.load_checkpoint(checkpoint)
        logger.info("Resuming after epoch %d.", trainer.progress.epoch_count)
    else:
        trainer.save_checkpoint(output_directory / CHECKPOINT, fingerprint)
    while trainer.progress.epoch_count < trainer.epoch_count:
        trainer.run_epoch()
        trainer.save_checkpoint(output_directory / CHECKPOINT, fingerprint)
    metrics = finalize_model(trainer.to_artifacts(), recipe, corpus, output_directory)
    (output_directory / CHECKPOINT).unlink()
    summary = f": dev {format_metrics(metrics)}" if metrics else ""
    logger.info("Stored in %s after %.1f minutes%s", output_directory, trainer.progress.seconds / 60, summary)
    return metrics


def finalize_model(
    artifacts: ModelArtifacts, recipe: Recipe, corpus: Corpus, output_directory: Path
) -> dict[str, float]:
    """Export, calibrate and write `artifacts`. Return the dev metrics of the quantized model that users will run."""
    artifacts = export_graphs(artifacts)
    decoding = artifacts.manifest.decoding
    reader = NeuralReader(corpus.ontology, decoding, artifacts.tokenizer, OnnxRuntime(artifacts, count_usable_cores()))
    for pattern, graphs in corpus.left_out.items():
        summary = format_metrics(evaluate(graphs, reader.pipe(graphs)).compute_metrics())
        logger.info("Left out, %d documents matching %s: %s", len(graphs), pattern.pattern, summary)
    calibration, metrics = decoding.calibration, {}
    if corpus.dev:
        predicted = list(reader.pipe(corpus.dev))
        samples = [[*collect_samples(*pair, corpus.ontology)] for pair in zip(corpus.dev, predicted, strict=True)]
        calibration, metrics = fit_calibration(samples), evaluate(corpus.dev, predicted).compute_metrics()
        logger.info("Calibrated on dev: expected error %.3f, cross-validated.", cross_validate_calibration(samples))
    elif recipe.start_from:
        calibration = read_manifest(find_model(recipe.start_from))[0].decoding.calibration
    manifest = artifacts.manifest.model_copy(
        update={"decoding": decoding.model_copy(update={"calibration": calibration})}
    )
    replace(artifacts, manifest=manifest).write(output_directory)
    return metrics


def _inherit_decoding(recipe: Recipe) -> Recipe:
    """Take each decoding setting that `recipe` does not give from the model that it starts from."""
    if not recipe.start_from:
        return recipe
    inherited = read_manifest(find_model(recipe.start_from))[0].decoding
    settings: dict[str, Any] = {"calibration": {}, **recipe.decoding.model_dump(exclude_unset=True)}
    return recipe.model_copy(update={"decoding": inherited.model_copy(update=settings)})


def _check_not_input(recipe: Recipe, output_directory: Path) -> None:
    models = map(find_model, filter(None, (recipe.start_from, recipe.teacher)))
    inputs = [directory for directory in (*models, Path(recipe.encoder)) if directory.is_dir()]
    if output_directory.exists() and any(map(output_directory.samefile, inputs)):
        raise OonpError(f"{output_directory}: is also an input model; choose another output directory")


def _find_checkpoint(directory: Path, fingerprint: str, *, overwrite: bool) -> dict[str, Any] | None:
    """Return the checkpoint to resume from. Raises `OonpError` if starting anew would replace anything."""
    if (directory / CHECKPOINT).exists():
        try:
            checkpoint = torch.load(directory / CHECKPOINT, map_location="cpu", weights_only=True)
        except RuntimeError, EOFError, pickle.UnpicklingError:
            checkpoint = {}
        if checkpoint.get("fingerprint") == fingerprint:
            return checkpoint
        if not overwrite:
            raise OonpError(f"{directory}: holds an unfinished run with other settings or labels; pass --overwrite")
    elif (
        not overwrite and directory.is_dir() and any(not path.name.startswith(PARTIAL) for path in directory.iterdir())
    ):
        content = "a model" if (directory / MANIFEST).exists() else "files"
        raise OonpError(f"{directory}: already holds {content}; choose another directory, or pass --overwrite")
    return None


def _audit_corpus(recipe: Recipe, corpus: Corpus, report: Callable[[Iterable[Finding]], object] | None) -> None:
    train, dev = (recipe.train, corpus.train), (recipe.dev or recipe.train, corpus.dev)
    findings = list(audit_labels(corpus.ontology, train, dev, rollouts=bool(recipe.rollouts)))
    if report:
        report(findings)
    if errors := [finding for finding in findings if finding.is_error]:
        first = f"{errors[0].location}: {errors[0].detail}"
        raise OonpError(f"the labels do not fit the ontology, so nothing was trained; the first error is {first}")
