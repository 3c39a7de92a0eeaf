"""`oonp query`"""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from oonp.cli.graph_options import GraphPaths, MinConfidence, SkipDuplicates, TableOntology
from oonp.errors import OonpError
from oonp.io.graph_collection import read_graph_collection
from oonp.ontology import load_ontology


def query(
    graph_paths: GraphPaths,
    sql: Annotated[str, typer.Argument(metavar="SQL", help="A query in DuckDB's SQL. SHOW TABLES lists the tables.")],
    format_name: Annotated[
        Literal["table", "csv", "json"], typer.Option("--format", help="The output format.")
    ] = "table",
    ontology: TableOntology = None,
    min_confidence: MinConfidence = 0.0,
    skip_duplicates: SkipDuplicates = False,
) -> None:
    """Run SQL over graphs, or over a database from `oonp export --to duckdb`."""
    from oonp.cli.query_output import PRINTERS
    from oonp.io.exports.database import DATABASE_SUFFIX, check_syntax, run_query, write_database
    from oonp.io.exports.tables import GraphTables

    check_syntax(sql)
    with tempfile.TemporaryDirectory() as temporary_directory:
        database_path = next((path for path in graph_paths if path.suffix == DATABASE_SUFFIX), None)
        if database_path is None:
            graphs = read_graph_collection(graph_paths, min_confidence, skip_duplicates=skip_duplicates)
            database_path = Path(temporary_directory, f"graphs{DATABASE_SUFFIX}")
            write_database(GraphTables(graphs, load_ontology(ontology) if ontology else None).to_dict(), database_path)
        elif len(graph_paths) > 1 or ontology or min_confidence or skip_duplicates:
            raise OonpError(f"{database_path}: a database is queried as it is; pass other inputs and options to export")
        with run_query(database_path, sql) as (column_names, rows):
            PRINTERS[format_name](column_names, rows)
