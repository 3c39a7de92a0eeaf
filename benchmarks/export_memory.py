"""Measures the peak memory and the CPU time of `oonp export` as the number of graphs grows.

python -m benchmarks.export_memory --counts 20000 80000 --formats csv duckdb
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from oonp.io.graphs import read_graphs

SAMPLE_PATH = Path(__file__).parent.parent / "corpora" / "police_report_sample.jsonl"


def measure_export(graph_count: int, format_name: str) -> tuple[float, float]:
    """Pipe `graph_count` distinct graphs into an export, and return its peak memory in MB and its CPU seconds."""
    with tempfile.TemporaryDirectory() as output_directory:
        command = [sys.executable, "-m", "oonp", "export", "/dev/stdin", "--to", format_name, "-o", output_directory]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8") as process:
            for index, graph in enumerate(islice(cycle(read_graphs(SAMPLE_PATH)), graph_count)):
                print(
                    graph.model_copy(update={"id": str(index), "text": f"{graph.text} {index}"}).to_json(),
                    file=process.stdin,
                )
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"the {format_name} export failed with wait status {status}")
    return usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", default=["csv", "duckdb"])
    arguments = parser.parse_args()
    for format_name in arguments.formats:
        for graph_count in arguments.counts:
            megabytes, seconds = measure_export(graph_count, format_name)
            print(f"{format_name:10}{graph_count:>10,} graphs{megabytes:6.0f} MB{seconds:8.1f} CPU s", flush=True)


if __name__ == "__main__":
    main()
