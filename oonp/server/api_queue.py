"""A bounded queue that batches the documents of concurrent requests for the worker processes."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import NamedTuple

from oonp.errors import OonpError
from oonp.inference.batching import BATCH_SIZE, iter_batches
from oonp.io.inputs.base import SourceDocument
from oonp.jobs.pool import WorkerProcess
from oonp.jobs.task import DocumentFailure, ParseResult

MAX_QUEUED_CHARACTERS = 20_000_000
# An idle worker waits this long after the first document, so that simultaneous requests share a batch.
_BATCH_DELAY_SECONDS = 0.005


class QueueFullError(Exception):
    """The queue has no capacity for a request's documents."""


class _Entry(NamedTuple):
    source: SourceDocument
    result: asyncio.Future[ParseResult]


class BatchQueue:
    """Feeds `workers`, and holds at most `max_documents` documents, including those that are being parsed."""

    def __init__(self, workers: Sequence[WorkerProcess], max_documents: int) -> None:
        self._workers = workers
        self._executor = ThreadPoolExecutor(len(workers))  # the default executor has at most 32 threads
        self._max_documents = max_documents
        self._entries: deque[_Entry] = deque()
        self._has_entries = asyncio.Event()
        self._character_count = 0
        self.document_count = 0

    @asynccontextmanager
    async def run_consumers(self) -> AsyncIterator[None]:
        """Dispatch batches to the workers within the context."""
        consumers = [asyncio.create_task(self._consume_batches(worker)) for worker in self._workers]
        try:
            yield
        finally:
            for consumer in consumers:
                consumer.cancel()

    async def parse_documents(self, sources: Sequence[SourceDocument]) -> list[ParseResult]:
        """Return the result for each of `sources`, in order. Raise `QueueFullError` if they do not all fit."""
        document_count = self.document_count + len(sources)
        character_count = self._character_count + _count_characters(sources)
        if document_count > self._max_documents or character_count > MAX_QUEUED_CHARACTERS:
            raise QueueFullError
        self.document_count, self._character_count = document_count, character_count
        entries = [_Entry(source, asyncio.get_running_loop().create_future()) for source in sources]
        self._entries.extend(entries)
        self._has_entries.set()
        # Cancelling the request must not cancel a future that a consumer will still complete.
        return [await asyncio.shield(entry.result) for entry in entries]

    async def _consume_batches(self, worker: WorkerProcess) -> None:
        while True:
            await self._has_entries.wait()
            await asyncio.sleep(_BATCH_DELAY_SECONDS)
            if not (entries := self._take_batch()):
                self._has_entries.clear()
                continue
            sources = [entry.source for entry in entries]
            try:
                results = await asyncio.get_running_loop().run_in_executor(self._executor, worker.parse_batch, sources)
            except (OonpError, OSError) as error:  # the worker died and could not restart
                results = [DocumentFailure("internal_error", str(error))] * len(sources)
            self.document_count -= len(sources)
            self._character_count -= _count_characters(sources)
            for entry, result in zip(entries, results, strict=True):
                entry.result.set_result(result)

    def _take_batch(self) -> list[_Entry]:
        """Remove and return at most one worker's share of the documents, so that no other worker stays idle."""
        batch_size = min(math.ceil(self.document_count / len(self._workers)), BATCH_SIZE)
        batch = next(iter_batches(self._entries, lambda entry: len(entry.source.document.text), batch_size), [])
        return [self._entries.popleft() for _ in batch]


def _count_characters(sources: Sequence[SourceDocument]) -> int:
    return sum(len(source.document.text) for source in sources)
