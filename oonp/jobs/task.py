"""The settings of a parse, and the worker that applies them to batches of documents."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import oonp
from oonp.bundled import MANIFEST, find_model
from oonp.errors import OonpError
from oonp.graph.model import ParserRecord
from oonp.io.inputs.base import SourceDocument
from oonp.model.artifacts import read_manifest
from oonp.ontology import Ontology
from oonp.ontology.dates import DateOrder
from oonp.runtime import disable_gc

if TYPE_CHECKING:
    from oonp.inference.reader import ParseFailure

type Batch = Sequence[SourceDocument]


class DocumentFailure(NamedTuple):
    """A document that gave no graph. `message` names its location, the cause and the fix."""

    code: Literal["invalid_document", "internal_error"]
    message: str


type ParseResult = bytes | DocumentFailure
"""A graph is passed between processes as its line of JSON, with the line end."""


class BatchError(Exception):
    """At least one document of a batch broke the reader or killed its process. The message is the cause."""


@dataclass(frozen=True)
class Task:
    """Selects the reader and its options. Without a `model`, the reader applies the rules of `ontology`."""

    model: str | None = None
    ontology: str | None = None
    device: str = "cpu"
    core: str = "symbolic"
    trace: bool = False
    min_confidence: float = 0.0
    date_order: DateOrder | None = None

    def __post_init__(self) -> None:
        if self.model and self.ontology:
            raise OonpError("a model has its own ontology; give --model or --ontology, not both")
        if not 0 <= self.min_confidence <= 1:
            raise OonpError(f"--min-confidence is {self.min_confidence}; give a fraction from 0 to 1")

    def describe_reader(self) -> tuple[Ontology, ParserRecord]:
        """Return the reader's ontology and the `parsed_by` record of its graphs, without loading any weights."""
        if self.model is None:
            ontology = oonp.load_ontology(str(self.ontology))
            name, content = f"{ontology.name} (rules only)", ontology.source.encode()
        else:
            directory = find_model(self.model)
            _, ontology = read_manifest(directory)
            # The manifest holds the checksums of the model's other files.
            name, content = directory.resolve().name, (directory / MANIFEST).read_bytes()
        options = {key: value for key in ("trace", "min_confidence", "date_order") if (value := getattr(self, key))}
        return ontology, ParserRecord(model=name, sha256=hashlib.sha256(content).hexdigest(), options=options or None)


class Worker:
    """Holds a loaded reader, whose encoder uses `threads` threads (default: one for each core)."""

    def __init__(self, task: Task, threads: int | None = None) -> None:
        self._task = task
        if task.model is None:
            self._reader = oonp.from_ontology(str(task.ontology), core=task.core)
        else:
            self._reader = oonp.load(task.model, device=task.device, threads=threads, core=task.core)
        _, self._parser_record = task.describe_reader()

    def parse_batch(self, batch: Batch) -> list[ParseResult]:
        """Return one result for each document of `batch`, in order."""
        return parse_with_bisection(self._parse_all, batch)

    @disable_gc()
    def _parse_all(self, batch: Batch) -> list[ParseResult]:
        results: list[ParseResult] = []

        def append_failure(failure: ParseFailure) -> None:
            results.append(DocumentFailure("invalid_document", f"{batch[len(results)].location}: {failure.error}"))

        try:
            for graph in self._reader.pipe(
                [source.document for source in batch],
                trace=self._task.trace,
                min_confidence=self._task.min_confidence,
                date_order=self._task.date_order,
                on_error=append_failure,
            ):
                # `--update` compares the stored spans with those of the input.
                graph.spans, graph.parsed_by = batch[len(results)].document.spans, self._parser_record
                results.append(f"{graph.to_json()}\n".encode())
        except Exception as error:
            # Only the type is reported, because the message could quote confidential text.
            raise BatchError(f"the reader raised {type(error).__name__}; report this bug") from None
        return results


def parse_with_bisection(parse_all: Callable[[Batch], list[ParseResult]], batch: Batch) -> list[ParseResult]:
    """Return `parse_all(batch)`, or on `BatchError` retry each half, so that only the faulty documents fail.

    A single document is tried twice, because a worker can also die of an external cause.
    """
    for _ in range(2 if len(batch) == 1 else 1):
        try:
            return parse_all(batch)
        except BatchError as error:
            cause = str(error)
    if len(batch) == 1:
        return [DocumentFailure("internal_error", f"{batch[0].location}: {cause}")]
    middle = len(batch) // 2
    return parse_with_bisection(parse_all, batch[:middle]) + parse_with_bisection(parse_all, batch[middle:])
