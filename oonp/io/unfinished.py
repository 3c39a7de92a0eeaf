"""The marker file that identifies the output of a running or interrupted `oonp parse` job."""

from pathlib import Path

from oonp.errors import OonpError


def get_marker_path(output: Path) -> Path:
    """Return the path of the marker for `output`, a file or a directory of shards."""
    return Path(f"{output.resolve()}.unfinished")


def check_finished(graph_file: Path) -> None:
    """Raise `OonpError` if `graph_file` is an unfinished output, or a shard of one."""
    for output in (graph_file, graph_file.parent):
        if (marker := get_marker_path(output)).exists():
            raise OonpError(
                f"{output}: the output of an unfinished job; wait for `oonp parse` or repeat it with --resume, "
                f"or delete {marker.name} to use the partial output"
            )
