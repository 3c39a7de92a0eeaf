"""Distributes batches over a Ray cluster, with Ray Data."""

import logging
import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

from oonp.bundled import list_bundled_models
from oonp.errors import OonpError, require_extra
from oonp.jobs.pool import WorkerProcess
from oonp.jobs.task import Batch, ParseResult, Task
from oonp.runtime import count_usable_cores

LOCAL_ADDRESS = "local"
# Ray Data needs a materialized input, so the batches are split into datasets of about 100 MB of text at most.
_BATCHES_PER_DATASET = 1000
_LOCAL_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this binds a local Ray to loopback
}
_HEAD_NODE = {"node:__internal_head__": 0.001}  # the resource that schedules an actor on the head node
# Ray's Unix socket paths must fit in 103 bytes on macOS, where $TMPDIR is too long for that.
_TEMPORARY_ROOT = "/tmp" if os.name == "posix" else None


class Actor:
    """Runs the reader in a child process, so that a document that kills the reader does not kill the actor."""

    def __init__(self, task: Task) -> None:
        self._worker = WorkerProcess(task)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        """Return the pickled results of `row["batch"]`, or the pickled error that the command is to raise."""
        try:
            return {"results": pickle.dumps(self._worker.parse_batch(pickle.loads(row["batch"])))}
        except (OonpError, OSError) as error:
            return {"results": pickle.dumps(error)}


class DatasetDriver:
    """Executes datasets from an actor inside the cluster, because Ray Data cannot run in a Ray Client (`ray://`)."""

    def __init__(self, task: Task, actor_count: int, gpus_per_actor: float) -> None:
        self._task = task
        self._actor_count = actor_count
        self._gpus_per_actor = gpus_per_actor
        self._rows: Iterator[dict[str, bytes]] = iter(())

    def start_dataset(self, pickled_batches: Sequence[bytes]) -> None:
        """Start to parse `pickled_batches`, after the previous dataset has released its actors."""
        import ray.data

        next(self._rows, None)
        ray.data.DataContext.get_current().execution_options.preserve_order = True
        initial_size = min(self._actor_count, len(pickled_batches))
        rows = [{"batch": batch} for batch in pickled_batches]
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            Actor,
            fn_constructor_args=(self._task,),
            compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=initial_size, max_size=self._actor_count),
            num_cpus=1,
            num_gpus=self._gpus_per_actor,
        )
        self._rows = iter(dataset.iter_rows())

    def read_results(self) -> bytes:
        """Return the pickled results of the next batch."""
        return next(self._rows)["results"]


def parse_on_ray(address: str, task: Task, worker_count: int | None, batches: Iterable[Batch]) -> Iterator[ParseResult]:
    """Yield the results of `batches` in order, from `worker_count` actors (default: one for each CPU) at `address`.

    The results return to this process, so the nodes need access to neither the inputs nor the output.
    """
    task = replace(task, model=_resolve_path(task.model), ontology=_resolve_path(task.ontology))
    with _connect_to_ray(address) as ray:
        resources = ray.cluster_resources()
        actor_count = worker_count or max(int(resources.get("CPU", 1)), 1)
        if task.device != "cpu" and not resources.get("GPU"):
            raise OonpError("the Ray cluster has no GPU; use --device cpu")
        gpus_per_actor = 0 if task.device == "cpu" else min(resources["GPU"] / actor_count, 1)
        driver = ray.remote(num_cpus=0, resources=_HEAD_NODE)(DatasetDriver).remote(task, actor_count, gpus_per_actor)
        try:
            for pickled_batches in batched(map(pickle.dumps, batches), _BATCHES_PER_DATASET, strict=False):
                ray.get(driver.start_dataset.remote(pickled_batches))
                for _ in pickled_batches:
                    if isinstance(results := pickle.loads(ray.get(driver.read_results.remote())), Exception):
                        raise results
                    yield from results
        except ray.exceptions.RayError as error:
            raise OonpError(f"Ray failed ({type(error).__name__}); fix the cluster, and pass --resume") from None


def _resolve_path(name: str | None) -> str | None:
    """Make a path absolute, because an actor can start in another working directory."""
    return name if name is None or name in list_bundled_models() else str(Path(name).resolve())


@contextmanager
def _connect_to_ray(address: str) -> Iterator[Any]:
    os.environ |= _LOCAL_ENVIRONMENT if address == LOCAL_ADDRESS else {}
    with require_extra("ray", "--ray"):
        import ray
    with ExitStack() as stack:
        options: dict[str, Any] = {}
        if address == LOCAL_ADDRESS:
            # Ray spills documents into this directory, so it is private and is removed at the end.
            directory = tempfile.TemporaryDirectory(prefix="ray", dir=_TEMPORARY_ROOT, ignore_cleanup_errors=True)
            options = {"include_dashboard": False, "num_cpus": count_usable_cores()}
            options["_temp_dir"] = stack.enter_context(directory)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except ConnectionError, ValueError:
            raise OonpError(f"cannot connect to a Ray cluster at {address!r}; check the address") from None
        stack.callback(ray.shutdown)
        yield ray
