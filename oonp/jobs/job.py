"""Runs a task over a job's inputs. The failure of one document does not stop the others."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator

from oonp.errors import OonpError
from oonp.inference.batching import iter_batches
from oonp.io.inputs import Failure, Inputs, InputWarning
from oonp.io.inputs.base import SourceDocument
from oonp.jobs.task import Batch, DocumentFailure, ParseResult, Task
from oonp.jobs.writers import Writer
from oonp.text.language import check_language

type Runner = Callable[[Iterable[Batch]], Iterator[ParseResult]]
"""Yields the results of batches in order, from this machine or from a cluster."""


class Job:
    """Parses `inputs` as `task` describes, and passes each warning and failure message to `report_message`."""

    def __init__(self, task: Task, inputs: Inputs, report_message: Callable[[str], None]) -> None:
        self._ontology, self.parser_record = task.describe_reader()
        self._device = task.device
        self._inputs = inputs
        self._report_message = report_message
        self.failures: list[str] = []
        self.parsed_count = 0
        self.stored_count = 0
        """The number of documents that were skipped because an earlier run stored their graphs."""

    @property
    def completed_count(self) -> int:
        """The number of input documents that need no more work."""
        return self.parsed_count + self.stored_count + len(self.failures) + self._inputs.duplicate_count

    def compute_fingerprint(self) -> str:
        """Return a digest of the model, the options, and the path, size and modification time of each input."""
        statuses = [(path.resolve(), path.stat()) for path in self._inputs.paths if path.exists()]
        files = [(str(path), status.st_size, status.st_mtime_ns) for path, status in statuses]
        settings = (self.parser_record.sha256, self.parser_record.options, self._device, self._inputs.options)
        return hashlib.sha256(ascii((settings, files)).encode()).hexdigest()

    def iter_lines(self, runner: Runner, writer: Writer) -> Generator[bytes]:
        """Yield, in input order, the graph of each document that `writer` selects, as a line of JSON."""
        for result in runner(iter_batches(self._iter_documents(writer), lambda source: len(source.document.text))):
            if isinstance(result, DocumentFailure):
                self._record_failure(result.message)
            else:
                self.parsed_count += 1
                yield result

    def _iter_documents(self, writer: Writer) -> Iterator[SourceDocument]:
        for item in self._inputs:
            match self._select_document(item, writer) if isinstance(item, SourceDocument) else item:
                case Failure(message):
                    self._record_failure(message)
                case InputWarning(message):
                    self._report_message(message)
                case None:
                    self.stored_count += 1
                case SourceDocument() as source:
                    yield source

    def _select_document(self, source: SourceDocument, writer: Writer) -> SourceDocument | Failure | None:
        selected = writer.select_document(source)
        if isinstance(selected, Failure):  # it failed before an interruption; recover the most common cause
            try:
                check_language(source.document.text, self._ontology.language)
            except OonpError as error:
                return Failure(f"{source.location}: {error}")
        return selected

    def _record_failure(self, message: str) -> None:
        self.failures.append(message)
        self._report_message(message)
