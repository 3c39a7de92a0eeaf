"""Decodes input files, and writes output files without corrupting existing ones."""

import codecs
import gzip
import io
import re
import shutil
import stat
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from oonp.errors import OonpError

MAX_FILE_BYTES = 200 * 2**20
"""The limit on the decompressed size of a file that is read whole. Streamed files have no limit."""
MAX_LINE_CHARACTERS = 64 * 2**20
PARTIAL = ".partial-"
"""The name prefix of the directory in which `write_atomically` stages a file."""

_MAX_COMPRESSION_RATIO = 500
_SAMPLE_BYTES = 4 * 2**20
# The legacy encodings that are read without `--encoding`, and those that detection has to rule out.
_DEFAULT_ENCODINGS = ("cp1252", "gb18030")
_OTHER_ENCODINGS = [
    *("cp850", "cp874", "cp932", "cp949", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("big5", "euc-jp", "koi8-r", "mac-roman"),
]
_MIN_RELATIVE_CONFIDENCE = 0.9
_CURLY_QUOTES = b"\x91\x92\x93\x94"
# A non-ASCII byte in a word, other than the punctuation that the Windows code pages share.
_NON_ASCII_LETTER = re.compile(
    rb"(?![\x85\x91-\x97\xa0\xb0])(?:[\x80-\xff][A-Za-z\x80-\xff]|(?<=[A-Za-z\x80-\xff])[\x80-\xff])"
)


def read_text(path: Path, encoding: str | None = None, limit: int = MAX_FILE_BYTES) -> str:
    """Return a file's text, decoded as by `open_text`. More than `limit` characters raise `OonpError`."""
    with open_text(path, encoding) as stream:
        return read_stream(stream, str(path), limit)


def read_stream(stream: TextIO, name: str, limit: int = MAX_FILE_BYTES) -> str:
    """Return the rest of `stream`. More than `limit` characters raise an `OonpError` that starts with `name`."""
    text = stream.read(limit + 1)
    if len(text) > limit:
        raise OonpError(f"{name}: over the limit of {limit:,} characters; split it")
    return text


def iter_lines(stream: TextIO, name: str) -> Iterator[str]:
    """Yield the lines of `stream`. One over `MAX_LINE_CHARACTERS` raises an `OonpError` that starts with `name`."""
    while line := stream.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise OonpError(f"{name}: a line is over the limit of {MAX_LINE_CHARACTERS:,} characters; split it")
        yield line


@contextmanager
def open_text(path: Path, encoding: str | None = None, *, errors: str = "strict") -> Iterator[TextIO]:
    """Open a plain or gzipped file, decoded as by `decode_stream`. I/O and decoding errors raise `OonpError`."""
    try:
        with open_binary(path) as stream:
            yield decode_stream(stream, str(path), encoding, errors)
    except UnicodeError:
        raise OonpError(f"{path}: not all in one encoding; save it as UTF-8, or pass --encoding") from None


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, decompressing it if its suffix is `.gz`. I/O errors raise `OonpError`."""
    try:
        with _open_gzip(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise OonpError(f"{path}: truncated or corrupt gzip file; copy it again") from None
    except OSError as error:
        raise OonpError(f"{path}: {error.strerror}; check the path and its permissions") from None


def _open_gzip(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        compressed_size = stream.seek(max(path.stat().st_size - 4, 0))
        size = int.from_bytes(stream.read(), "little")  # the ISIZE trailer
    if size > max(MAX_FILE_BYTES, _MAX_COMPRESSION_RATIO * compressed_size):
        raise OonpError(
            f"{path}: truncated gzip file, or a compression ratio over {_MAX_COMPRESSION_RATIO}; check its source"
        )
    return cast(IO[bytes], gzip.open(path))


def decode_stream(stream: IO[bytes], name: str, encoding: str | None, errors: str = "strict") -> TextIO:
    """Wrap `stream` as text, keeping its line endings and dropping a byte order mark.

    If `encoding` is None, it is detected from the first 4 MiB. `name` identifies the stream in error messages.
    """
    buffered = io.BufferedReader(cast(io.RawIOBase, stream), _SAMPLE_BYTES)
    codec = codecs.lookup(encoding or _detect_encoding(buffered.peek(), name)).name
    return io.TextIOWrapper(buffered, "utf-8-sig" if codec == "utf-8" else codec, errors, newline="")


def _detect_encoding(sample: bytes, name: str) -> str:
    if _is_utf8(sample):
        return "utf-8"
    import chardet

    # A byte order mark, UTF-16's zero bytes or an HTML charset declaration is conclusive.
    result = chardet.detect(sample, prefer_superset=True)
    if result["encoding"] is None:
        raise OonpError(f"{name}: binary, or in an unknown encoding; save it as UTF-8, or pass --encoding")
    if result["confidence"] >= 0.95 and result["encoding"] != "ascii":
        return result["encoding"]
    # The surrounding English would outweigh a foreign name, so only the words with non-ASCII letters are compared.
    words = filter(_NON_ASCII_LETTER.search, sample.split())
    evidence = b" ".join(word.strip(_CURLY_QUOTES) if re.search(rb"[A-Za-z]{2}", word) else word for word in words)
    if not evidence:
        return "cp1252"
    ranking = chardet.detect_all(
        evidence, ignore_threshold=True, include_encodings=[*_DEFAULT_ENCODINGS, *_OTHER_ENCODINGS]
    )
    encodings = [codecs.lookup(result["encoding"] or "cp1252").name for result in ranking]
    best_text = evidence.decode(encodings[0], "replace")
    for encoding, result in zip(encodings, ranking, strict=True):
        is_tied = result["confidence"] >= _MIN_RELATIVE_CONFIDENCE * ranking[0]["confidence"]
        if encoding in _DEFAULT_ENCODINGS and (is_tied or evidence.decode(encoding, "replace") == best_text):
            return encoding
    raise OonpError(f"{name}: not UTF-8, and possibly {encodings[0]}; save it as UTF-8, or pass --encoding")


def _is_utf8(sample: bytes) -> bool:
    """Return whether `sample` is mostly valid UTF-8, so that one corrupt line cannot change a file's encoding."""
    text = sample.decode(errors="ignore")
    invalid_count = len(sample) - len(text.encode())
    multibyte_count = len(text) - len(text.encode("ascii", errors="ignore"))
    return invalid_count <= multibyte_count and sample.count(0) <= max(len(sample) // 20, 1)


def guard_output(output: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Raise `OonpError` if `output` is one of `inputs`, or if it exists and `overwrite` is false."""
    if not output.is_file():
        return
    if any(path.is_file() and path.samefile(output) for path in inputs):
        raise OonpError(f"{output}: is also an input; choose another output")
    if not overwrite:
        raise OonpError(f"{output}: already exists; choose another output, or pass --overwrite")


def write_texts(texts: Mapping[Path, str], inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Write each text to its path in UTF-8, after `guard_output` has accepted every path."""
    for path in texts:
        guard_output(path, inputs, overwrite=overwrite)
    for path, text in texts.items():
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(text.encode())


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` once the block ends without an exception.

    The temporary file is in a directory that only the owner can enter. It inherits the mode and the group of an
    existing `path`.
    """
    if path.is_dir():
        raise OonpError(f"{path}: is a directory; name a file")
    if path.exists() and not path.is_file():  # a device or a pipe
        yield path
        return
    staging_directory = path.with_name(f"{PARTIAL}{path.name}.d")
    shutil.rmtree(staging_directory, ignore_errors=True)  # left by a killed process
    staging_directory.mkdir(mode=0o700, parents=True)
    try:
        yield (temporary_path := staging_directory / path.name)
        if path.exists():
            _copy_permissions(path, temporary_path)
        temporary_path.replace(path)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)


def _copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    mode = stat.S_IMODE(status.st_mode)
    if target.stat().st_gid != status.st_gid:
        try:
            shutil.chown(target, group=status.st_gid)
        except PermissionError:  # the group permissions would apply to a different group
            mode &= ~stat.S_IRWXG
    target.chmod(mode)
