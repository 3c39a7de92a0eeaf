"""The progress bar of `oonp parse`."""

from collections.abc import Iterator
from threading import Thread

from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TimeRemainingColumn
from rich.text import Text

from oonp.cli.common import create_console
from oonp.io.inputs import Inputs
from oonp.jobs.job import Job


class _RateColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{task.speed:,.0f} a second" if task.speed else "")


def track_progress(lines: Iterator[bytes], job: Job, inputs: Inputs) -> Iterator[bytes]:
    """Yield `lines`, and show the progress of `job` through `inputs` on standard error."""
    columns = (BarColumn(), MofNCompleteColumn(), _RateColumn(), TimeRemainingColumn(), "left")
    with Progress(*columns, console=create_console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task_id = bar.add_task("", total=None)
        # The inputs are counted in the background, so that parsing starts immediately.
        Thread(target=lambda: bar.update(task_id, total=inputs.count()), daemon=True).start()
        for line in lines:
            if job.parsed_count == 1:
                bar.reset(task_id, completed=job.completed_count)  # skipped documents must not inflate the rate
            bar.update(task_id, completed=job.completed_count)
            yield line
