import contextlib
import datetime
import json
import random
from xml.etree import ElementTree

import pytest

from oonp import OonpError, load_ontology, read_graphs
from oonp.graph import Fragment
from oonp.io.annotation import brat
from oonp.io.annotation.to_graph import convert_to_graph
from oonp.io.graphs import write_graphs
from tests.random_graphs import generate_graph, generate_ontology
from tests.support import POLICE_ONTOLOGY, has_same_facts, make_graph

TOOLS = {"brat": "tool", "label-studio": "tool/tasks.json"}
WARD = """
name: ward
classes:
  Patient:
    properties: {tags: {type: category, cardinality: many, values: [at risk, new]}}
    links: {bed: {to: Bed, cardinality: optional, operations: overwrite}}
  Bed:
"""


def run_round_trip(cli, tmp_path, tool, graphs, ontology):
    write_graphs(graphs, tmp_path / "in.jsonl")
    assert cli("convert", "in.jsonl", "--to", tool, "--ontology", ontology, "-o", "tool").status == 0
    assert cli("convert", TOOLS[tool], "--from", tool, "--ontology", ontology, "-o", "restored.jsonl").status == 0
    return list(read_graphs("restored.jsonl"))


@pytest.mark.parametrize("tool", TOOLS)
def test_the_sample_survives_a_round_trip(cli, tmp_path, sample, tool):
    restored = run_round_trip(cli, tmp_path, tool, sample[::4], POLICE_ONTOLOGY)
    assert [(graph.id, graph.text) for graph in restored] == [(graph.id, graph.text) for graph in sample[::4]]
    assert all(map(has_same_facts, sample[::4], restored, strict=False))


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("seed", range(8))
def test_any_graph_with_emoji_and_crlf_survives(cli, tmp_path, tool, seed):
    rng = random.Random(seed)
    ontology = generate_ontology(rng)
    (tmp_path / "o.yaml").write_text(ontology.source)
    gold = generate_graph(rng, ontology)
    assert has_same_facts(gold, run_round_trip(cli, tmp_path, tool, [gold], "o.yaml")[0])


@pytest.mark.parametrize("tool", TOOLS)
def test_history_fragments_meta_and_unsafe_ids_survive(cli, tmp_path, tool):
    (tmp_path / "o.yaml").write_text(WARD)
    text = "😀 Ana\r\nRuiz lay in the left old bed. Then in a cot."
    objects = {"P1": ("Patient", ["Ana\r\nRuiz"], {"tags": ["at risk", "new"]})}
    objects |= {"B2": ("Bed", ["left old bed"], {}), "B3": ("Bed", ["cot"], {})}
    links = [
        {"source": "P1", "type": "bed", "target": "B2", "start": 2, "end": 36, "until": 51},
        {"source": "P1", "type": "bed", "target": "B3", "start": 37, "end": 51},
    ]
    gold = make_graph(text, objects, links, "../a b/病")
    gold.meta, gold.date = {"ward": "007"}, datetime.date(2024, 3, 5)
    gold.objects[1].mentions[0].fragments = [Fragment(start=23, end=27), Fragment(start=32, end=35)]
    gold.objects[1].mentions[0].text = "left bed"
    assert run_round_trip(cli, tmp_path, tool, [gold], "o.yaml") == [gold]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "o.yaml", "restored.jsonl", "tool"]


def test_the_labelling_config_has_every_value_that_the_tasks_use(cli, tmp_path, sample):
    run_round_trip(cli, tmp_path, "label-studio", sample[:40], POLICE_ONTOLOGY)
    controls = {
        control.get("name"): {item.get("value") for item in control}
        for control in ElementTree.parse("tool/config.xml").getroot()
    }
    for task in json.loads((tmp_path / "tool" / "tasks.json").read_text("utf-8")):
        for result in task["predictions"][0]["result"]:
            values = result.get("labels") or result["value"][result["type"]]
            assert set(values) <= controls[result.get("from_name")]


CLINICAL = "T1\tSign 8 13\tfever\nE1\tSign:T1\nT2\tSign 19 24\tfever\nT3\tGrade 3 7\thigh\n#1\tAnnotatorNotes T1\tx\n"
CLINICAL += "R1\tMODIFY Arg1:T3 Arg2:E1\t\nR2\tIDENTICAL Arg1:T2 Arg2:E1\nA1\tNegated E1\n*\tOVERLAP T1 T3\n"


@pytest.fixture
def clinic(tmp_path):
    (tmp_path / "clinic").mkdir()
    (tmp_path / "clinic" / "a.txt").write_bytes(b"A\n high fever. The fever")
    (tmp_path / "clinic" / "a.ann").write_text(CLINICAL)
    return ("convert", "clinic", "--from", "brat", "--same-as", "IDENTICAL")


def test_an_ontology_is_drafted_from_a_foreign_corpus(cli, tmp_path, clinic):
    assert cli(*clinic, "--ignore", "OVERLAP", "--to", "ontology", "-o", "o.yaml").status == 0
    assert "Grade has no link field 'OVERLAP'" in cli(*clinic, "--ontology", "o.yaml", "-o", "g.jsonl").err
    # A text that was saved again with CRLF no longer fits its offsets, until they are counted as before.
    (tmp_path / "clinic" / "a.txt").write_bytes(b"A\r\n high fever. The fever")
    assert cli(*clinic, "--ignore", "OVERLAP", "--ontology", "o.yaml", "-o", "g.jsonl").status == 0
    objects = {"S": ("Sign", ["fever", ("fever", 1)], {"Negated": True}), "G": ("Grade", ["high"], {})}
    assert has_same_facts(
        make_graph("A\r\n high fever. The fever", objects, ["G MODIFY S"]), next(read_graphs("g.jsonl"))
    )


def test_corrupt_annotations_convert_or_are_rejected_with_a_message(cli, tmp_path, clinic):
    cli(*clinic, "--to", "ontology", "-o", "o.yaml")
    rng, ontology, path, converted_count = random.Random(0), load_ontology("o.yaml"), tmp_path / "clinic" / "a.ann", 0
    for _ in range(200):
        offset = rng.randrange(len(CLINICAL))
        path.write_text(CLINICAL[:offset] + rng.choice(["", *"T1;: \t\n9*E"]) + CLINICAL[offset + rng.randint(0, 3) :])
        with contextlib.suppress(OonpError):
            converted_count += bool(convert_to_graph(brat.read_document(path, path), ontology, "IDENTICAL").objects)
    assert 0 < converted_count < 200
