"""Distributes batches over worker processes on this machine."""

import multiprocessing
import os
import signal
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from multiprocessing.connection import Connection
from queue import LifoQueue

from oonp.errors import OonpError
from oonp.jobs.task import Batch, BatchError, ParseResult, Task, Worker, parse_with_bisection
from oonp.runtime import count_usable_cores

# Reading ahead keeps the other workers busy while one parses a long document.
_PREFETCHED_BATCHES_PER_WORKER = 4


def parse_locally(task: Task, worker_count: int | None, batches: Iterable[Batch]) -> Iterator[ParseResult]:
    """Yield the results of `batches` in order, from `worker_count` processes (default: one for each core).

    With a single worker or a single batch, parsing stays in this process.
    """
    batches = iter(batches)
    first_batches = list(islice(batches, 2))
    if not first_batches:
        return
    batches = chain(first_batches, batches)
    worker_count = 1 if len(first_batches) == 1 else worker_count or count_usable_cores()
    if worker_count == 1:
        yield from chain.from_iterable(map(Worker(task).parse_batch, batches))
        return
    workers = [WorkerProcess(task) for _ in range(worker_count)]
    idle_workers: LifoQueue[WorkerProcess] = LifoQueue()
    for worker in workers:
        idle_workers.put(worker)

    def parse_batch(batch: Batch) -> list[ParseResult]:
        worker = idle_workers.get()
        try:
            return worker.parse_batch(batch)
        finally:
            idle_workers.put(worker)

    with ThreadPoolExecutor(worker_count) as executor:
        try:
            buffer_size = _PREFETCHED_BATCHES_PER_WORKER * worker_count
            yield from chain.from_iterable(executor.map(parse_batch, batches, buffersize=buffer_size))
        finally:
            for worker in workers:
                worker.close()


class WorkerProcess:
    """A `Worker` in a child process, which starts on first use and restarts if it dies.

    Only the parent and the child hold the pipe, so each gets EOF when the other exits. A shared queue would not.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._process: multiprocessing.process.BaseProcess | None = None
        self._connection: Connection | None = None
        self._is_closed = False

    def parse_batch(self, batch: Batch) -> list[ParseResult]:
        """Return one result for each document of `batch`, in order. A document that kills the process fails alone."""
        return parse_with_bisection(self._parse_all, batch)

    def start(self) -> Connection:
        """Start the process, wait until it has loaded the reader, and return the connection to it."""
        # A forked process would inherit the other workers' pipes, and locks held by threads that no longer run.
        context = multiprocessing.get_context("spawn")
        parent_connection, child_connection = context.Pipe()
        load_error: Exception | None = OonpError("a worker died while it loaded the model; try fewer --workers")
        if not self._is_closed:
            process = context.Process(target=_run_worker, args=(self._task, child_connection), daemon=True)
            process.start()
            self._process = process
            child_connection.close()
            with suppress(EOFError, OSError):
                load_error = parent_connection.recv()
        if load_error:
            raise load_error
        self._connection = parent_connection
        return parent_connection

    def close(self) -> None:
        """Kill the process, and prevent a restart."""
        self._is_closed = True
        if self._process:
            self._process.kill()

    def _parse_all(self, batch: Batch) -> list[ParseResult]:
        connection = self._connection or self.start()
        try:
            connection.send(batch)
            return connection.recv()
        except EOFError, OSError:
            self._connection = None
            raise BatchError("its worker died, perhaps out of memory; try fewer --workers") from None


def _run_worker(task: Task, connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    with suppress(EOFError, ConnectionError):
        try:
            worker = Worker(task, threads=1)
        except (OonpError, OSError) as error:
            connection.send(error)
            return
        connection.send(None)
        while True:
            connection.send(worker.parse_batch(connection.recv()))
