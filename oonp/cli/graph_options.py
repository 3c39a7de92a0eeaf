"""The arguments and options of the subcommands that read a collection of graphs."""

from pathlib import Path
from typing import Annotated

import typer

GraphPaths = Annotated[list[Path], typer.Argument(metavar="GRAPHS...", help="Files or directories of graphs.")]
MinConfidence = Annotated[
    float, typer.Option(min=0, max=1, help="Leave out the objects, values and links with a lower confidence.")
]
SkipDuplicates = Annotated[
    bool, typer.Option("--skip-duplicates", help="Leave out each document that has the text of an earlier one.")
]
TableOntology = Annotated[
    Path | None,
    typer.Option(help="The graphs' ontology or model. Each of its fields has a column, even without a value."),
]
