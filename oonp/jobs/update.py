"""`oonp parse --update`: adds new and changed documents to an existing output.

New graphs are appended to a journal, which is merged into the output by an atomic replacement of each file. After a
kill, every file of the output is therefore complete, and the next update reuses the journal.
"""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import batched, count
from pathlib import Path
from typing import Any, BinaryIO

from oonp.errors import OonpError
from oonp.files import guard_output, write_atomically
from oonp.graph.model import ParserRecord
from oonp.io.graphs import get_shard_path
from oonp.io.inputs.base import SourceDocument
from oonp.jobs.output import GRAPHS_PER_SHARD, Output, open_graph_file, read_complete_lines
from oonp.jobs.summary import GraphSummary, read_summaries, summarize_json
from oonp.jobs.writers import Writer

_REPEAT_SUFFIX = re.compile(r"#\d+$")
_ROW_SUFFIX = re.compile(r"(:\d+|:\d+#\d+|#\d+)$")  # of a generated id: cases:3, cases:3#2 or stdin#2


class UpdateWriter(Writer):
    """Updates `output`, whose graphs must all have been parsed as `parser_record` describes."""

    def __init__(self, output: Output, parser_record: ParserRecord, input_paths: list[Path]) -> None:
        if output.path.exists() and not (output.path.is_file() or output.path.is_dir()):
            raise OonpError(f"{output.path}: --update needs a regular file; choose another output")
        files = output.list_graph_files()
        if files and output.marker_path.exists():
            raise OonpError(f"{output.path}: holds an unfinished job; complete it with --resume before --update")
        for file in files:
            guard_output(file, input_paths, overwrite=True)
        self._output = output
        self._parser_record = parser_record.model_dump(exclude_none=True)
        self._summaries_by_file = {
            file: list(read_summaries(_read_lines(file), file, self._check_parser)) for file in files
        }
        self._summaries = {
            summary.id: summary for summaries in self._summaries_by_file.values() for summary in summaries
        }
        """The latest version of each graph, in the output or in the journal."""
        self._journal: BinaryIO | None = None
        self._journal_offsets: dict[str, int] = {}
        if output.journal_path.exists():
            self._recover_journal()
        self._renamed_ids = self._index_ids(_REPEAT_SUFFIX)
        self._row_ids = self._index_ids(_ROW_SUFFIX)
        self._claimed_ids: set[str] = set()
        super().__init__()

    def select_document(self, source: SourceDocument) -> SourceDocument | None:
        summary = summarize_json(source.document.model_dump_json(exclude_none=True))
        if (graph_id := self._assign_id(summary, source.given_id)) is None:
            return None
        self._claimed_ids.add(graph_id)
        if self._has_text(graph_id, summary) and self._summaries[graph_id].context_digest == summary.context_digest:
            return None
        source.document.id = graph_id
        return source

    def write_line(self, line: bytes) -> None:
        if self._journal is None:
            self._journal = self._open_journal()
        self._record_entry(summarize_json(line), self._journal.tell())
        self._journal.write(line)

    def finish_job(self, failures: list[str]) -> None:
        self._close_journal()
        if self._journal_offsets:
            with self._output.journal_path.open("rb") as journal:
                self._merge_journal(journal)
        self._output.journal_path.unlink(missing_ok=True)
        if self._summaries:
            self._output.write_failures(failures)
            self._output.marker_path.unlink(missing_ok=True)  # left by a job whose output was deleted

    def close(self) -> None:
        super().close()
        self._close_journal()

    def _check_parser(self, stored: dict[str, Any] | None, path: Path) -> None:
        current = self._parser_record
        if stored is None:
            problem = "has a graph that does not record its model"
        elif stored.get("sha256") != current["sha256"]:
            problem = f"was parsed with another model, {_format_model(stored)}, not {_format_model(current)}"
        elif stored.get("options") != current.get("options"):
            problem = f"was parsed with the options {stored.get('options', {})}, not {current.get('options', {})}"
        else:
            return
        raise OonpError(f"{path}: {problem}; to change them, parse all documents with --overwrite instead of --update")

    def _assign_id(self, summary: GraphSummary, given_id: str | None) -> str | None:
        """Return the id under which the document is or will be stored, or None if it is stored as another row."""
        stored_ids = [summary.id]
        if given_id is not None:
            stored_ids += [given_id, self._renamed_ids.get((given_id, summary.text_digest), given_id)]
        for graph_id in stored_ids:
            if graph_id not in self._claimed_ids and self._has_text(graph_id, summary):
                return graph_id
        # Next week's file reuses a row number for another report, so a generated id never replaces a graph.
        if given_id is None and _strip_suffix(summary, _ROW_SUFFIX) in self._row_ids:
            return None
        if summary.id not in self._claimed_ids and (given_id is not None or summary.id not in self._summaries):
            return summary.id
        candidates = (f"{given_id or summary.id}#{repeat}" for repeat in count(2))
        return next(name for name in candidates if name not in self._summaries and name not in self._claimed_ids)

    def _index_ids(self, suffix: re.Pattern[str]) -> dict[tuple[str, bytes | None], str]:
        """Return the stored ids that end in `suffix`, keyed by the rest of the id and the text digest."""
        summaries = self._summaries.values()
        return {_strip_suffix(summary, suffix): summary.id for summary in summaries if suffix.search(summary.id)}

    def _has_text(self, graph_id: str, summary: GraphSummary) -> bool:
        return graph_id in self._summaries and self._summaries[graph_id].text_digest == summary.text_digest

    def _open_journal(self) -> BinaryIO:
        path = self._output.journal_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # the output may be readable by its owner only
        return path.open("ab")

    def _close_journal(self) -> None:
        if self._journal:
            self._journal.close()

    def _record_entry(self, summary: GraphSummary, offset: int) -> None:
        self._summaries[summary.id] = summary
        self._journal_offsets[summary.id] = offset

    def _recover_journal(self) -> None:
        path, offset = self._output.journal_path, 0
        summaries = list(read_summaries(read_complete_lines(path), path, self._check_parser))
        for summary, line in zip(summaries, read_complete_lines(path), strict=True):
            self._record_entry(summary, offset)
            offset += len(line)

    def _merge_journal(self, journal: BinaryIO) -> None:
        """Replace changed graphs in their positions, append new ones, and recompute `duplicate_of` for all."""

        def read_entry(graph_id: str) -> bytes:
            journal.seek(self._journal_offsets[graph_id])
            return self.duplicates.mark_line(journal.readline(), self._summaries[graph_id])

        def merge_file(path: Path) -> Iterator[bytes]:
            for summary, line in zip(self._summaries_by_file[path], _read_lines(path), strict=True):
                is_replaced = summary.id in self._journal_offsets
                yield read_entry(summary.id) if is_replaced else self.duplicates.mark_line(line, summary)

        output, files = self._output, list(self._summaries_by_file)
        stored_ids = {summary.id for summaries in self._summaries_by_file.values() for summary in summaries}
        new_lines = (read_entry(graph_id) for graph_id in self._journal_offsets if graph_id not in stored_ids)
        if output.is_sharded:
            for file in files:
                _replace_file(file, merge_file(file))
            free_paths = (
                path for index in count(len(files)) if not (path := get_shard_path(output.path, index)).exists()
            )
            for lines in batched(new_lines, GRAPHS_PER_SHARD, strict=False):
                _replace_file(next(free_paths), lines)
        else:
            _replace_file(output.path, *map(merge_file, files), new_lines)


def _strip_suffix(summary: GraphSummary, suffix: re.Pattern[str]) -> tuple[str, bytes | None]:
    return suffix.sub("", summary.id), summary.text_digest


def _format_model(record: dict[str, Any]) -> str:
    return f"{record.get('model')} ({str(record.get('sha256'))[:8]})"


def _read_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines of `path` that are not blank, each with a line end."""
    try:
        with open_graph_file(path, "rb") as stream:
            yield from (line if line.endswith(b"\n") else line + b"\n" for line in stream if not line.isspace())
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise OonpError(f"{path}: not a complete gzip file; restore it, or pass --overwrite to restart") from None


def _replace_file(path: Path, *parts: Iterable[bytes]) -> None:
    with write_atomically(path.resolve()) as temporary_path, open_graph_file(temporary_path, "wb") as stream:
        for lines in parts:
            stream.writelines(lines)
