"""Exports a stream of graphs in one of the supported formats."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.io.exports.database import plan_duckdb_files, plan_parquet_files
from oonp.io.exports.directory import FileWriters, GraphDigest, update_manifest, write_files
from oonp.io.exports.networks.graphml import plan_graphml_files
from oonp.io.exports.networks.json_formats import plan_json_ld_files, plan_node_link_files
from oonp.io.exports.networks.neo4j import plan_neo4j_files
from oonp.io.exports.spool import Spool
from oonp.io.exports.spreadsheets import plan_csv_files, plan_excel_files
from oonp.io.exports.table import Table, convert_from_frame
from oonp.io.exports.tables import GraphTables, build_row_tables
from oonp.ontology import Ontology

if TYPE_CHECKING:
    import pandas as pd

_TABLE_FORMATS = {
    "csv": plan_csv_files,
    "xlsx": plan_excel_files,
    "parquet": plan_parquet_files,
    "duckdb": plan_duckdb_files,
}
_FLAT_NETWORK_FORMATS = {"graphml": plan_graphml_files, "neo4j": plan_neo4j_files}
_JSON_NETWORK_FORMATS = {"node-link": plan_node_link_files, "jsonld": plan_json_ld_files}
_MULTI_FILE_FORMATS = ("csv", "parquet", "neo4j")


class TableSelection(NamedTuple):
    """The tables to build in place of the standard ones, and the ontology for their columns and matching."""

    row_subjects: Sequence[str] = ()
    find_recurring: Callable[[Iterable[Graph], Ontology | None], pd.DataFrame] | None = None
    ontology: Ontology | None = None

    @property
    def is_standard(self) -> bool:
        return not self.row_subjects and not self.find_recurring


class ExportResult(NamedTuple):
    """The number of graphs exported, and the names of the files written and removed."""

    graph_count: int
    written_names: list[str]
    removed_names: list[str]


def export_graphs(
    graphs: Iterable[Graph],
    output_directory: Path,
    format_name: str,
    selection: TableSelection,
    *,
    inputs: Sequence[Path],
    overwrite: bool,
) -> ExportResult:
    """Write `graphs` into `output_directory`.

    Args:
        graphs: The graphs, with unique ids. They are read once.
        output_directory: The directory, which is created if necessary.
        format_name: A value of `oonp export --to`.
        selection: The tables to export.
        inputs: Files that must not be replaced.
        overwrite: Whether to replace existing files, and remove the tables exported earlier from other graphs.
    """
    if not selection.is_standard and format_name not in _TABLE_FORMATS:
        raise OonpError(f"--rows and --recurring give tables; export them --to {', '.join(_TABLE_FORMATS)}")
    if output_directory.is_file():
        raise OonpError(f"{output_directory}: is a file; name a directory")
    digest = GraphDigest()
    writers = _plan_files(digest.track_graphs(graphs), format_name, selection)
    write_files(writers, output_directory, inputs, overwrite=overwrite)
    removed_names = []
    if format_name in _MULTI_FILE_FORMATS:
        removed_names = update_manifest(output_directory, writers, format_name, digest.sha256, remove_stale=overwrite)
    return ExportResult(digest.count, list(writers), removed_names)


def _plan_files(graphs: Iterable[Graph], format_name: str, selection: TableSelection) -> FileWriters:
    if format_name in _JSON_NETWORK_FORMATS:
        return _JSON_NETWORK_FORMATS[format_name](graphs)
    if format_name in _FLAT_NETWORK_FORMATS:
        return _FLAT_NETWORK_FORMATS[format_name](GraphTables(graphs, selection.ontology))
    return _TABLE_FORMATS[format_name](_build_tables(graphs, selection))


def _build_tables(graphs: Iterable[Graph], selection: TableSelection) -> dict[str, Table]:
    row_subjects, find_recurring, ontology = selection
    if selection.is_standard:
        return GraphTables(graphs, ontology).to_dict()
    if row_subjects and find_recurring:
        graphs = Spool(graphs)  # the input may be a pipe, which cannot be read twice
    tables = build_row_tables(graphs, row_subjects, ontology) if row_subjects else {}
    if find_recurring:
        tables["recurring"] = convert_from_frame(find_recurring(graphs, ontology))
    return tables
