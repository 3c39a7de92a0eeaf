"""Streams GraphML. Nodes and edges have the columns of their tables, because GraphML attributes are flat."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from oonp.io.exports.directory import FileWriters
from oonp.io.exports.escaping import replace_invalid_xml_characters
from oonp.io.exports.json_encoding import flatten_cell
from oonp.io.exports.networks.node_ids import format_node_id
from oonp.io.exports.table import CellType, Column, Table
from oonp.io.exports.tables import GraphTables

_ATTRIBUTE_TYPES = {CellType.BOOLEAN: "boolean", CellType.INTEGER: "long", CellType.FLOAT: "double"}


def plan_graphml_files(tables: GraphTables) -> FileWriters:
    """Return a writer of one GraphML file."""
    return {"graphs.graphml": partial(_write_graphml, tables)}


def _write_graphml(tables: GraphTables, path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{replace_invalid_xml_characters(line)}\n" for line in _iter_lines(tables))


def _iter_lines(tables: GraphTables) -> Iterator[str]:
    keys = _KeyRegistry()
    node_keys = {
        name: keys.add_columns("node", table, {"id"}, "class", "label") for name, table in tables.classes.items()
    }
    edge_keys = keys.add_columns("edge", tables.links, {"source", "target"}, "label")
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield from keys.iter_declarations()
    yield '<graph edgedefault="directed">'
    for class_name, table in tables.classes.items():
        for cells in table.iter_records():
            data = _format_data(
                {"class": class_name, "label": cells.get("mention") or class_name} | cells, node_keys[class_name]
            )
            yield f'<node id="{format_node_id(cells["document"], cells["id"])}">{data}</node>'
    for index, cells in enumerate(tables.links.iter_records()):
        source, target = (format_node_id(cells["document"], cells[end]) for end in ("source", "target"))
        # Gephi merges parallel edges that have the same label.
        data = _format_data({"label": cells["type"]} | cells, edge_keys)
        yield f'<edge id="link{index}" source="{source}" target="{target}">{data}</edge>'
    yield "</graph></graphml>"


def _format_data(cells: dict[str, Any], key_ids: dict[str, str]) -> str:
    return "".join(
        f'<data key="{key_id}">{_format_value(cells[name])}</data>'
        for name, key_id in key_ids.items()
        if cells[name] is not None
    )


def _format_value(cell: Any) -> str:
    return str(cell).lower() if isinstance(cell, bool) else escape(str(flatten_cell(cell)), {"\r": "&#13;"})


class _KeyRegistry:
    """The attribute declarations of a file, one for each scope, name and type."""

    def __init__(self) -> None:
        self._key_ids: dict[tuple[str, str, str], str] = {}

    def add_columns(self, scope: str, table: Table, excluded_names: set[str], *extra_names: str) -> dict[str, str]:
        """Declare `extra_names` as text and the columns of `table` except `excluded_names`. Return their key ids."""
        columns = {column.name: column for column in (*map(Column, extra_names), *table.columns)}
        key_ids = {}
        for name, cell_type, is_list in columns.values():
            if name not in excluded_names:
                attribute_type = "string" if is_list else _ATTRIBUTE_TYPES.get(cell_type, "string")
                key_ids[name] = self._key_ids.setdefault((scope, name, attribute_type), f"key{len(self._key_ids)}")
        return key_ids

    def iter_declarations(self) -> Iterator[str]:
        for (scope, name, attribute_type), key_id in self._key_ids.items():
            yield f'<key id="{key_id}" for="{scope}" attr.name={quoteattr(name)} attr.type="{attribute_type}"/>'
