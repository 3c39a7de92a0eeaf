"""The inputs of a job: files, directories, globs and standard input, as one stream of documents with distinct ids."""

import glob
import os
import pkgutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from oonp.errors import OonpError
from oonp.files import decode_stream, iter_lines
from oonp.graph import Document
from oonp.graph.model import MAX_CHARACTERS, check_text
from oonp.io.inputs.base import Failure, InputFile, InputItem, InputWarning, ReadOptions, SourceDocument
from oonp.io.inputs.disk_counter import DiskCounter
from oonp.io.inputs.json_files import parse_json_lines
from oonp.io.inputs.records import convert_records

STANDARD_INPUT = "-"

# The reader of each suffix. It is imported on first use, so that a job loads only the libraries that it needs.
_SINGLE_DOCUMENT_READERS = {
    ".txt": "text_files:read_plain_text",
    ".md": "text_files:read_plain_text",
    ".rtf": "text_files:read_rtf",
    ".html": "html_files:read_html",
    ".htm": "html_files:read_html",
    ".eml": "email_files:read_email",
    ".docx": "word_files:read_word",
    ".pdf": "pdf_files:read_pdf",
}
_READERS = _SINGLE_DOCUMENT_READERS | {
    ".jsonl": "json_files:read_json_lines",
    ".ndjson": "json_files:read_json_lines",
    ".json": "json_files:read_json",
    ".csv": "csv_files:read_csv",
    ".tsv": "csv_files:read_csv",
    ".xlsx": "excel_files:read_excel",
    ".parquet": "parquet_files:read_parquet",
}

type _Source = InputFile | Failure | None
"""A file, an argument that could not be resolved, or None for standard input."""


class Inputs:
    """An iterable of the documents, failures and warnings of a job's inputs, in input order."""

    def __init__(self, arguments: Sequence[str], options: ReadOptions, own_files: Sequence[Path] = ()) -> None:
        """Resolve `arguments`: paths, globs, or `-`. Directories and globs exclude `own_files`, the job's outputs."""
        try:
            "a".encode(options.encoding or "utf-8")
        except LookupError:
            raise OonpError(f"unknown encoding {options.encoding!r}; use a name such as utf-8 or cp1252") from None
        self.options = options
        self.reads_standard_input = STANDARD_INPUT in arguments
        self.skipped_files: Counter[str] = Counter()
        """The number of files in directories and globs that are hidden or of an unknown type, by suffix."""
        self.duplicate_count = 0
        self.renamed_count = 0
        self.empty_count = 0
        self._own_files = {path.resolve() for path in own_files}
        self._sources = [source for argument in arguments for source in self._resolve_argument(argument)]

    @property
    def paths(self) -> list[Path]:
        """The files that are read, including `/dev/stdin` if standard input is."""
        paths = [source.path for source in self._sources if isinstance(source, InputFile)]
        return [*paths, Path("/dev/stdin")] if self.reads_standard_input else paths

    def count(self) -> int | None:
        """Return the number of documents and failures, or None if an input can be read only once."""
        if self.reads_standard_input or not all(path.is_file() for path in self.paths):
            return None
        return sum(
            sum(not isinstance(item, InputWarning) for item in self._read_source(source))
            if isinstance(source, InputFile) and _get_suffix(source.path) not in _SINGLE_DOCUMENT_READERS
            else 1
            for source in self._sources
        )

    def __iter__(self) -> Iterator[InputItem]:
        self.duplicate_count = self.renamed_count = self.empty_count = 0
        reported_encodings = set()
        with closing(DiskCounter()) as id_counts, closing(DiskCounter()) as content_counts:
            for source in self._sources:
                for item in self._read_source(source):
                    if isinstance(item, SourceDocument):
                        if content_counts.increment(f"{item.document.id!r}{item.document.text}") > 1:
                            self.duplicate_count += 1
                            continue
                        self.empty_count += not item.document.text.strip()
                        self._make_id_unique(item.document, id_counts)
                    yield item
                if isinstance(source, InputFile) and (encoding := source.detected_encoding):
                    if not encoding.startswith("utf") and encoding not in reported_encodings:
                        yield InputWarning(f"{source.path}: read as {encoding}, like similar files; see --encoding")
                    reported_encodings.add(encoding)

    def _make_id_unique(self, document: Document, id_counts: DiskCounter) -> None:
        if (count := id_counts.increment(document.id)) > 1:
            self.renamed_count += 1
            while id_counts.increment(f"{document.id}#{count}") > 1:
                count = id_counts.increment(document.id)
            document.id = f"{document.id}#{count}"

    def _resolve_argument(self, argument: str) -> Iterator[_Source]:
        path = Path(argument)
        if argument == STANDARD_INPUT:
            yield None
        elif path.is_dir():
            yield from self._walk_directory(path)
        elif path.exists():
            if _get_suffix(path) in _READERS:
                yield InputFile(path, _get_stem(Path(path.name)), self.options)
            else:
                yield Failure(f"{path}: unknown type of file; give one of {', '.join(_READERS)}")
        elif matches := [Path(match) for match in sorted(glob.glob(argument, recursive=True))]:  # noqa: PTH207
            yield from self._filter_files((match, Path(match.name)) for match in matches if match.is_file())
        else:
            yield Failure(f"{argument}: no such file or directory; check the path")

    def _walk_directory(self, directory: Path) -> Iterator[_Source]:
        errors: list[OSError] = []
        paths, visited = [], set()
        for root, subdirectories, names in os.walk(directory, onerror=errors.append, followlinks=True):
            if (real_path := Path(root).resolve()) in visited:
                subdirectories.clear()
            else:
                visited.add(real_path)
                subdirectories.sort()
                paths += [Path(root, name) for name in names]
        yield from self._filter_files((path, path.relative_to(directory)) for path in sorted(paths))
        yield from (Failure(f"{error.filename}: {error.strerror}; check its permissions") for error in errors)

    def _filter_files(self, paths: Iterable[tuple[Path, Path]]) -> Iterator[InputFile]:
        for path, relative_path in paths:
            if path.resolve() in self._own_files:
                continue
            if any(part.startswith((".", "~$")) for part in relative_path.parts):
                self.skipped_files["hidden"] += 1
            elif _get_suffix(path) not in _READERS:
                self.skipped_files[_get_suffix(path) or "no suffix"] += 1
            else:
                yield InputFile(path, _get_stem(relative_path), self.options)

    def _read_source(self, source: _Source) -> Iterator[InputItem]:
        """Yield the items of `source`. An exception becomes a failure, so that the other sources are still read."""
        if isinstance(source, Failure):
            yield source
            return
        try:
            if source is None:
                items = self._read_standard_input()
            else:
                items = pkgutil.resolve_name(f"{__package__}.{_READERS[_get_suffix(source.path)]}")(source)
            yield from map(_check_item, items)
        except OonpError as error:
            yield Failure(str(error))
        except Exception as error:
            name = source.path if source else "standard input"
            yield Failure(f"{name}: could not be read to its end ({type(error).__name__}); save it again")

    def _read_standard_input(self) -> Iterator[InputItem]:
        """Read JSON Lines if the input starts with a brace, and otherwise one document."""
        name = "standard input"
        stream = decode_stream(sys.stdin.buffer, name, self.options.encoding, "surrogateescape")
        lines, head = iter_lines(stream, name), [""]
        while not head[-1].strip() and (line := next(lines, "")):
            head.append(line)
        if head[-1].lstrip().startswith("{"):
            yield from convert_records(parse_json_lines(chain(head[1:], lines), name), name, "stdin", self.options)
        else:
            text = "".join(head) + stream.read(MAX_CHARACTERS + 1)
            yield SourceDocument(name, Document.model_construct(id="stdin", text=text))


def _check_item(item: InputItem) -> InputItem:
    if isinstance(item, SourceDocument):
        try:
            check_text(item.document.text)
        except OonpError as error:
            return Failure(f"{item.location}: {error}")
    return item


def _get_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _get_stem(relative_path: Path) -> str:
    path = relative_path.with_suffix("") if relative_path.suffix.lower() == ".gz" else relative_path
    # A file name need not be valid Unicode, and an id must be.
    return path.with_suffix("").as_posix().encode(errors="backslashreplace").decode()
