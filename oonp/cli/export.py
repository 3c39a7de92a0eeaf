"""`oonp export`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

import oonp
from oonp.cli.common import Overwrite, format_count, report_error
from oonp.cli.graph_options import GraphPaths, MinConfidence, SkipDuplicates, TableOntology
from oonp.io.graph_collection import read_graph_collection
from oonp.ontology import load_ontology

ExportFormat = Literal["csv", "xlsx", "parquet", "duckdb", "graphml", "node-link", "neo4j", "jsonld"]


def export(
    graph_paths: GraphPaths,
    output_directory: Annotated[Path, typer.Option("--output", "-o", help="The directory to write into.")],
    format_name: Annotated[ExportFormat, typer.Option("--to", help="The format.")] = "csv",
    rows: Annotated[
        list[str] | None,
        typer.Option(help="A table with a row for each CLASS, or for each target of CLASS.LINK. Can be repeated."),
    ] = None,
    recurring: Annotated[
        bool, typer.Option("--recurring", help="A table of the objects that may be the same across documents.")
    ] = False,
    ontology: TableOntology = None,
    min_confidence: MinConfidence = 0.0,
    skip_duplicates: SkipDuplicates = False,
    overwrite: Overwrite = False,
) -> None:
    """Write graphs as tables, a database or a network."""
    from oonp.io.exports.export import TableSelection, export_graphs

    graphs = read_graph_collection(graph_paths, min_confidence, skip_duplicates=skip_duplicates)
    selection = TableSelection(
        rows or (), oonp.recurring if recurring else None, load_ontology(ontology) if ontology else None
    )
    result = export_graphs(graphs, output_directory, format_name, selection, inputs=graph_paths, overwrite=overwrite)
    graph_count = format_count(result.graph_count, "graph")
    report_error(f"{graph_count} exported into {output_directory}: {', '.join(result.written_names)}")
    if result.removed_names:
        report_error(f"removed the tables of an earlier export: {', '.join(result.removed_names)}")
