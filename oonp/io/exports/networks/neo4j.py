"""Node and relationship files for `neo4j-admin database import`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from oonp.io.exports.directory import FileWriters
from oonp.io.exports.escaping import deduplicate_names
from oonp.io.exports.networks.node_ids import format_node_id
from oonp.io.exports.spreadsheets import plan_csv_files
from oonp.io.exports.table import CellType, Column, Row, Table
from oonp.io.exports.tables import GraphTables

_HEADER_SYNTAX = re.compile(r"[:(){}\[\]\x00-\x1f]")
_TYPE_SUFFIXES = {
    CellType.TEXT: "",
    CellType.BOOLEAN: ":boolean",
    CellType.INTEGER: ":long",
    CellType.FLOAT: ":double",
    CellType.DATE: ":date",
    CellType.TIME: ":localtime",
}


def plan_neo4j_files(tables: GraphTables) -> FileWriters:
    """Return writers of a node file for the documents and for each class, and of one relationship file."""
    labelled_tables = [("Document", tables.documents), *tables.classes.items()]
    file_stems = deduplicate_names(f"nodes_{name}" for name in ("documents", *tables.classes))
    node_tables = {
        stem: _build_node_table(label, table) for stem, (label, table) in zip(file_stems, labelled_tables, strict=True)
    }
    return plan_csv_files(node_tables | {"relationships": _build_relationship_table(tables)})


def _build_node_table(label: str, table: Table) -> Table:
    def iter_rows() -> Iterator[Row]:
        for cells in table.iter_records():
            yield [*map(_encode_cell, cells.values()), format_node_id(cells["document"], cells.get("id")), label]

    return Table(_build_header(table.columns, ":ID", ":LABEL"), iter_rows)


def _build_relationship_table(tables: GraphTables) -> Table:
    """Return the links, followed by an `IN` relationship from each object to its document."""
    columns = [column for column in tables.links.columns if column.name not in ("source", "type", "target")]

    def iter_rows() -> Iterator[Row]:
        for cells in tables.links.iter_records():
            node_ids = (format_node_id(cells["document"], cells[end]) for end in ("source", "target"))
            yield [*(cells[column.name] for column in columns), *node_ids, cells["type"]]
        for table in tables.classes.values():
            for document_id, object_id, *_ in table.iter_rows():
                yield [
                    *[None] * len(columns),
                    format_node_id(document_id, object_id),
                    format_node_id(document_id),
                    "IN",
                ]

    return Table(_build_header(columns, ":START_ID", ":END_ID", ":TYPE"), iter_rows)


def _build_header(columns: Sequence[Column], *importer_fields: str) -> list[Column]:
    """Return `columns` under distinct names that have a type suffix and no other header syntax."""
    names = deduplicate_names(_HEADER_SYNTAX.sub("_", column.name) for column in columns)
    suffixes = ("" if column.is_list else _TYPE_SUFFIXES[column.type] for column in columns)
    return [
        *(Column(name + suffix) for name, suffix in zip(names, suffixes, strict=True)),
        *map(Column, importer_fields),
    ]


def _encode_cell(cell: Any) -> Any:
    # The importer reads only a lower-case `true` as true.
    return str(cell).lower() if isinstance(cell, bool) else cell
