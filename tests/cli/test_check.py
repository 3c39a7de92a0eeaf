import json

import jsonschema
import pytest

from oonp import read_graphs
from oonp.io.graphs import write_graphs
from oonp.io.span_alignment import align_draft
from tests.support import POLICE_ONTOLOGY, SAMPLE, find_offsets, make_graph

TEXT = "A man took a woman’s Honda  Civic on Friday. The man hit the woman with a crowbar."


def test_valid_labels_pass_and_warnings_do_not_fail_them(cli, sample, tmp_path):
    write_graphs(sample[:5], tmp_path / "train.jsonl")
    write_graphs(sample[4:6], tmp_path / "dev.jsonl")
    result = cli("check", POLICE_ONTOLOGY, "train.jsonl", "dev.jsonl", "--all")
    assert result.status == 0
    assert "dev.jsonl: wr-0004: also in training" in result.err
    assert "rare label: Event.type = arson occurs 0 times" in result.err


def test_labels_that_the_reader_cannot_express_are_reported(cli, tmp_path):
    objects = {"E": ("Event", [], {"type": "theft"})} | {key: ("Person", ["wom"], {}) for key in "AB"}
    write_graphs([make_graph(TEXT, objects, ["E victim A", "E witness B"])], tmp_path / "l.jsonl")
    report = cli("check", POLICE_ONTOLOGY, "l.jsonl").err
    assert "'wom' at 13-16 is learned as 'woman'" in report
    assert "13-16 is a mention 2 times" in report
    assert "fact out of reach: no actions give the link witness of E" in report


def test_an_invalid_pattern_is_reported(cli, tmp_path):
    (tmp_path / "o.yaml").write_text("name: o\nclasses:\n  A:\n    patterns: [[{LOWR: a}]]")
    result = cli("check", "o.yaml")
    assert result.status == 2
    assert "patterns of A" in result.err


def run_fix(cli, tmp_path, *objects):
    links = [
        {"source": "E", "type": "victim" if obj["class"] != "Item" else "stolen", "target": obj["id"]}
        for obj in objects
    ]
    event = {"id": "E", "class": "event", "properties": {"type": "Theft", "time": "friday", "location": None}}
    (tmp_path / "draft.jsonl").write_text(json.dumps({"text": TEXT, "objects": [event, *objects], "links": links}))
    result = cli("check", POLICE_ONTOLOGY, "draft.jsonl", "--fix", "-o", "fixed.jsonl")
    (graph,) = read_graphs(tmp_path / "fixed.jsonl")
    return result, {obj.id: obj for obj in graph.objects}


def test_quotes_and_wrong_offsets_are_aligned(cli, tmp_path):
    result, objects = run_fix(
        cli,
        tmp_path,
        {"id": "M", "class": "Person", "mentions": ["Man", "man"]},
        {"id": "W", "class": "Person", "mentions": [{"text": "woman", "start": 59, "end": 64}]},
        {"id": "I", "class": "Item", "mentions": "honda civic", "properties": {"kind": "vehicle"}},
    )
    assert result.status == 0
    assert [mention.start for mention in objects["M"].mentions] == [2, 49]
    assert objects["W"].mentions[0].start == find_offsets(TEXT, "woman", 1)["start"]
    assert objects["I"].properties["name"].value == "Honda  Civic"
    assert [fact.value for _, fact in objects["E"].list_facts()] == ["theft", "Friday"]


@pytest.mark.parametrize(
    ("quote", "message"),
    [
        ("man", "'man' could start at 2, 49; aligned to 2"),
        ("a crowbor", "aligned to 'a crowbar'"),
        ("bus", "it was dropped"),
    ],
)
def test_uncertain_alignments_are_reported(cli, tmp_path, quote, message):
    result, _ = run_fix(cli, tmp_path, {"id": "P", "class": "Person", "mentions": [quote]})
    assert result.status == 1
    assert message in result.err


def test_a_context_selects_the_occurrence_before_bare_quotes_are_aligned(cli, tmp_path):
    result, objects = run_fix(
        cli,
        tmp_path,
        {"id": "A", "class": "Person", "mentions": ["man"]},
        {"id": "B", "class": "Person", "mentions": [{"text": "man", "context": "A man took"}]},
    )
    assert result.status == 0
    assert [objects[object_id].mentions[0].start for object_id in "AB"] == [49, 2]


def test_a_quote_is_not_aligned_inside_a_longer_mention(police):
    objects = [{"id": quote, "class": "Person", "mentions": [quote]} for quote in ("Smith", "Mary Smith")]
    alignment = align_draft({"id": "1", "text": "Mary Smith was robbed by Smith.", "objects": objects}, police)
    assert [obj.mentions[0].start for obj in alignment.graph.objects] == [25, 0]
    assert alignment.warnings == []


@pytest.mark.parametrize("line", ["{", "[]", '{"objects": []}', '{"text": "a", "objects": [{"id": "A"}]}'])
def test_a_malformed_draft_is_reported_with_its_line(cli, tmp_path, line):
    (tmp_path / "draft.jsonl").write_text(f"\n{line}")
    result = cli("check", POLICE_ONTOLOGY, "draft.jsonl", "--fix", "-o", "fixed.jsonl")
    assert result.status == 2
    assert "draft.jsonl:2: not a" in result.err


def test_the_json_schema_accepts_only_valid_graphs(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("check", POLICE_ONTOLOGY, "--json-schema").out))
    lines = SAMPLE.read_text(encoding="utf-8").splitlines()
    assert all(validator.is_valid(json.loads(line)) for line in lines[:20])
    for old, new in (
        ('"burglary"}', '"piracy"}'),
        ('"age"', '"height"'),
        ('"victim"', '"friend"'),
        ('"Item"', '"Thing"'),
    ):
        assert not validator.is_valid(json.loads(lines[0].replace(old, new)))


def test_the_program_contains_only_what_the_ontology_needs(cli):
    program = cli("check", POLICE_ONTOLOGY, "--program").out
    assert "openings = linrec(should_open_object? open_object; -; -)" in program
    assert "apply_rules" not in program
    assert "apply_rules" in cli("check", POLICE_ONTOLOGY.with_name("babi.yaml"), "--program").out


def test_the_grammar_has_a_constructor_for_each_class(cli, tmp_path):
    (tmp_path / "o.yaml").write_text(
        """
        name: orders
        classes:
          Order:
            implicit: true
            properties: {paid: {type: boolean, cardinality: one}, lines: {type: Line, cardinality: many}}
            links: {buyer: {to: Buyer, cardinality: optional}}
          Line: {properties: {price: {type: money}}}
          Buyer: {}
        """
    )
    assert " ".join(cli("check", "o.yaml", "--program").out.partition("\n\n")[2].split()) == (
        "module orders { document = Document(object* objects)"
        " object = Order(order_paid paid, order_lines* lines, reference? buyer) | Buyer(mention* mentions)"
        " order_paid = False | True order_lines = Line(mention* mentions, money? price) }"
    )
