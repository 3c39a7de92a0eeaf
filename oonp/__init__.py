"""oonp turns case reports into object graphs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oonp.bundled import DEFAULT_MODEL
from oonp.errors import OonpError, require_extra
from oonp.graph import Document, Graph
from oonp.io.graphs import read_graphs
from oonp.io.json_schema import json_schema
from oonp.ontology import Ontology, load_ontology
from oonp.runtime import disable_gc

if TYPE_CHECKING:
    from pandas import DataFrame

    from oonp.inference.reader import Reader

__all__ = [
    "Document",
    "Graph",
    "OonpError",
    "evaluate",
    "from_ontology",
    "json_schema",
    "load",
    "load_ontology",
    "read_graphs",
    "recurring",
    "to_frames",
    "to_rows",
    "train",
]

# torch, spaCy and pandas take seconds to import, so the functions below bring them in when they are called.


def load(
    model: str | Path = DEFAULT_MODEL, *, device: str = "cpu", threads: int | None = None, core: str = "symbolic"
) -> Reader:
    """Return the reader of `model`, which is a bundled model's name or a model directory.

    `device` is cpu or cuda. On a CPU the encoder uses `threads` threads, by default one for each core. `core` is
    symbolic or neural.
    """
    with disable_gc():
        from oonp.inference.reader import NeuralReader

        return NeuralReader.load(model, device, threads, core)


def from_ontology(path: str | Path, *, core: str = "symbolic") -> Reader:
    """Return a reader that needs no model: it applies the words, patterns, cues and rules of the ontology `path`."""
    ontology = load_ontology(path)
    with disable_gc():
        from oonp.inference.reader import RuleReader

        return RuleReader(ontology, core)


def evaluate(
    gold: str | Path | Graph | Iterable[Graph], predicted: str | Path | Graph | Iterable[Graph]
) -> dict[str, float]:
    """Score `predicted` against `gold`, each given as graphs or as the path of a graph file.

    Returns the metrics of `oonp evaluate --json`, as fractions. Documents are paired by id: a gold document without a
    prediction is scored as an empty graph, and a prediction without a gold document is ignored. Raises `OonpError` if
    no id is in both, if an id is repeated, or if the texts of a pair differ.
    """
    from oonp import evaluation

    gold_graphs, predicted_graphs = (
        read_graphs(source) if isinstance(source, str | Path) else [source] if isinstance(source, Graph) else source
        for source in (gold, predicted)
    )
    return evaluation.evaluate(gold_graphs, predicted_graphs).compute_metrics()


def train(
    output_directory: str | Path,
    recipe: str | Path | None = None,
    *,
    device: str = "cpu",
    overwrite: bool = False,
    **settings: Any,
) -> dict[str, float]:
    """Train a model into `output_directory`, and return its dev metrics. Progress goes to the logger `oonp.training`.

    `settings` are recipe keys, with `start_from` for `from`. They override those of the TOML file `recipe`.
    """
    with require_extra("train", "training"):
        from oonp.training.recipe import read_recipe
        from oonp.training.run import train_model

    settings["from"] = settings.pop("start_from", settings.get("from"))
    resolved = read_recipe(Path(recipe) if recipe else None, None, settings)
    return train_model(resolved, Path(output_directory), device=device, overwrite=overwrite)


def to_frames(graphs: Iterable[Graph]) -> dict[str, DataFrame]:
    """Return the tables of `graphs` by name: `documents`, `links`, `mentions`, and one for each class."""
    from oonp.io.exports.table import convert_to_frame
    from oonp.io.exports.tables import GraphTables

    return {name: convert_to_frame(table) for name, table in GraphTables(graphs).to_dict().items()}


def to_rows(graphs: Iterable[Graph], subject: str) -> DataFrame:
    """Return a table of `graphs` with one row per object, if `subject` is `Class`, or per link, if `Class.link`."""
    from oonp.io.exports.table import convert_to_frame
    from oonp.io.exports.tables import build_row_tables

    return convert_to_frame(build_row_tables(graphs, [subject])[subject])


def recurring(graphs: Iterable[Graph], ontology: Ontology | None = None) -> DataFrame:
    """Return the objects of `graphs` that may recur across documents, in groups, with a score and its reasons.

    `ontology` says what identifies an object, and defaults to that of the default model.
    """
    from oonp.matching.recurrence import find_recurring_objects

    return find_recurring_objects(graphs, ontology or load_ontology(DEFAULT_MODEL))


def _render_notebook_html(graph: Graph) -> str:
    from oonp.view import render_notebook_frame

    return render_notebook_frame(graph)


# Jupyter's display hook is attached here because `oonp.graph` must not import `oonp.view`.
Graph._repr_html_ = _render_notebook_html  # type: ignore[attr-defined]
