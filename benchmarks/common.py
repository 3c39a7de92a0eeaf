"""Times functions and `oonp` commands."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil  # type: ignore[import-untyped]

_SAMPLING_INTERVAL = 0.05


class CommandUsage(NamedTuple):
    seconds: float
    main_megabytes: float
    worker_megabytes: float
    """The peak resident size of the largest descendant process."""


def time_call(function: Callable[[], object]) -> float:
    """Return the wall time of `function`, in seconds."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def run_command(*arguments: object, sample_memory: bool = False) -> CommandUsage:
    """Run `oonp` with `arguments` in a new process. The sizes are 0 unless `sample_memory` is set."""
    command = [sys.executable, "-m", "oonp", *map(str, arguments)]
    start_time, main_peak, worker_peak = time.perf_counter(), 0, 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while sample_memory and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                main_peak = max(main_peak, process.memory_info().rss)
                worker_peak = max([worker_peak, *(child.memory_info().rss for child in process.children(True))])
            time.sleep(_SAMPLING_INTERVAL)
        if exit_status := process.wait():
            raise subprocess.CalledProcessError(exit_status, command)
    return CommandUsage(time.perf_counter() - start_time, main_peak / 2**20, worker_peak / 2**20)


def run_parse(
    texts: Iterable[str], output: Path, model: str, *options: str, sample_memory: bool = False
) -> CommandUsage:
    """Write `texts` to a file beside `output`, and measure `oonp parse` with `options` on that file."""
    input_path = output.with_name("input.jsonl")
    with input_path.open("w") as stream:
        stream.writelines(f"{json.dumps({'id': str(index), 'text': text})}\n" for index, text in enumerate(texts))
    arguments = (input_path, "-o", output, "--overwrite", "--model", model, *options)
    return run_command("parse", *arguments, sample_memory=sample_memory)
