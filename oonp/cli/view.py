"""`oonp view`"""

from pathlib import Path
from typing import Annotated

import typer

from oonp.cli.common import Overwrite, format_count, report_error
from oonp.cli.graph_options import GraphPaths, MinConfidence
from oonp.files import guard_output, write_texts
from oonp.io.graph_collection import read_graph_collection
from oonp.io.graphs import read_graphs, require_unique_ids


def view(
    paths: GraphPaths,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
    gold: Annotated[Path | None, typer.Option(help="Labels against which to mark missed and spurious facts.")] = None,
    min_confidence: MinConfidence = 0.0,
    overwrite: Overwrite = False,
) -> None:
    """Write one HTML file that displays graphs beside their texts."""
    from oonp.view import render_viewer

    input_paths = [*paths, *([gold] if gold else [])]
    guard_output(output, input_paths, overwrite=overwrite)
    graphs = list(read_graph_collection(paths, min_confidence))
    gold_graphs = {graph.id: graph for graph in require_unique_ids(read_graphs(gold), str(gold))} if gold else None
    page = render_viewer(graphs, gold_graphs, title=", ".join(path.resolve().name for path in paths))
    write_texts({output: page}, input_paths, overwrite=overwrite)
    report_error(f"{format_count(len(graphs), 'graph')} shown in {output}")
