"""`oonp migrate`"""

from pathlib import Path
from typing import Annotated

import typer

from oonp.errors import OonpError, require_extra


def migrate(
    model: Annotated[Path, typer.Argument(help="A model directory of an earlier format.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model directory.")],
) -> None:
    """Convert a model to the current format, which parses faster and without torch."""
    from oonp.model.artifacts import ModelArtifacts

    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise OonpError(f"{output}: already exists; choose a new directory")
    artifacts = ModelArtifacts.read(model, with_float_weights=True)
    with require_extra("train", "migrating a model"):
        from oonp.model.export import export_graphs

    export_graphs(artifacts).write(output)
