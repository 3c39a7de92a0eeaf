"""Marks graphs whose text already occurred under another id."""

import sqlite3

from oonp.graph import Graph
from oonp.jobs.summary import GraphSummary


class DuplicateMarker:
    """Maps each text digest to its first id in a temporary database, so that memory use is constant."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE first_ids (digest BLOB PRIMARY KEY, id TEXT) WITHOUT ROWID")
        self.duplicate_count = 0

    def register_graph(self, summary: GraphSummary) -> str | None:
        """Record the graph of `summary`. Return the id of the first earlier graph with the same text, if any."""
        if summary.text_digest is None:
            return None
        statement = "INSERT INTO first_ids VALUES (?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING id"
        ((first_id,),) = self._database.execute(statement, (summary.text_digest, summary.id))
        if first_id == summary.id:
            return None
        self.duplicate_count += 1
        return first_id

    def mark_line(self, line: bytes, summary: GraphSummary) -> bytes:
        """Record the graph in `line`, and return `line` with `duplicate_of` set or removed as needed."""
        first_id = self.register_graph(summary)
        if first_id == summary.duplicate_of:
            return line
        graph = Graph.model_validate_json(line)
        graph.duplicate_of = first_id
        return f"{graph.to_json()}\n".encode()

    def close(self) -> None:
        """Delete the temporary database."""
        self._database.close()
