"""The `oonp` command, changed so that a job cannot finish before its test has interrupted it.

The process that receives the last batch (a worker or a Ray actor) blocks while the directory `$BARRIER_DIRECTORY`
exists, and creates a file in it that is named after its process id.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from oonp.cli import program
from oonp.inference.batching import iter_batches
from oonp.jobs import job

BATCH_SIZE = 32


class BlockingBatch(list):
    """A batch that blocks the process that unpickles it."""

    def __reduce__(self):
        return wait_at_barrier, (Path(os.environ["BARRIER_DIRECTORY"]), list(self))


def wait_at_barrier(barrier_directory, batch):
    with suppress(FileNotFoundError):
        while True:
            (barrier_directory / str(os.getpid())).touch()
            time.sleep(0.05)
    return batch


def list_batches(documents, get_length):
    *batches, last_batch = iter_batches(documents, get_length, BATCH_SIZE)
    return [*batches, BlockingBatch(last_batch)]


def main():
    job.iter_batches = list_batches
    program()
