"""`oonp serve` as a real process on a loopback port."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import httpx
import psutil
import pytest

from tests.support import ROOT

FIXTURES = ROOT / "tests" / "compatibility" / "format1" / "shop"
TEXTS = [json.loads(line)["text"] for line in (FIXTURES / "graphs.jsonl").read_text().splitlines()]
DOCUMENTS = [{"id": f"d{index}", "text": text, "meta": {"row": index}} for index, text in enumerate(TEXTS)]
TOKEN = "test-token"
MAX_QUEUE = 20


class Server(NamedTuple):
    process: psutil.Popen
    client: httpx.Client

    def parse_documents(self, *documents):
        return self.client.post("/parse", content=json.dumps({"documents": documents}))

    def list_workers(self):
        return [child for child in self.process.children() if "spawn_main" in " ".join(child.cmdline())]


@contextmanager
def start_server(*options, token=""):
    """Yield a running server, then check that it stops cleanly and logged no document text."""
    command = [sys.executable, "-m", "oonp", "serve", "--model", FIXTURES / "model", "--port", "0", *options]
    environment = os.environ | {"OONP_TOKEN": token}
    with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            first_line = process.stdout.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", first_line)
            assert url, first_line
            headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
            with httpx.Client(base_url=url[0], headers=headers, timeout=60, trust_env=False) as client:
                yield Server(process, client)
        finally:
            process.terminate()
        log = process.communicate(timeout=60)[0]  # EOF arrives only after the workers have exited too
    assert not re.search("Traceback|confidential|" + "|".join(re.escape(text[:20]) for text in TEXTS), log)


@pytest.fixture(scope="module")
def server():
    with start_server("--workers", "2", "--max-queue", str(MAX_QUEUE)) as running_server:
        yield running_server


@pytest.fixture(scope="module")
def token_server():
    with start_server("--workers", "1", token=TOKEN) as running_server:
        yield running_server


def split_confidences(graphs):
    confidences = []

    def remove_confidence(record):
        confidences.append(record.pop("confidence", 0))
        return record

    return json.loads(json.dumps(graphs), object_hook=remove_confidence), confidences


def test_concurrent_requests_give_the_graphs_of_parse(server, cli):
    parsed = cli("parse", "--model", FIXTURES / "model", stdin="\n".join(map(json.dumps, DOCUMENTS)).encode())
    expected, expected_confidences = split_confidences([graph.to_dict() for graph in parsed.graphs])
    with ThreadPoolExecutor(6) as executor:
        responses = list(executor.map(server.parse_documents, DOCUMENTS[::2], DOCUMENTS[1::2]))
    graphs, confidences = split_confidences([graph for response in responses for graph in response.json()["results"]])
    assert all(graph["objects"] for graph in graphs)
    assert graphs == expected
    assert confidences == pytest.approx(expected_confidences, abs=0.001)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"id": "bad"}, "text"),
        ({"id": "bad", "text": None}, "text"),
        ({"id": "bad", "text": "confidential \ud800"}, "nicode"),
        ({"id": "bad", "text": "confidential", "meta": {"note": "\ud800"}}, "surrogate"),
        ({"id": "bad", "text": "confidential", "date": "yesterday"}, "date"),
        ({"id": "bad", "text": "confidential " * 160_000}, "2,000,000"),
        ({"id": "bad", "text": "被告人张某在超市盗走现金五百元，后被公安机关抓获。"}, "language"),
        ("confidential", "documents[1]"),
    ],
)
def test_a_bad_document_fails_alone(server, document, cause):
    first, failure, last = server.parse_documents(DOCUMENTS[0], document, DOCUMENTS[1]).json()["results"]
    assert [(graph["id"], bool(graph["objects"])) for graph in (first, last)] == [("d0", True), ("d1", True)]
    assert failure["id"] == ("bad" if isinstance(document, dict) else None)
    assert failure["error"]["code"] == "invalid_document"
    assert cause in failure["error"]["message"]
    assert "confidential" not in failure["error"]["message"]


@pytest.mark.parametrize("body", [b"", b"{confidential", b'{"text": "confidential"}', b"\xff\xfe\xfd", b"[" * 200_000])
def test_a_malformed_body_is_rejected_without_an_echo(server, body):
    response = server.client.post("/parse", content=body)
    assert (response.status_code in (400, 422), response.json()["error"]["code"]) == (True, "invalid_request")
    assert "confidential" not in response.text


def test_an_oversized_request_gets_413(server):
    assert server.parse_documents(*[DOCUMENTS[0]] * (MAX_QUEUE + 1)).json()["error"]["code"] == "too_large"
    chunks = [b" " * 2**20] * 17
    assert server.client.post("/parse", content=b"".join(chunks)).status_code == 413
    assert server.client.post("/parse", content=iter(chunks)).status_code == 413


def test_a_full_queue_gets_429_while_the_workers_are_busy(server):
    workers = server.list_workers()
    with ThreadPoolExecutor() as executor:
        try:
            for worker in workers:
                worker.suspend()
            accepted = executor.submit(server.parse_documents, *[DOCUMENTS[0]] * MAX_QUEUE)
            while server.client.get("/health").json()["queued_documents"] < MAX_QUEUE and not accepted.done():
                time.sleep(0.01)
            rejected = server.parse_documents(DOCUMENTS[1])
        finally:
            for worker in workers:
                worker.resume()
    assert (rejected.status_code, rejected.headers["Retry-After"]) == (429, "1")
    assert len(accepted.result().json()["results"]) == MAX_QUEUE
    assert server.parse_documents(DOCUMENTS[1]).status_code == 200


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}])
def test_without_a_token_other_sites_are_forbidden(server, headers):
    assert server.client.get("/ontology", headers=headers).status_code == 403


def test_the_ontology_is_described(server):
    ontology = server.client.get("/ontology", headers={"Host": "localhost"}).json()
    assert ontology["source"] == (FIXTURES / "model" / "ontology.yaml").read_text()
    fields = ontology["classes"]["Deal"]["fields"]
    assert (fields["kind"]["values"], sorted(fields["buyer"]["targets"])) == (["sale", "lease"], ["Firm", "Person"])


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", f"Basic {TOKEN}"])
def test_a_token_protects_all_but_health_and_openapi(token_server, authorization):
    client, headers = token_server.client, {"Authorization": authorization}
    assert client.post("/parse", content=b"{", headers=headers).status_code == 401
    statuses = [client.get(path, headers=headers).status_code for path in ("/ontology", "/health", "/openapi.json")]
    assert statuses == [401, 200, 200]


def test_a_dead_worker_is_replaced(token_server):
    (worker,) = token_server.list_workers()
    worker.kill()
    assert token_server.parse_documents(DOCUMENTS[0]).json()["results"][0]["objects"]


def test_a_public_address_needs_a_token(cli, monkeypatch):
    monkeypatch.delenv("OONP_TOKEN", raising=False)
    monkeypatch.setattr("oonp.server.security.bind_socket", lambda *_: pytest.fail("the address must not be bound"))
    result = cli("serve", "--host", "0.0.0.0")
    assert (result.status, "OONP_TOKEN" in result.err) == (2, True)


def test_a_port_in_use_is_reported(server, cli):
    result = cli("serve", "--port", server.client.base_url.port)
    assert (result.status, "choose another --port" in result.err) == (2, True)


def test_schemathesis_finds_no_breach_of_the_openapi_document(token_server, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(token_server.client.base_url.join("/openapi.json"))]
    options = ["--checks", "all", "--max-examples", "50", "--seed", "0", "--header", f"Authorization: Bearer {TOKEN}"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 3" in result.stdout
