"""Compares the throughput of `oonp serve` under concurrent clients with that of `oonp parse`, on the same reports.

python benchmarks/serving.py REPORTS.jsonl [--model NAME]
"""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import batched, cycle, islice
from pathlib import Path

import typer

import oonp

COMMAND = [sys.executable, "-m", "oonp"]
WARMUP_COUNT = 256


def time_parse(documents: list[dict[str, str]], model: str) -> float:
    """Return the seconds that `oonp parse` takes for `documents`, including its start."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "in.jsonl")
        path.write_text("\n".join(map(json.dumps, documents)))
        start_time = time.perf_counter()
        subprocess.run([*COMMAND, "parse", path, "--model", model], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start_time


def time_requests(port: int, documents: list[dict[str, str]], client_count: int, request_size: int) -> float:
    """Return the seconds that `client_count` keep-alive clients take to post `documents`, `request_size` at a time."""
    bodies = iter([json.dumps({"documents": batch}) for batch in batched(documents, request_size, strict=False)])

    def run_client(shared_bodies: Iterator[str]) -> None:
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for body in shared_bodies:
                connection.request("POST", "/parse", body.encode(), {"Content-Type": "application/json"})
                assert all("objects" in result for result in json.load(connection.getresponse())["results"])

    start_time = time.perf_counter()
    with ThreadPoolExecutor(client_count) as executor:
        list(executor.map(run_client, [bodies] * client_count))
    return time.perf_counter() - start_time


def main(reports: Path, model: str = "police_report", document_count: int = 3000, client_count: int = 16) -> None:
    """Print the documents a second of each. Start-up is excluded from both."""
    texts = islice(cycle(graph.text for graph in oonp.read_graphs(reports)), WARMUP_COUNT + document_count)
    documents = [{"id": str(index), "text": f"Case {index}. {text}"} for index, text in enumerate(texts)]
    parse_rate = document_count / (time_parse(documents, model) - time_parse(documents[:WARMUP_COUNT], model))
    print(f"parse: {parse_rate:.0f} documents a second", flush=True)
    with subprocess.Popen([*COMMAND, "serve", "--model", model, "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            port = int(server.stderr.readline().rpartition(b":")[2].split()[0])
            time_requests(port, documents[:WARMUP_COUNT], client_count, 1)
            for request_size in (1, 8):
                rate = document_count / time_requests(port, documents[WARMUP_COUNT:], client_count, request_size)
                print(f"serve, {request_size} in each request: {rate:.0f} a second, {rate / parse_rate:.0%} of parse")
        finally:
            server.terminate()


if __name__ == "__main__":
    typer.run(main)
