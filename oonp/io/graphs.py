"""Reads and writes files of graphs, which hold labels or predictions."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from oonp.errors import OonpError, format_validation_error
from oonp.files import iter_lines, open_text, write_atomically
from oonp.graph import Graph
from oonp.io.unfinished import check_finished


def read_graphs(path: str | Path) -> Iterator[Graph]:
    """Stream the graphs of `path`: a JSON Lines file, plain or gzipped, or a directory of shards.

    Raises `OonpError` at an invalid line, or if `path` is the output of an unfinished job.
    """
    for file in list_shards(Path(path)) or [Path(path)]:
        check_finished(file)
        for line_number, line in iter_numbered_lines(file):
            try:
                yield Graph.model_validate_json(line)
            except ValidationError as error:
                hint = "; each line must be one graph, in JSON" if error.errors()[0]["type"] == "json_invalid" else ""
                raise OonpError(f"{file}:{line_number}: {format_validation_error(error)}{hint}") from None


def get_shard_path(directory: Path, index: int) -> Path:
    """Return the path of the shard with `index` in `directory`."""
    return directory / f"part-{index:06}.jsonl"


def list_shards(directory: Path) -> list[Path]:
    """Return the shards in `directory`, in index order."""
    return sorted(directory.glob(f"part-{'[0-9]' * 6}.jsonl"))


def require_unique_ids(graphs: Iterable[Graph], source_name: str) -> Iterator[Graph]:
    """Yield `graphs`. At the first repeated id, raise an `OonpError` that names `source_name`."""
    seen_ids = set()
    for graph in graphs:
        if graph.id in seen_ids:
            raise OonpError(f"{source_name}: two documents have the id {graph.id!r}; ids must be unique")
        seen_ids.add(graph.id)
        yield graph


def iter_numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the 1-based number and the stripped content of each non-blank line of `path`."""
    with open_text(path) as stream:
        for line_number, line in enumerate(iter_lines(stream, str(path)), 1):
            # In concatenated files, any line can start with a byte order mark.
            if content := line.lstrip("\ufeff").strip():
                yield line_number, content


def write_graphs(graphs: Iterable[Graph], path: Path) -> None:
    """Write `graphs` to `path` atomically as JSON Lines, gzipped if its suffix is `.gz`."""
    open_file = gzip.open if path.suffix == ".gz" else open
    with (
        write_atomically(path) as temporary_path,
        open_file(temporary_path, "wt", encoding="utf-8", newline="\n") as stream,
    ):
        stream.writelines(f"{graph.to_json()}\n" for graph in graphs)
