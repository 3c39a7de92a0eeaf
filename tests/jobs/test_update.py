"""`oonp parse --update`, duplicates, and the record of the model."""

import json
import random
import shutil
import stat
from pathlib import Path

import pytest

from oonp import read_graphs
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "compatibility" / "format1"
ONTOLOGY = FIXTURES / "depot" / "ontology.yaml"
TEXTS = ["Ada took the crate.", "Ben went to the yard.", "Cleo shipped rope.", "Ada married Ben.", " "]


@pytest.fixture
def parse(cli):
    """Return a function that parses `(id, text)` pairs or complete records from in.jsonl."""

    def run(documents, *options, output="out.jsonl", reader_options=("--ontology", ONTOLOGY)):
        records = [item if isinstance(item, dict) else {"id": item[0], "text": item[1]} for item in documents]
        Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
        return cli("parse", "in.jsonl", *reader_options, "-o", output, *options)

    return run


def read_entries(path="out.jsonl"):
    return [(graph.id, graph.text, graph.duplicate_of) for graph in read_graphs(path)]


def test_a_repeated_report_is_one_graph_and_a_repeated_text_is_marked(parse):
    repeated = {"id": "a", "text": TEXTS[0], "exported": "week 2"}
    result = parse([("a", TEXTS[0]), repeated, ("b", TEXTS[0]), ("a", TEXTS[1]), ("c", ""), ("d", "")])
    assert read_entries() == [
        ("a", TEXTS[0], None),
        ("b", TEXTS[0], "a"),
        ("a#2", TEXTS[1], None),
        ("c", "", None),
        ("d", "", None),
    ]
    assert "1 exact duplicate skipped" in result.err
    assert "1 repeated text marked" in result.err


@pytest.mark.parametrize("output", ["out.jsonl", "out.jsonl.gz"])
def test_an_update_parses_only_new_and_changed_documents(parse, output):
    parse([("a", TEXTS[0]), ("b", TEXTS[0]), ("c", TEXTS[0]), ("d", TEXTS[1])], output=output)
    Path(output).chmod(0o600)
    result = parse([("e", TEXTS[1]), ("d", TEXTS[1]), ("a", TEXTS[2])], "--update", output=output)
    assert (result.status, "oonp: 2 graphs" in result.err, "1 already in the output" in result.err) == (0, True, True)
    assert read_entries(output) == [
        ("a", TEXTS[2], None),
        ("b", TEXTS[0], None),
        ("c", TEXTS[0], "b"),
        ("d", TEXTS[1], None),
        ("e", TEXTS[1], "d"),
    ]
    assert stat.S_IMODE(Path(output).stat().st_mode) == 0o600
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", output]


@pytest.mark.parametrize(
    "change", [{"ward": 4}, {"day": "2024-03-09"}, {"spans": [{"start": 0, "end": 3, "label": "Worker"}]}]
)
def test_a_changed_meta_date_or_span_is_a_changed_document(parse, change):
    record = {"id": "a", "text": TEXTS[0], "ward": 3, "day": "2024-03-02", "ratio": 0.1, "note": None}
    options = ("--update", "--date-column", "day")
    parse([record], *options)
    assert "oonp: 0 graphs" in parse([dict(reversed(record.items()))], *options).err
    assert "oonp: 1 graph " in parse([record | change], *options).err
    assert "oonp: 0 graphs" in parse([record | change], *options).err
    assert len(read_entries()) == 1


def test_row_numbers_never_replace_a_graph(parse):
    parse([{"text": TEXTS[0]}, {"text": TEXTS[1]}])
    for _ in range(2):
        parse([{"text": TEXTS[1]}, {"text": TEXTS[2]}], "--update")
        assert read_entries() == [("in:1", TEXTS[0], None), ("in:2", TEXTS[1], None), ("in:2#2", TEXTS[2], None)]


def test_reports_that_share_an_id_are_matched_by_their_text(parse):
    parse([("a", TEXTS[0]), ("a", TEXTS[1])])
    parse([("a", TEXTS[1]), ("a", TEXTS[2])], "--update")
    assert read_entries() == [("a", TEXTS[0], None), ("a#2", TEXTS[1], None), ("a#3", TEXTS[2], None)]


@pytest.mark.parametrize("seed", range(3))
def test_updates_equal_one_parse_of_the_latest_versions(parse, seed):
    rng, latest = random.Random(seed), {}
    for _ in range(4):
        week = [(graph_id, rng.choice(TEXTS)) for graph_id in rng.sample("abcdefgh", 4)]
        latest.update(week)
        assert parse(week, "--update").status == 0
    parse(latest.items(), output="expected.jsonl")
    assert Path("out.jsonl").read_bytes() == Path("expected.jsonl").read_bytes()


@pytest.mark.parametrize("seed", range(3))
def test_an_update_stores_every_input_and_is_idempotent(parse, seed):
    rng = random.Random(seed)
    for _ in range(4):
        week = [(rng.choice(["a", "a", "a#2", "b", None]), rng.choice(TEXTS)) for _ in range(6)]
        parse(week, "--update")
        entries = read_entries()
        assert len({graph_id for graph_id, _, _ in entries}) == len(entries)
        for given_id, given_text in week:
            assert any(graph_id.startswith(given_id or "") and text == given_text for graph_id, text, _ in entries)
        assert "oonp: 0 graphs" in parse(week, "--update").err


def test_shards_are_updated_in_place_and_extended(parse, monkeypatch):
    monkeypatch.setattr("oonp.jobs.update.GRAPHS_PER_SHARD", 2)
    parse([("a", TEXTS[0]), ("b", TEXTS[1])], output="out/part-000000.jsonl")
    parse([("c", TEXTS[0]), ("b", TEXTS[2]), ("d", TEXTS[1]), ("e", TEXTS[3])], "--update", output="out")
    assert [entry[::2] for entry in read_entries("out")] == [
        ("a", None),
        ("b", None),
        ("c", "a"),
        ("d", None),
        ("e", None),
    ]
    assert read_entries("out")[1][1] == TEXTS[2]
    assert len(list(Path("out").iterdir())) == 3


def test_an_update_clears_the_marker_of_a_deleted_output(parse):
    Path("out.jsonl.unfinished").touch()
    parse([("a", TEXTS[0])], "--update")
    assert read_entries() == [("a", TEXTS[0], None)]


def test_an_output_inside_the_input_directory_is_not_an_input(cli):
    for name, text in zip("ab", TEXTS, strict=False):
        Path(f"{name}.txt").write_text(text)
        assert cli("parse", ".", "--ontology", ONTOLOGY, "-o", "out.jsonl", "--update").status == 0
    assert [graph.id for graph in read_graphs("out.jsonl")] == ["a", "b"]


def test_a_model_is_recorded_and_identified_by_its_content(parse):
    shutil.copytree(FIXTURES / "shop" / "model", "renamed")
    parse([("a", TEXTS[0])], reader_options=("--model", FIXTURES / "shop" / "model"))
    assert parse([("b", TEXTS[1])], "--update", reader_options=("--model", "renamed")).status == 0
    first, second = (graph.parsed_by for graph in read_graphs("out.jsonl"))
    assert (first.model, second.model, first.sha256) == ("model", "renamed", second.sha256)


@pytest.mark.parametrize(
    ("options", "extra_line", "message"),
    [
        (["--model", "police_report"], "", "another model, depot (rules only)"),
        (["--ontology", ONTOLOGY, "--min-confidence", 0.5], "", "{'min_confidence': 0.5}"),
        (["--ontology", ONTOLOGY, "--date-order", "dmy"], "", "{'date_order': 'dmy'}"),
        (["--ontology", ONTOLOGY, "--overwrite"], "", "cannot be combined"),
        (["--ontology", ONTOLOGY, "out.jsonl"], "", "is also an input"),
        (["--ontology", ONTOLOGY], '{"id": "label", "text": ""}', "does not record its model"),
        (["--ontology", ONTOLOGY], '{"id": "cut', "out.jsonl:2: not a graph"),
    ],
)
def test_a_refused_update_changes_nothing(parse, options, extra_line, message):
    parse([("a", TEXTS[0])])
    original = Path("out.jsonl").read_text() + extra_line
    Path("out.jsonl").write_text(original)
    result = parse([("b", TEXTS[1])], "--update", reader_options=options)
    assert (result.status, message in result.err) == (2, True), result.err
    assert Path("out.jsonl").read_text() == original
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out.jsonl"]
