"""`oonp train`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from oonp.cli.check import print_findings
from oonp.cli.common import Device, Overwrite, escape_control_characters
from oonp.errors import require_extra


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        typer.echo(escape_control_characters(record.getMessage()), err=True)


_HANDLER = _StderrHandler()


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model directory to write.")],
    recipe_file: Annotated[
        Path | None, typer.Argument(metavar="RECIPE", help="A TOML recipe. Options override its settings.")
    ] = None,
    data: Annotated[Path | None, typer.Option(help="The directory from which the recipe's data paths start.")] = None,
    ontology: Annotated[
        str | None, typer.Option(help="An ontology file or a model; by default that of --from.")
    ] = None,
    train_file: Annotated[Path | None, typer.Option("--train", help="Labelled graphs to learn from.")] = None,
    dev: Annotated[Path | None, typer.Option(help="Labelled graphs for choosing the epoch and calibrating.")] = None,
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face encoder's name or directory.")] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", help="A model to start from, keeping what the ontologies share.")
    ] = None,
    teacher: Annotated[str | None, typer.Option(help="A model that labels the --unlabelled documents.")] = None,
    unlabelled: Annotated[list[Path] | None, typer.Option(help="Documents for --teacher, or --from, to label.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the training labels.")] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of every random choice.")] = None,
    workers: Annotated[int | None, typer.Option(min=0, help="Processes that prepare batches.")] = None,
    overwrite: Overwrite = False,
    device: Device = "cpu",
) -> None:
    """Train a model. Run the same command again to resume after an interruption."""
    from oonp.training.recipe import read_recipe

    options: dict[str, object] = {"ontology": ontology, "train": train_file, "dev": dev, "encoder": encoder}
    options |= {"from": start_from, "teacher": teacher, "unlabelled": unlabelled or None}
    options |= {"epochs": epochs, "seed": seed}
    recipe = read_recipe(recipe_file, data, options)
    with require_extra("train", "training"):
        from oonp.training.run import train_model

    logger = logging.getLogger("oonp.training")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)
    train_model(
        recipe, output, device=device, worker_count=workers, overwrite=overwrite, report_findings=print_findings
    )
