"""Reads several graph files as one collection, in which each report occurs once and each id is unique."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.graph.filtering import filter_by_confidence
from oonp.io.graphs import list_shards, read_graphs

logger = logging.getLogger(__name__)

_GRAPH_SUFFIXES = (".jsonl", ".jsonl.gz")


def read_graph_collection(
    paths: Iterable[Path], min_confidence: float = 0.0, *, skip_duplicates: bool = False
) -> Iterator[Graph]:
    """Stream the graphs of several files and directories, in constant memory.

    A graph with the id and the text of an earlier one is skipped. A graph with an earlier id and another text is
    renamed `ID#2`, `ID#3` and so on, with one warning for the collection. `duplicate_of` is set to the id of the
    first graph in the collection that has the same text.

    Args:
        paths: Graph files, or directories to search recursively for `.jsonl` and `.jsonl.gz` files.
        min_confidence: The threshold for `filter_by_confidence`, from 0 to 1.
        skip_duplicates: Whether to skip the graphs that have a `duplicate_of`.

    Raises:
        OonpError: If `min_confidence` is out of range, or a path does not hold graphs.
    """
    if not 0 <= min_confidence <= 1:
        raise OonpError(f"min_confidence is {min_confidence}; it must be from 0 to 1")
    renamed_count, example = 0, ""
    with closing(_ReportIndex()) as index:
        for path in paths:
            for source, graph in _read_path(path):
                entry = index.add_report(graph)
                if entry is None or (skip_duplicates and entry.duplicate_of is not None):
                    continue
                unique_id, graph.duplicate_of = entry
                if unique_id != graph.id:
                    renamed_count += 1
                    example = example or f"{graph.id!r} in {source} is now {unique_id!r}"
                    graph.id = unique_id
                yield filter_by_confidence(graph, min_confidence)
    if renamed_count:
        logger.warning("ids that recur with a different text were renamed (%d in all): %s", renamed_count, example)


def _read_path(path: Path) -> Iterator[tuple[Path, Graph]]:
    """Yield each graph under `path` with the file or shard directory that holds it."""
    sources = list(_find_sources(path)) if path.is_dir() else [path]
    if not sources:
        raise OonpError(f"{path}: contains no .jsonl or .jsonl.gz file; name the output of `oonp parse`")
    for source in sources:
        for graph in read_graphs(source):
            # An unparsed input file beside its output would otherwise hide that output's graphs.
            if source != path and "objects" not in graph.model_fields_set:
                raise OonpError(f"{source}: {graph.id!r} has no `objects` key; name the graph files, not {path}")
            yield source, graph


def _find_sources(directory: Path) -> Iterator[Path]:
    """Yield the graph files and shard directories under `directory` in name order, without hidden entries."""
    shard_paths = set(list_shards(directory))
    if shard_paths:
        yield directory
    for path in sorted(directory.iterdir()):
        if path.name.startswith(".") or path in shard_paths:
            continue
        if path.is_dir(follow_symlinks=False):
            yield from _find_sources(path)
        elif path.name.lower().endswith(_GRAPH_SUFFIXES):
            yield path


class _ReportEntry(NamedTuple):
    unique_id: str
    duplicate_of: str | None


class _ReportIndex:
    """The ids and text digests read so far, in a temporary database that spills to disk."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("""
            CREATE TABLE reports (digest, id, unique_id UNIQUE, UNIQUE (digest, id));
            CREATE TABLE originals (digest PRIMARY KEY, unique_id) WITHOUT ROWID;
            CREATE TABLE collisions (id PRIMARY KEY, count) WITHOUT ROWID;
        """)

    def add_report(self, graph: Graph) -> _ReportEntry | None:
        """Record `graph` and return its entry, or None if its id and text are already recorded."""
        execute = self._database.execute
        digest = hashlib.blake2b(graph.text.encode(), digest_size=16).digest()
        key = digest, graph.id
        if execute("SELECT 1 FROM reports WHERE digest = ? AND id = ?", key).fetchone():
            return None
        unique_id = graph.id
        while not execute("INSERT OR IGNORE INTO reports VALUES (?, ?, ?)", (*key, unique_id)).rowcount:
            increment = "INSERT INTO collisions VALUES (?, 2) ON CONFLICT DO UPDATE SET count = count + 1"
            (count,) = execute(f"{increment} RETURNING count", (graph.id,)).fetchone()
            unique_id = f"{graph.id}#{count}"
        if original := execute("SELECT unique_id FROM originals WHERE digest = ?", (digest,)).fetchone():
            return _ReportEntry(unique_id, original[0])
        execute("INSERT INTO originals VALUES (?, ?)", (digest, unique_id))
        return _ReportEntry(unique_id, None)

    def close(self) -> None:
        self._database.close()
