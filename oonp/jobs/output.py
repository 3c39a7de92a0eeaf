"""The files that belong to a job's output, and the lock that gives one job access to them."""

import gzip
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from filelock import FileLock, Timeout

from oonp.errors import OonpError
from oonp.io.graphs import list_shards
from oonp.io.unfinished import get_marker_path

GRAPHS_PER_SHARD = 10_000


class Output:
    """A graph file or a directory of shards at `path`, with its side files."""

    def __init__(self, path: Path, *, is_sharded: bool) -> None:
        if path.is_dir() and not is_sharded:
            raise OonpError(f"{path}: is a directory; name a file, such as {path / 'graphs.jsonl'}")
        if path.exists() and not path.is_dir() and is_sharded:
            raise OonpError(f"{path}: is a file, and --ray writes a directory of shards; name a directory")
        self.path = path
        self.is_sharded = is_sharded
        self.marker_path = get_marker_path(path)
        self.failures_path = Path(f"{path.absolute()}.failures.txt")
        self.journal_path = Path(f"{path.absolute()}.update")
        """Holds the graphs of an update until they are merged into the output."""

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Hold the output's lock within the context. Raise `OonpError` if another job holds it."""
        # A lock file beside the output would be left behind. The home directory distinguishes users.
        name = hashlib.sha256(bytes(Path.home()) + bytes(self.path.resolve())).hexdigest()
        lock = FileLock(Path(tempfile.gettempdir(), f"oonp-{name}.lock"))
        try:
            if not self.path.is_char_device():
                lock.acquire(blocking=False)
        except Timeout:
            raise OonpError(f"{self.path}: another job is writing it; wait for that job, or stop it") from None
        try:
            yield
        finally:
            lock.release()

    def list_graph_files(self) -> list[Path]:
        """Return the existing graph files in order. A device or a pipe has none."""
        if self.is_sharded:
            return list_shards(self.path)
        return [self.path] if self.path.is_file() else []

    def list_excluded_inputs(self, *, is_update: bool) -> list[Path]:
        """Return the files that an input directory or glob must skip, because this job continues or owns them."""
        graph_files = self.list_graph_files() if is_update or self.marker_path.exists() else []
        return [self.failures_path, self.marker_path, self.journal_path, *graph_files]

    def write_failures(self, messages: list[str]) -> None:
        """Replace the list of failures with `messages`, or delete it if there are none."""
        self.failures_path.unlink(missing_ok=True)
        if messages:
            self.failures_path.write_text("".join(f"{message}\n" for message in messages), "utf-8", "backslashreplace")


def open_graph_file(path: Path, mode: str) -> BinaryIO:
    """Open `path` in the binary `mode`, through gzip if its suffix is `.gz`."""
    return cast(BinaryIO, gzip.open(path, mode) if path.suffix == ".gz" else path.open(mode))


def read_complete_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines of `path`, and truncate a partial last line that an interruption left."""
    with path.open("r+b") as stream:
        for line in stream:
            if line.endswith(b"\n"):
                yield line
            else:
                stream.truncate(stream.seek(-len(line), os.SEEK_CUR))
