"""Complete jobs, with real worker processes and a real local Ray."""

import json
import os
import pickle
import pty
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from oonp import read_graphs
from oonp.cli.parse import add_default_ray_address
from oonp.jobs.cluster import Actor
from oonp.jobs.output import Output
from oonp.jobs.pool import WorkerProcess, parse_locally
from oonp.jobs.task import Task
from oonp.jobs.writers import FileWriter
from tests.support import ROOT, summarize_facts

DOCUMENT_COUNT = 400  # their graphs overflow the output's buffer, and their texts repeat
TIMEOUT_SECONDS = 900  # only ends a job that hangs
RULES = ("--ontology", ROOT / "tests" / "compatibility" / "format1" / "depot" / "ontology.yaml")


@pytest.fixture(scope="module")
def documents(sample):
    return [{"id": f"r{index}", "text": sample[index % len(sample)].text[:70]} for index in range(DOCUMENT_COUNT)]


@pytest.fixture(scope="module")
def expected(reader, documents):
    return list(reader.pipe(document["text"] for document in documents))


class Barrier:
    """Blocks the last batch of a job until `release`. See `blocking_command`."""

    def __init__(self, directory):
        self.directory = directory

    def find_blocked_process(self):
        return next((psutil.Process(int(path.name)) for path in self.directory.iterdir()), None)

    def release(self):
        self.directory.rename(f"{self.directory}-released")


@pytest.fixture
def barrier(tmp_path_factory):
    return Barrier(tmp_path_factory.mktemp("barrier"))


@pytest.fixture
def start_job(tmp_path, documents, barrier, monkeypatch):
    """Return a function that starts `oonp parse in.jsonl` as a process. Teardown kills its process group."""
    write_documents(tmp_path / "in.jsonl", documents)
    monkeypatch.setenv("BARRIER_DIRECTORY", str(barrier.directory))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    jobs = []

    def start(*arguments, stderr=subprocess.PIPE):
        script = "from tests.jobs.blocking_command import main; main()"
        command = [sys.executable, "-c", script, "parse", "in.jsonl", "--workers", "2", *arguments]
        # A shell starts a background job with SIGINT ignored. A child inherits that, but not a handler.
        previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            jobs.append(psutil.Popen(command, cwd=tmp_path, stderr=stderr, text=True, process_group=0))
        finally:
            signal.signal(signal.SIGINT, previous_handler)
        return jobs[-1]

    yield start
    for job in jobs:
        with suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)


def write_documents(path, documents):
    path.write_text("\n".join(map(json.dumps, documents)))


def wait_until(job, condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert job.poll() is None, job.stderr.read()
        assert time.monotonic() < deadline, f"condition is still false after {TIMEOUT_SECONDS} s"
        time.sleep(0.05)


def wait_for_graphs(job, path):
    wait_until(job, lambda: path.exists() and path.stat().st_size)


def list_confidences(graphs):
    return [link.confidence for graph in graphs for link in graph.links]


def assert_same_graphs(path, expected):
    graphs = list(read_graphs(path))
    assert [graph.id for graph in graphs] == [f"r{index}" for index in range(DOCUMENT_COUNT)]
    assert [summarize_facts(graph) for graph in graphs] == [summarize_facts(graph) for graph in expected]
    assert list_confidences(graphs) == pytest.approx(list_confidences(expected), abs=0.001)
    first_ids = {}
    assert [graph.duplicate_of or graph.id for graph in graphs] == [
        first_ids.setdefault(graph.text, graph.id) for graph in graphs
    ]


def test_a_dead_worker_loses_no_graph_and_a_terminal_shows_progress(start_job, barrier, tmp_path, expected):
    controller_fd, terminal_fd = pty.openpty()
    job = start_job("-o", "out.jsonl", stderr=terminal_fd)
    os.close(terminal_fd)
    terminal_output, is_killed = b"", False
    with suppress(OSError):
        while chunk := os.read(controller_fd, 4096):
            terminal_output += chunk
            if not is_killed and (worker := barrier.find_blocked_process()):
                worker.kill()
                barrier.release()
                is_killed = True
    assert (job.wait(), is_killed) == (0, True)
    assert_same_graphs(tmp_path / "out.jsonl", expected)
    assert f"/{DOCUMENT_COUNT}".encode() in terminal_output
    assert b"a second" in terminal_output


@pytest.mark.parametrize(("stop_signal", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_an_interrupted_job_leaves_no_worker_and_resumes(
    start_job, barrier, cli, tmp_path, expected, stop_signal, status
):
    job, path = start_job("-o", "out.jsonl"), tmp_path / "out.jsonl"
    wait_for_graphs(job, path)
    job.send_signal(stop_signal)
    assert job.wait(TIMEOUT_SECONDS) == status
    barrier.release()
    assert "Traceback" not in job.communicate(timeout=TIMEOUT_SECONDS)[1]  # EOF arrives after the workers exit
    for command in (["export", path, "-o", "tables"], ["view", path, "-o", "page.html"], ["query", path, "SELECT 1"]):
        result = cli(*command)
        assert (result.status, "unfinished job" in result.err) == (2, True)
    path.write_bytes(path.read_bytes()[:-7])
    assert "pass --resume" in cli("parse", "in.jsonl", "-o", path).err
    assert "--resume before --update" in cli("parse", "in.jsonl", "-o", path, "--update").err
    for option in ("--trace", "--date-order=dmy", "--date-column=reported"):
        assert "have changed" in cli("parse", "in.jsonl", "-o", path, "--resume", option).err
    assert cli("parse", "in.jsonl", "-o", path, "--resume", "--workers", 1).status == 0
    assert_same_graphs(path, expected)
    assert sorted(child.name for child in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_killed_update_leaves_the_output_intact_and_reuses_its_work(
    start_job, barrier, cli, tmp_path, documents, expected
):
    path, journal = tmp_path / "out.jsonl", tmp_path / "out.jsonl.update"
    cli("parse", "-o", path, stdin="\n".join(map(json.dumps, documents[:10])).encode())
    original = path.read_bytes()
    job = start_job("-o", path, "--update")
    wait_for_graphs(job, journal)
    job.kill()
    job.wait()
    barrier.release()
    job.communicate(timeout=TIMEOUT_SECONDS)
    assert path.read_bytes() == original
    journal.write_bytes(journal.read_bytes()[:-7])
    stored_count = 10 + journal.read_bytes().count(b"\n")
    assert f"; {stored_count:,} already in" in cli("parse", "in.jsonl", "-o", path, "--update", "--workers", 1).err
    assert_same_graphs(path, expected)
    assert sorted(child.name for child in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_ray_stays_on_loopback_and_survives_a_dead_actor(start_job, barrier, tmp_path, monkeypatch, expected):
    # As on macOS, the temporary directory is too long a prefix for a Unix socket.
    (long_directory := tmp_path / ("t" * 60)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long_directory))
    job = start_job("--ray", "-o", "out")
    wait_until(job, barrier.find_blocked_process)
    addresses = set()
    for process in [job, *job.children(recursive=True)]:
        with suppress(psutil.Error):
            addresses |= {
                connection.laddr.ip
                for connection in process.net_connections()
                if connection.status == psutil.CONN_LISTEN
            }
    actor = barrier.find_blocked_process()
    assert actor.cmdline()[0].startswith("ray::MapWorker")
    actor.kill()
    barrier.release()
    assert job.wait(TIMEOUT_SECONDS) == 0, job.stderr.read()
    assert {address.removeprefix("::ffff:") for address in addresses} - {"::1"} == {"127.0.0.1"}
    assert_same_graphs(tmp_path / "out", expected)


@pytest.fixture
def ray_client_address(monkeypatch):
    """Start a single-node cluster on loopback, and return its `ray://` address."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as directory:
        options = (
            f"--head --block --node-ip-address=127.0.0.1 --port=0 --ray-client-server-port={port} --num-cpus=1 "
            f"--include-dashboard=false --disable-usage-stats --object-store-memory=100000000 --temp-dir={directory}"
        )
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *options.split()]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("runtime started" in line for line in head.stdout)
                yield f"ray://127.0.0.1:{port}"
            finally:
                for process in [head, *head.children(recursive=True)]:  # a graceful shutdown takes 30 seconds
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def test_a_ray_client_parses_several_datasets_in_order(ray_client_address, tmp_path):
    # Each text fills a batch, and a dataset holds two batches.
    write_documents(
        tmp_path / "in.jsonl", [{"id": name, "text": "Ada took the crate." + " " * 100_000} for name in "abc"]
    )
    script = "import oonp.cli, oonp.jobs.cluster; oonp.jobs.cluster._BATCHES_PER_DATASET = 2; oonp.cli.main()"
    command = [sys.executable, "-c", script, "parse", "in.jsonl", *RULES, "--ray", ray_client_address, "-o", "out"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stderr
    assert [(graph.id, len(graph.links)) for graph in read_graphs(tmp_path / "out")] == [("a", 1), ("b", 1), ("c", 1)]


def test_a_ray_actor_returns_an_os_error_to_the_driver(monkeypatch):
    monkeypatch.setattr(WorkerProcess, "start", lambda _: Path("/missing/model").read_bytes())
    error = pickle.loads(Actor(Task("police_report"))({"batch": pickle.dumps([])})["results"])
    assert (type(error), error.filename) == (FileNotFoundError, "/missing/model")


@pytest.mark.parametrize("stored_count", [1, 3, 4, 6])
def test_shards_resume_at_any_position(cli, tmp_path, monkeypatch, stored_count):
    monkeypatch.setattr("oonp.jobs.writers.GRAPHS_PER_SHARD", 3)
    monkeypatch.setattr("oonp.jobs.cluster.parse_on_ray", lambda _, *arguments: parse_locally(*arguments))
    write_documents(tmp_path / "in.jsonl", [{"id": graph_id, "text": ""} for graph_id in "abcdefg"])
    write_line = FileWriter.write_line

    def write_until_interrupt(writer, line):
        if json.loads(line)["id"] == "abcdefg"[stored_count]:
            raise KeyboardInterrupt
        write_line(writer, line)

    with monkeypatch.context() as patch:
        patch.setattr(FileWriter, "write_line", write_until_interrupt)
        cli("parse", "in.jsonl", *RULES, "--ray", "-o", "out")
    assert "unfinished job" in cli("view", "out/part-000000.jsonl", "-o", "page.html").err
    assert f"; {stored_count} already in" in cli("parse", "in.jsonl", *RULES, "--ray", "-o", "out", "--resume").err
    assert [graph.id for graph in read_graphs("out")] == list("abcdefg")
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_a_failure_before_the_interruption_is_still_listed(cli, tmp_path, monkeypatch):
    write_documents(tmp_path / "in.jsonl", [{"id": graph_id, "text": ""} for graph_id in "abcd"])
    with monkeypatch.context() as patch:
        patch.setattr(FileWriter, "finish_job", lambda *_: None)
        cli("parse", "in.jsonl", *RULES, "-o", "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "out.jsonl").write_text(lines[0] + lines[2])
    assert cli("parse", "in.jsonl", *RULES, "-o", "out.jsonl", "--resume").status == 1
    assert [graph.id for graph in read_graphs("out.jsonl")] == ["a", "c", "d"]
    assert (tmp_path / "out.jsonl.failures.txt").read_text().startswith("in.jsonl:2: ")


@pytest.mark.parametrize("address", ["auto", "ray://head:10001", "head:6379"])
def test_only_an_address_is_the_value_of_the_ray_option(address):
    assert add_default_ray_address(["--ray", address]) == ["--ray", address]
    assert add_default_ray_address(["--ray", "reports/", "--ray"]) == ["--ray=local", "reports/", "--ray=local"]


@pytest.mark.parametrize("option", ["--resume", "--update"])
def test_a_second_job_on_a_locked_output_is_refused(cli, tmp_path, option):
    (tmp_path / "a.txt").write_text("Ada took the crate.")
    with Output(tmp_path / "out.jsonl", is_sharded=False).acquire_lock():
        assert "another job is writing it" in cli("parse", "a.txt", *RULES, "-o", "out.jsonl", option).err
    assert cli("parse", "a.txt", *RULES, "-o", "out.jsonl", option).status == 0
