"""The destinations of a job's graphs: a stream, or an output that can be resumed after an interruption."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from oonp.errors import OonpError
from oonp.files import guard_output
from oonp.io.graphs import get_shard_path
from oonp.io.inputs import Failure
from oonp.io.inputs.base import SourceDocument
from oonp.jobs.duplicates import DuplicateMarker
from oonp.jobs.output import GRAPHS_PER_SHARD, Output, open_graph_file, read_complete_lines
from oonp.jobs.summary import read_summaries, summarize_json


class Writer(ABC):
    """Selects the documents that need parsing, and stores their graphs. Call `close` when done."""

    def __init__(self) -> None:
        self.duplicates = DuplicateMarker()

    def select_document(self, source: SourceDocument) -> SourceDocument | Failure | None:
        """Return the document to parse for `source`, None if its graph is stored, or the reason why it has none."""
        return source

    @abstractmethod
    def write_line(self, line: bytes) -> None:
        """Store the graph in `line`."""

    @abstractmethod
    def finish_job(self, failures: list[str]) -> None:
        """Complete the output after the last graph. `failures` are the messages of the failed documents."""

    def close(self) -> None:
        """Release all resources, whether or not the job finished."""
        self.duplicates.close()


class StreamWriter(Writer):
    """Passes each line to `write`."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        super().__init__()
        self._write = write

    def write_line(self, line: bytes) -> None:
        self._write(self.duplicates.mark_line(line, summarize_json(line)))

    def finish_job(self, failures: list[str]) -> None:
        """A stream has no side files."""


class FileWriter(Writer):
    """Writes `output` from its start or, with `resume`, continues the interrupted job that had `fingerprint`.

    Nothing on disk changes before the first graph. `input_paths` are never overwritten.
    """

    def __init__(
        self, output: Output, fingerprint: str, input_paths: list[Path], *, overwrite: bool, resume: bool
    ) -> None:
        # A job that stopped before its first graph left an empty file, which `resume` may replace.
        files = [file for file in output.list_graph_files() if file.stat().st_size or not resume]
        is_unfinished = output.marker_path.exists() and bool(files)
        if output.path.suffix == ".gz" and resume:
            raise OonpError(f"{output.path}: a gzipped output cannot be resumed; write plain JSON Lines")
        if is_unfinished and not (overwrite or resume):
            raise OonpError(f"{output.path}: holds an unfinished job; pass --resume, or --overwrite to restart")
        self._is_resuming = resume and is_unfinished
        for file in files:
            guard_output(file, input_paths, overwrite=overwrite or self._is_resuming)
        if self._is_resuming and output.marker_path.read_text() != fingerprint:
            raise OonpError(f"{output.path}: the model, inputs or options have changed; pass --overwrite to restart")

        super().__init__()
        self._output = output
        self._fingerprint = fingerprint
        self._stream: BinaryIO | None = None
        self._graph_count = 0
        self._stored_ids = self._read_stored_ids(files if self._is_resuming else [])
        self._next_stored_id = next(self._stored_ids, None)

    def select_document(self, source: SourceDocument) -> SourceDocument | Failure | None:
        if self._next_stored_id is None:
            return source
        # Graphs are stored in input order, so a gap is a document that failed.
        if source.document.id != self._next_stored_id:
            return Failure(f"{source.location}: the reader failed on it before the interruption; parse it alone")
        self._next_stored_id = next(self._stored_ids, None)
        return None

    def write_line(self, line: bytes) -> None:
        if self._stream is None or (self._output.is_sharded and self._graph_count % GRAPHS_PER_SHARD == 0):
            self._stream = self._open_next_file()
        self._stream.write(self.duplicates.mark_line(line, summarize_json(line)))
        self._graph_count += 1

    def finish_job(self, failures: list[str]) -> None:
        self._close_stream()
        if self._graph_count and self._output.list_graph_files():
            self._output.write_failures(failures)
            self._output.marker_path.unlink(missing_ok=True)

    def close(self) -> None:
        super().close()
        self._close_stream()

    def _close_stream(self) -> None:
        if self._stream:
            self._stream.close()

    def _read_stored_ids(self, files: list[Path]) -> Iterator[str]:
        for file in files:
            for summary in read_summaries(read_complete_lines(file), file):
                self.duplicates.register_graph(summary)
                self._graph_count += 1
                yield summary.id

    def _open_next_file(self) -> BinaryIO:
        self._close_stream()
        output = self._output
        path = get_shard_path(output.path, self._graph_count // GRAPHS_PER_SHARD) if output.is_sharded else output.path
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._stream or self._is_resuming:
            return open_graph_file(path, "ab")
        for stale_file in [output.journal_path, *(output.list_graph_files() if output.is_sharded else [])]:
            stale_file.unlink(missing_ok=True)
        stream = open_graph_file(path, "wb")
        # The marker is written last, so that it never attributes an earlier job's graphs to this job.
        if output.list_graph_files():
            output.marker_path.write_text(self._fingerprint)
        return stream
