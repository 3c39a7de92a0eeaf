"""Writes the files of an export into a directory, and removes those that an earlier export left there."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from oonp.errors import OonpError
from oonp.files import guard_output, write_atomically
from oonp.graph import Graph

type FileWriters = dict[str, Callable[[Path], None]]
"""For each file name, the function that writes that file to a given path."""

MANIFEST_NAME = ".oonp-export.json"


class GraphDigest:
    """The number and the checksum of the graphs that an export has read."""

    def __init__(self) -> None:
        self.count = 0
        self._checksum = hashlib.sha256()

    def track_graphs(self, graphs: Iterable[Graph]) -> Iterator[Graph]:
        """Yield `graphs`, adding each to the digest."""
        for graph in graphs:
            self.count += 1
            self._checksum.update(graph.to_json().encode())
            yield graph

    @property
    def sha256(self) -> str:
        return self._checksum.hexdigest()


class _ManifestEntry(NamedTuple):
    format: str
    graphs_sha256: str
    file_sha256: str


_MANIFEST = TypeAdapter(dict[str, _ManifestEntry])


def write_files(writers: FileWriters, directory: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Write the files of `writers` into `directory`. No file is replaced until all are complete.

    Raises `OonpError` if a file is one of `inputs`, or exists and `overwrite` is false.
    """
    for name in writers:
        guard_output(directory / name, inputs, overwrite=overwrite)
    with ExitStack() as stack:
        for name, write_file in writers.items():
            write_file(stack.enter_context(write_atomically(directory / name)))


def update_manifest(
    directory: Path, file_names: Iterable[str], format_name: str, graphs_sha256: str, *, remove_stale: bool
) -> list[str]:
    """Record that an export wrote `file_names` into `directory`, and return the names of the files removed.

    If `remove_stale`, remove each file that was exported in the same format from other graphs and is unmodified.
    """
    manifest_path = directory / MANIFEST_NAME
    try:
        recorded = _MANIFEST.validate_json(manifest_path.read_bytes()) if manifest_path.exists() else {}
    except ValidationError:
        raise OonpError(f"{manifest_path}: corrupt, so no earlier table was removed; delete it") from None
    entries = {path.name: recorded[path.name] for path in directory.iterdir() if path.name in recorded}
    entries |= {name: _ManifestEntry(format_name, graphs_sha256, _hash_file(directory / name)) for name in file_names}
    stale_names = [
        name
        for name, entry in sorted(entries.items())
        if remove_stale
        and entry.format == format_name
        and entry.graphs_sha256 != graphs_sha256
        and entry.file_sha256 == _hash_file(directory / name)
    ]
    for name in stale_names:
        (directory / name).unlink()
        del entries[name]
    with write_atomically(manifest_path) as temporary_path:
        temporary_path.write_bytes(_MANIFEST.dump_json(entries))
    return stale_names


def _hash_file(path: Path) -> str:
    if not path.is_file():  # a pipe or a device
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
