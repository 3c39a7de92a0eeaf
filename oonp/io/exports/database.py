"""Writes tables as a DuckDB database or Parquet files, and runs SQL over them, without network access."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import batched, chain
from pathlib import Path

import duckdb

from oonp.errors import OonpError
from oonp.io.exports.directory import FileWriters
from oonp.io.exports.escaping import deduplicate_names, sanitize_keys
from oonp.io.exports.table import Row, Table

DATABASE_SUFFIX = ".duckdb"

_VECTOR_SIZE = 2048
"""The number of rows that DuckDB processes at once."""
# Above its memory limit DuckDB spills to disk, but it fails unless several copies of a vector's text fit.
_BASE_MEMORY, _MEMORY_PER_TEXT_BYTE = 400_000_000, 6
_OFFLINE_SETTINGS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
_WRITE_SETTINGS = "SET threads = 1"
_QUERY_SETTINGS = "SET enable_external_access = false; SET lock_configuration = true"


def plan_duckdb_files(tables: Mapping[str, Table]) -> FileWriters:
    """Return a writer of one database that holds all `tables`."""
    return {f"graphs{DATABASE_SUFFIX}": partial(write_database, tables)}


def plan_parquet_files(tables: Mapping[str, Table]) -> FileWriters:
    """Return a writer of one Parquet file for each of `tables`."""
    return {f"{name}.parquet": partial(_write_parquet, table) for name, table in sanitize_keys(tables).items()}


def write_database(tables: Mapping[str, Table], path: Path) -> None:
    """Create a database of `tables` at `path`, which must not exist."""
    with _connect(path, _WRITE_SETTINGS) as connection:
        for name, table in zip(_create_identifiers(tables), tables.values(), strict=True):
            _insert_table(connection, name, table)
        connection.checkpoint()  # closing would ignore a write error


def _write_parquet(table: Table, path: Path) -> None:
    with _connect(":memory:", _WRITE_SETTINGS) as connection:
        _insert_table(connection, "exported", table)
        # ROW_GROUP_SIZE_BYTES requires this setting; a single thread keeps the order nonetheless.
        connection.execute("SET preserve_insertion_order = false")
        connection.execute("COPY exported TO ? (FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB')", [str(path.absolute())])


def check_syntax(sql: str) -> None:
    """Raise `OonpError` if `sql` is empty or does not parse."""
    with _connect(":memory:", _QUERY_SETTINGS) as connection:
        if not connection.extract_statements(sql):
            raise OonpError("the SQL is empty; try SHOW TABLES")


@contextmanager
def run_query(database_path: Path, sql: str) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """Run `sql` on a database, and yield the distinct column names and an iterator over the rows of its result.

    The statement cannot change the database, open another file or URL, or install an extension.
    """
    with _connect(database_path, _QUERY_SETTINGS, read_only=True) as connection:
        connection.execute(sql)
        column_names = deduplicate_names(name for name, *_ in connection.description)
        yield column_names, chain.from_iterable(iter(partial(connection.fetchmany, _VECTOR_SIZE), []))


@contextmanager
def _connect(path: Path | str, settings_sql: str, *, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a database and run `settings_sql`. A DuckDB error in the block is raised as `OonpError`."""
    with tempfile.TemporaryDirectory() as spill_directory:
        # A relative path could be taken for a URL.
        database = path.absolute() if isinstance(path, Path) else path
        try:
            with duckdb.connect(
                database, read_only=read_only, config={**_OFFLINE_SETTINGS, "temp_directory": spill_directory}
            ) as connection:
                connection.execute(settings_sql)
                yield connection
        except duckdb.Error as error:
            message, _, _ = str(error).partition("\n\nLINE ")
            raise OonpError(" ".join(message.split())) from None


def _insert_table(connection: duckdb.DuckDBPyConnection, name: str, table: Table) -> None:
    definitions = (
        f"{_quote_identifier(column_name)} {column.type}{'[]' if column.is_list else ''}"
        for column_name, column in zip(_create_identifiers(table.column_names), table.columns, strict=True)
    )
    connection.execute(f"CREATE TABLE {_quote_identifier(name)} ({', '.join(definitions)})")
    max_text_bytes = 0
    connection.begin()
    with connection.appender(_quote_identifier(name)) as appender:
        for rows in batched(table.iter_rows(), _VECTOR_SIZE, strict=False):
            text_bytes = sum(len(cell.encode()) for row in rows for cell in row if isinstance(cell, str))
            if text_bytes > max_text_bytes:
                max_text_bytes = text_bytes
                connection.execute(f"SET memory_limit = '{_BASE_MEMORY + _MEMORY_PER_TEXT_BYTE * text_bytes}B'")
            appender.append_rows(rows)
            appender.flush()
    connection.commit()


def _create_identifiers(names: Iterable[str]) -> list[str]:
    return deduplicate_names(name.replace("\0", "_") or "_" for name in names)


def _quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
