"""Labels documents: request, alignment, one correction, repair."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from oonp.graph import Document, Graph
from oonp.graph.validation import find_violations
from oonp.io.inputs import Failure, SourceDocument
from oonp.labeling.chunking import merge_chunk, split_text
from oonp.labeling.client import ChatClient, RequestError
from oonp.labeling.prompt import Message, build_continuation, build_correction
from oonp.labeling.reply import ParsedReply, parse_reply
from oonp.labeling.reply_schema import build_reply_schema
from oonp.ontology import Ontology
from oonp.transitions.repair import rebuild_valid_graph

# Results are yielded in input order, so one slow document would otherwise idle the other threads.
_QUEUED_DOCUMENTS_PER_THREAD = 64


class LabeledDocument(NamedTuple):
    """A valid graph, with counts of `missing` and `ambiguous` quotes, and of chunks `corrected` and `repaired`."""

    graph: Graph
    counts: Counter[str]


class _Attempt(NamedTuple):
    reply: ParsedReply
    merged_graph: Graph
    violations: list[str]


class Labeler:
    """Labels documents under `ontology` through `client`. Each request is `prompt`, then one chunk of a document."""

    def __init__(self, ontology: Ontology, prompt: Sequence[Message], client: ChatClient, chunk_size: int) -> None:
        self._ontology = ontology
        self._prompt = prompt
        self._client = client
        self._chunk_size = chunk_size
        self._schema = build_reply_schema(ontology)

    def label_documents(
        self, sources: Iterable[SourceDocument], concurrency: int
    ) -> Generator[LabeledDocument | Failure]:
        """Yield a result for each of `sources`, in order, with at most `concurrency` requests in flight."""
        with ThreadPoolExecutor(concurrency) as executor:
            try:
                buffer_size = concurrency * _QUEUED_DOCUMENTS_PER_THREAD
                yield from executor.map(self._label_source, sources, buffersize=buffer_size)
            except BaseException:
                self._client.stop("the job was interrupted")
                raise

    def _label_source(self, source: SourceDocument) -> LabeledDocument | Failure:
        try:
            return self._label_document(source.document)
        except RequestError as error:
            return Failure(f"{source.location}: {error}")

    def _label_document(self, document: Document) -> LabeledDocument:
        graph = Graph(**dict(document))
        counts: Counter[str] = Counter()
        chunks = list(split_text(document.text, self._chunk_size))
        for number, (offset, text) in enumerate(chunks, 1):
            # Models restart their ids in each chunk. With the prefix, only a deliberate reference equals an earlier id.
            id_prefix = f"part{number}:" if len(chunks) > 1 else ""
            attempt = self._request_labels(graph, offset, text, id_prefix)
            if attempt.violations:
                counts["corrected"] += 1
                dropped_quotes = [message for kind, message in attempt.reply.warnings if kind == "missing"]
                correction = build_correction(attempt.reply.text, attempt.violations + dropped_quotes)
                with suppress(RequestError):  # the first reply can still be repaired
                    second_attempt = self._request_labels(graph, offset, text, id_prefix, correction)
                    attempt = min(second_attempt, attempt, key=lambda candidate: len(candidate.violations))
            counts["repaired"] += bool(attempt.violations)
            counts.update(warning.kind for warning in attempt.reply.warnings)
            graph = attempt.merged_graph
        return LabeledDocument(rebuild_valid_graph(graph, self._ontology), counts)

    def _request_labels(
        self, graph: Graph, offset: int, text: str, id_prefix: str, correction: Sequence[Message] = ()
    ) -> _Attempt:
        """Request labels for the chunk `text`, merge them into `graph`, and find the violations that they add."""
        messages = [*self._prompt, *build_continuation(graph.objects), *correction, {"role": "user", "content": text}]
        known_objects = {obj.id: obj for obj in graph.objects}
        parse = partial(parse_reply, text=text, ontology=self._ontology, known_objects=known_objects)
        reply = self._client.fetch_reply(self._client.endpoint.build_request(messages, self._schema), parse)
        merged_graph = merge_chunk(graph, reply.graph, offset, id_prefix, self._ontology)
        earlier_violations = set(map(str, find_violations(graph, self._ontology)))
        violations = reply.reference_errors + [
            violation.replace(id_prefix, "")
            for violation in map(str, find_violations(merged_graph, self._ontology))
            if violation not in earlier_violations
        ]
        return _Attempt(reply, merged_graph, violations)
