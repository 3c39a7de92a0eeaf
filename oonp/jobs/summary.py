"""Reads the identity of a stored graph without decoding its objects, which would dominate the time of an update."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from oonp.errors import OonpError


class _Header(msgspec.Struct):
    id: str
    text: str
    date: Any = None
    meta: Any = None
    spans: Any = None
    duplicate_of: str | None = None
    parsed_by: dict[str, Any] | None = None


_DECODER = msgspec.json.Decoder(_Header)
_ENCODER = msgspec.json.Encoder(order="sorted")


class GraphSummary(NamedTuple):
    """A graph's id and duplicate mark, with digests of the document that it was parsed from."""

    id: str
    text_digest: bytes | None
    """None if the text is blank."""
    context_digest: bytes
    """Covers `date`, `meta` and `spans`."""
    duplicate_of: str | None


def summarize_json(line: bytes | str) -> GraphSummary:
    """Return the summary of `line`, the JSON of a graph or of a document."""
    return _summarize(_DECODER.decode(line))


def read_summaries(
    lines: Iterable[bytes], path: Path, check_parser: Callable[[dict[str, Any] | None, Path], None] | None = None
) -> Iterator[GraphSummary]:
    """Yield the summary of each of `lines`, which come from `path`. `check_parser` receives each `parsed_by`."""
    for line_number, line in enumerate(lines, 1):
        try:
            header = _DECODER.decode(line)
        except ValueError:
            raise OonpError(
                f"{path}:{line_number}: not a graph; fix the line, or pass --overwrite to restart"
            ) from None
        if check_parser:
            check_parser(header.parsed_by, path)
        yield _summarize(header)


def _summarize(header: _Header) -> GraphSummary:
    text_digest = _compute_digest(header.text.encode()) if header.text.strip() else None
    context_digest = _compute_digest(_ENCODER.encode((header.date, header.meta, header.spans)))
    return GraphSummary(header.id, text_digest, context_digest, header.duplicate_of)


def _compute_digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()
