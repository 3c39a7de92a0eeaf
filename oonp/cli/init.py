"""`oonp init`"""

from pathlib import Path
from typing import Annotated

import typer

from oonp.cli.common import Overwrite
from oonp.files import write_texts
from oonp.io.graphs import read_graphs

_STARTER_DIRECTORY = Path(__file__).parent.parent / "starter"


def init(
    directory: Annotated[Path, typer.Argument(help="The directory to write into.")], overwrite: Overwrite = False
) -> None:
    """Write a starter ontology, a recipe, labelled examples, and the training examples' texts in notes/."""
    files = {directory / path.name: path.read_text(encoding="utf-8") for path in sorted(_STARTER_DIRECTORY.iterdir())}
    examples = read_graphs(_STARTER_DIRECTORY / "train.jsonl")
    notes = {directory / "notes" / f"{graph.id}.txt": f"{graph.text}\n" for graph in examples}
    write_texts(files | notes, [], overwrite=overwrite)
    names = ", ".join(path.name for path in files)
    print(f"Wrote {names} and notes/. Next: oonp train {directory / 'recipe.toml'} -o {directory / 'model'}")
