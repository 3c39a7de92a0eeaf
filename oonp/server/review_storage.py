"""The two files of a review: the output of accepted graphs, and the database of edits that are not yet accepted."""

import hashlib
import json
import sqlite3
from pathlib import Path

from oonp.errors import OonpError
from oonp.files import write_atomically
from oonp.graph import Graph
from oonp.io.graphs import iter_numbered_lines, read_graphs, require_unique_ids
from oonp.view.payload import summarize_graph


class AcceptedStore:
    """The output file. Each change rewrites it atomically, and keeps the lines of the other documents verbatim."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise OonpError(f"{path}: the output of a review is JSON Lines; end its name in .jsonl")
        self.path = path
        self._lines: dict[str, str] = {}
        self._signature: tuple[int, int] | None = None

    def get_graph(self, document_id: str) -> Graph | None:
        """Return the accepted graph with the id `document_id`, or None."""
        line = self.get_lines().get(document_id)
        return Graph.model_validate_json(line) if line else None

    def get_lines(self) -> dict[str, str]:
        """Return the file's lines by document id. The file is read again if another program has changed it."""
        if (signature := self._get_signature()) != self._signature:
            self._lines, self._signature = self._read_lines() if signature else {}, signature
        return self._lines

    def save_graph(self, graph: Graph) -> None:
        """Add `graph` to the file, or replace the graph that has its id."""
        self._write_lines(self.get_lines() | {graph.id: graph.to_json()})

    def delete_graph(self, document_id: str) -> None:
        """Remove the graph with the id `document_id` from the file."""
        self._write_lines({key: line for key, line in self.get_lines().items() if key != document_id})

    def _read_lines(self) -> dict[str, str]:
        lines = {}
        graphs = require_unique_ids(read_graphs(self.path), str(self.path))
        for graph, (_, line) in zip(graphs, iter_numbered_lines(self.path), strict=True):
            if graph.parsed_by or "min_confidence" in summarize_graph(graph):
                raise OonpError(f"{self.path}: {graph.id!r} is a prediction, not a label; choose another output")
            lines[graph.id] = line
        return lines

    def _write_lines(self, lines: dict[str, str]) -> None:
        with write_atomically(self.path) as temporary_path:
            temporary_path.write_bytes("".join(f"{line}\n" for line in lines.values()).encode())
        self._lines, self._signature = lines, self._get_signature()

    def _get_signature(self) -> tuple[int, int] | None:
        return (self.path.stat().st_mtime_ns, self.path.stat().st_size) if self.path.exists() else None


class DraftStore:
    """The undo history of each edited document, in SQLite. An exclusive lock limits an output to one process.

    A revision holds the objects and links after one edit. It is keyed by the document's id and a digest of its text,
    so its offsets are never applied to another text.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            self._database.executescript("""
                PRAGMA locking_mode = EXCLUSIVE;
                BEGIN EXCLUSIVE;
                CREATE TABLE IF NOT EXISTS revisions (number INTEGER PRIMARY KEY, id, digest, records, is_undone);
                CREATE INDEX IF NOT EXISTS revisions_by_document ON revisions (id, digest);
                COMMIT;
            """)
        except sqlite3.DatabaseError as error:
            self._database.close()
            is_locked = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = "another `oonp review` is using this output; stop it" if is_locked else f"{error}; move it away"
            raise OonpError(f"{path}: {cause}, or choose another output") from None

    def list_document_ids(self) -> set[str]:
        """Return the ids of the documents that have a revision in effect."""
        return {row[0] for row in self._database.execute("SELECT id FROM revisions WHERE NOT is_undone")}

    def get_draft(self, document: Graph) -> Graph | None:
        """Return `document` with the objects and links of its latest revision in effect, or None if it has none."""
        query = (
            "SELECT records FROM revisions WHERE id = ? AND digest = ? AND NOT is_undone ORDER BY number DESC LIMIT 1"
        )
        row = self._database.execute(query, _get_key(document)).fetchone()
        return Graph.from_dict(document.to_dict() | json.loads(row[0])) if row else None

    def can_redo(self, document: Graph) -> bool:
        """Return whether `document` has an undone revision."""
        query = "SELECT 1 FROM revisions WHERE id = ? AND digest = ? AND is_undone"
        return self._database.execute(query, _get_key(document)).fetchone() is not None

    def add_revision(self, graph: Graph) -> None:
        """Commit the objects and links of `graph` as its latest revision, and discard its undone revisions."""
        key, records = _get_key(graph), graph.model_dump_json(include={"objects", "links"}, exclude_none=True)
        with self._database:
            self._database.execute("DELETE FROM revisions WHERE id = ? AND digest = ? AND is_undone", key)
            self._database.execute("INSERT INTO revisions VALUES (NULL, ?, ?, ?, FALSE)", (*key, records))

    def undo_revision(self, document: Graph) -> None:
        """Undo the latest revision in effect of `document`, if there is one."""
        self._toggle_revision(
            "SELECT max(number) FROM revisions WHERE id = ? AND digest = ? AND NOT is_undone", document
        )

    def redo_revision(self, document: Graph) -> None:
        """Restore the earliest undone revision of `document`, if there is one."""
        self._toggle_revision("SELECT min(number) FROM revisions WHERE id = ? AND digest = ? AND is_undone", document)

    def delete_revisions(self, document: Graph) -> None:
        """Delete the history of `document`."""
        with self._database:
            self._database.execute("DELETE FROM revisions WHERE id = ? AND digest = ?", _get_key(document))

    def close(self) -> None:
        """Release the lock, and delete the file if no revision is in effect."""
        is_empty = not self.list_document_ids()
        self._database.close()
        if is_empty:
            self.path.unlink(missing_ok=True)

    def _toggle_revision(self, subquery: str, document: Graph) -> None:
        with self._database:
            statement = f"UPDATE revisions SET is_undone = NOT is_undone WHERE number = ({subquery})"
            self._database.execute(statement, _get_key(document))


def _get_key(document: Graph) -> tuple[str, bytes]:
    return document.id, hashlib.sha256(document.text.encode()).digest()
