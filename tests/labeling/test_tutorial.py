"""Runs the commands of docs/tutorial.md, with a scripted language model and a tiny encoder."""

import json
import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import oonp
from tests.support import ROOT


def read_commands():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    return [shlex.split(line) for line in "".join(blocks).splitlines()]


def build_reply(text):
    """Return the starter's labels for `text`, with quotes instead of offsets."""
    (graph,) = (graph for graph in oonp.read_graphs("train.jsonl") if graph.text == text.strip())
    objects = [
        {
            "id": obj.id,
            "class": obj.cls,
            "mentions": [mention.text for mention in obj.mentions],
            "properties": {name: fact.value for name, fact in obj.list_facts()},
        }
        for obj in graph.objects
    ]
    return {"objects": objects, "links": graph.to_dict()["links"]}


@contextmanager
def start_server(arguments):
    """Run an oonp server on a free port, and yield its URL."""
    command = [sys.executable, "-m", "oonp", *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first_line = process.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", first_line)
            assert url, first_line
            yield url[0]
        finally:
            process.send_signal(signal.SIGINT)


def request_json(url, body=None):
    request = Request(url, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return json.load(response)


def accept_documents(review_url):
    for index in range(len(request_json(f"{review_url}/documents"))):
        document_url = f"{review_url}/documents/{index}"
        request_json(f"{document_url}/accept", {"version": request_json(document_url)["version"]})


def test_the_tutorial_runs_from_text_files_to_a_served_model(cli, server, tiny_encoder, monkeypatch):
    server.respond = build_reply
    commands = iter(read_commands())
    for command in commands:
        match command:
            case ["cd", directory]:
                monkeypatch.chdir(directory)
            case ["oonp", "review", *_]:
                with start_server(command[1:]) as url:
                    accept_documents(url)
            case ["oonp", "serve", *_]:
                _, documented_url, _, body = next(commands)
                with start_server([*command[1:], "--workers", "1"]) as url:
                    response = request_json(documented_url.replace("http://127.0.0.1:8000", url), json.loads(body))
            case _:
                if command[1] == "label":
                    command[command.index("--llm-url") + 1] = server.url
                if command[1] == "train":
                    command += ["--encoder", tiny_encoder, "--epochs", 2]
                result = cli(*command[1:])
                assert result.status == 0, result.err

    reviewed = [
        graph.model_copy(update={"id": Path(graph.id).stem, "text": graph.text.strip()})
        for graph in oonp.read_graphs("reviewed.jsonl")
    ]
    assert oonp.evaluate("train.jsonl", reviewed)["fact_f1"] == 1
    assert Path("errors.html").exists()
    (served,) = map(oonp.Graph.from_dict, response["results"])
    assert served.objects
    assert oonp.evaluate(oonp.load("model/")(served), served)["fact_f1"] == 1


def test_init_does_not_replace_existing_files(cli):
    assert cli("init", "workplace").status == 0
    assert "already exists" in cli("init", "workplace").err
