"""Stores replies on disk, so that no request is sent twice."""

import sqlite3
from pathlib import Path
from threading import Lock

from oonp.errors import OonpError


class ReplyCache:
    """A thread-safe map from request digests to replies, in the SQLite file `path`, which one process can open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # replies quote the documents
        self._database = sqlite3.connect(path, timeout=0, autocommit=True, check_same_thread=False)
        self._execute("PRAGMA locking_mode = EXCLUSIVE")
        self._execute("BEGIN EXCLUSIVE")  # in this locking mode, the lock is held until `close`
        self._execute("CREATE TABLE IF NOT EXISTS replies (digest TEXT PRIMARY KEY, reply TEXT NOT NULL)")
        self._execute("COMMIT")

    def get_reply(self, digest: str) -> str | None:
        """Return the reply to the request with this `digest`, or None."""
        rows = self._execute("SELECT reply FROM replies WHERE digest = ?", digest)
        return rows[0][0] if rows else None

    def store_reply(self, digest: str, reply: str) -> None:
        """Commit `reply` under `digest`."""
        self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", digest, reply)

    def close(self) -> None:
        self._database.close()

    def _execute(self, statement: str, *parameters: str) -> list[tuple[str]]:
        try:
            with self._lock:
                return self._database.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            is_locked = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            advice = "wait for the job that uses it" if is_locked else "check the disk, or delete the file"
            raise OonpError(f"{self._path}: {error}; {advice}") from None
