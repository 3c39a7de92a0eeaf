"""The types and error handling that the readers of all file types share."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from oonp.errors import OonpError
from oonp.files import MAX_FILE_BYTES, open_binary, open_text, read_stream
from oonp.graph import Document
from oonp.ontology.dates import DateOrder


@dataclass(frozen=True)
class ReadOptions:
    """The `oonp parse` options of the same names."""

    text_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None
    date_column: str | None = None
    date_order: DateOrder | None = None


class Failure(NamedTuple):
    """A document or a file that could not be read. The message gives its location, the cause and the fix."""

    message: str


class InputWarning(NamedTuple):
    """A choice that a reader made, or content that it skipped."""

    message: str


class SourceDocument(NamedTuple):
    """A document and its location, such as `cases.csv:3`."""

    location: str
    document: Document
    given_id: str | None = None
    """The id in the input, before any suffix makes it unique. None if the id was generated from a row number."""


class Record(NamedTuple):
    """A table row or a JSON object, with its 1-based line, row or element number."""

    number: int
    fields: dict[str, Any]


type Diagnostic = Failure | InputWarning
type InputItem = SourceDocument | Diagnostic


@dataclass
class InputFile:
    """A file to be read."""

    path: Path
    stem: str
    """The path relative to the input directory, without suffixes: the id of a file that is one document."""
    options: ReadOptions
    detected_encoding: str | None = None

    @contextmanager
    def open_text(self, *, errors: str = "strict") -> Iterator[TextIO]:
        """Open the file in `options.encoding`, or else detect the encoding and set `detected_encoding`."""
        with open_text(self.path, self.options.encoding, errors=errors) as stream:
            self.detected_encoding = None if self.options.encoding else stream.encoding
            yield stream

    def read_text(self, limit: int = MAX_FILE_BYTES) -> str:
        """Return the file's text. More than `limit` characters raise `OonpError`."""
        with self.open_text() as stream:
            return read_stream(stream, str(self.path), limit)

    def read_bytes(self) -> bytes:
        """Return the file's decompressed content. More than `MAX_FILE_BYTES` raise `OonpError`."""
        with open_binary(self.path) as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise OonpError(f"{self.path}: over the limit of {MAX_FILE_BYTES:,} bytes; split it")
        return content

    def create_document(self, text: str, **fields: Any) -> SourceDocument:
        """Return the whole file as one document with `text` and the other `Document` fields."""
        return SourceDocument(str(self.path), Document.model_construct(id=self.stem, text=text, **fields), self.stem)


@contextmanager
def translate_errors(path: Path, file_type: str, *, is_zip: bool = False) -> Iterator[None]:
    """Check the size of `path`, and raise `OonpError` for any exception of the library that reads it as `file_type`."""
    try:
        size = path.stat().st_size
        if is_zip and size <= MAX_FILE_BYTES:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        if size > MAX_FILE_BYTES:
            raise OonpError(f"{path}: holds {size:,} bytes, over the limit of {MAX_FILE_BYTES:,}; split it")
        yield
    except OonpError:
        raise
    except Exception as error:  # the libraries have no common base class, and also raise built-in exceptions
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        raise OonpError(
            f"{path}: corrupt, encrypted or not {file_type} ({cause}); save it again, without a password"
        ) from None
