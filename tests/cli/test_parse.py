import json
import os
import sys

import pytest

import oonp
from oonp import read_graphs
from tests.support import ROOT

THEFT = "A man stole Ana Ruiz's $900 laptop on Friday."


@pytest.fixture(autouse=True)
def _reuse_loaded_model(monkeypatch, reader):
    load = oonp.load
    monkeypatch.setattr(oonp, "load", lambda model, **_: reader if model == "police_report" else load(model))


def test_files_directories_and_lines_keep_their_order(cli, tmp_path):
    (tmp_path / "cases.jsonl").write_text(
        json.dumps({"id": "007", "text": THEFT, "ward": 3}) + '\n{"id": "e", "text": ""}'
    )
    result = cli("parse", "cases.jsonl", ROOT / "corpora" / "demo")
    assert result.status == 0
    assert result.err.endswith("; 1 without text\n")
    assert [graph.id for graph in result.graphs] == ["007", "e", "crash", "robbery", "theft"]
    assert [bool(graph.objects) for graph in result.graphs] == [True, False, True, True, True]
    assert result.graphs[0].meta == {"ward": 3}


def test_standard_input_is_text_or_json_lines(cli):
    assert [graph.text for graph in cli("parse", stdin=b"One.\r\n\r\nTwo.").graphs] == ["One.\r\n\r\nTwo."]
    assert [graph.id for graph in cli("parse", "-", stdin=b'\n{"id": "a", "text": ""}\n{"text": ""}').graphs] == [
        "a",
        "stdin:3",
    ]


def test_the_command_gives_the_readers_graph_and_records_the_model(cli, reader):
    (graph,) = cli("parse", "--trace", stdin=THEFT.encode()).graphs
    assert graph == reader(oonp.Document(id="stdin", text=THEFT), trace=True).model_copy(
        update={"parsed_by": graph.parsed_by}
    )
    assert (graph.parsed_by.model, graph.parsed_by.options) == ("police_report", {"trace": True})
    assert {action.verb for action in graph.trace} >= {"new", "update", "link"}


def test_a_terminal_gets_a_tree_with_control_characters_escaped(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    result = cli("parse", stdin=json.dumps({"id": "[bold]\x1b[2J", "text": THEFT}).encode())
    assert "[bold]\\x1b[2J" in result.out
    assert "laptop" in result.out
    assert "900 USD" in result.out


def test_failures_are_reported_and_the_other_documents_are_parsed(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": "a", "text": ""}\n{oops\n{"id": "a", "text": ""}\n')
    result = cli("parse", "in.jsonl", "missing.txt", "-o", "out.jsonl")
    assert result.status == 1
    assert [graph.id for graph in read_graphs("out.jsonl")] == ["a"]
    failures = (tmp_path / "out.jsonl.failures.txt").read_text().splitlines()
    assert [line.split(": ")[0] for line in failures] == ["in.jsonl:2", "missing.txt"]
    assert all(line in result.err for line in failures)
    assert "2 failed; 1 without text; 1 exact duplicate" in result.err


def test_text_in_another_script_fails_instead_of_giving_an_empty_graph(cli):
    lines = [{"id": "zh", "text": "被告人张某在超市盗走现金500元。"}, {"id": "en", "text": "张某 stole a laptop."}]
    result = cli("parse", stdin="\n".join(map(json.dumps, lines)).encode())
    assert (result.status, [graph.id for graph in result.graphs]) == (1, ["en"])
    assert (
        "standard input:1: the text is not in the ontology's language, en; use the model theft_judgment" in result.err
    )


def test_a_document_that_breaks_the_reader_fails_alone(cli, reader, monkeypatch):
    pipe = reader.pipe

    def pipe_or_raise(documents, **options):
        if any(document.id == "70" for document in documents):
            raise ValueError("confidential")
        return pipe(documents, **options)

    monkeypatch.setattr(reader, "pipe", pipe_or_raise)
    lines = "\n".join(json.dumps({"id": index, "text": "x"}) for index in range(200))
    result = cli("parse", "--workers", 1, stdin=lines.encode())
    assert result.status == 1
    assert [int(graph.id) for graph in result.graphs] == [index for index in range(200) if index != 70]
    assert "standard input:71: the reader raised ValueError" in result.err
    assert "confidential" not in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt", "-o", "old.jsonl", "--overwrite"], "missing.txt: no such file"),
        (["a.txt", "-o", "old.jsonl"], "pass --overwrite"),
        (["a.txt", "-o", "old.jsonl", "--resume"], "already exists"),
        (["old.jsonl", "-o", "old.jsonl", "--overwrite"], "is also an input"),
        ([".", "-o", "old.jsonl", "--overwrite"], "is also an input"),
        (["a.txt", "--model", "police"], "did you mean 'police_report'?"),
        (["a.txt", "--ontology", "a.txt"], "a.txt:1: top level"),
        (["a.txt", "--model", "."], "manifest.json"),
        (["a.txt", "--update"], "--update needs -o"),
        (["a.txt", "--encoding", "klingon"], "unknown encoding"),
    ],
)
def test_a_fatal_error_changes_no_file(cli, tmp_path, arguments, message):
    (tmp_path / "a.txt").write_text(THEFT)
    (tmp_path / "old.jsonl").write_text("original")
    result = cli("parse", *arguments)
    assert result.status == 2
    assert message in result.err.splitlines()[0]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.txt": THEFT, "old.jsonl": "original"}


@pytest.mark.parametrize(("date_order", "expected"), [("mdy", "2024-03-04"), ("dmy", "2024-04-03")])
def test_the_date_options_reach_the_input_and_the_reader(cli, tmp_path, date_order, expected):
    (tmp_path / "dates.yaml").write_text(
        "name: dates\nclasses: {Visit: {implicit: true, properties: "
        "{days: {type: date, cardinality: many, words: [today, 03/04/2024]}}}}"
    )
    (tmp_path / "in.csv").write_text("id,Reported,text\na,03/04/2024,Seen today and due 03/04/2024 here\n")
    result = cli("parse", "in.csv", "--ontology", "dates.yaml", "--date-column", "Reported", "--date-order", date_order)
    (graph,) = result.graphs
    assert str(graph.date) == expected
    assert {fact.value for fact in graph.objects[0].get_facts("days")} == {expected}


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_reported(cli):
    result = cli("parse", "-o", "/dev/full", stdin=THEFT.encode())
    assert (result.status, result.err) == (2, "oonp: the output: No space left on device\n")
