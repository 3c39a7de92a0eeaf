"""A counter in a temporary SQLite database, so that memory does not grow with the number of documents."""

import hashlib
import sqlite3


class DiskCounter:
    """Counts strings by their digests, so that no confidential text reaches the temporary file."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE counts (digest BLOB PRIMARY KEY, count INTEGER) WITHOUT ROWID")

    def increment(self, key: str) -> int:
        """Add one to the count of `key`, and return the new count."""
        digest = hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16).digest()
        statement = "INSERT INTO counts VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"
        return self._database.execute(statement, (digest,)).fetchall()[0][0]

    def close(self) -> None:
        """Delete the database."""
        self._database.close()
