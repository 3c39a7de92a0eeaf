import pytest

import oonp
from oonp.evaluation import evaluate
from tests.support import ROOT, summarize_facts

ONTOLOGY = """
name: rooms
classes:
  Person:
    words: [Mary, John]
    identity: name
    properties:
      name: {type: text, derive: first_mention}
      age: {type: integer, patterns: [[{IS_DIGIT: true}]]}
      busy: {type: boolean, inferred: true}
    links:
      at: {to: Place, cardinality: optional, operations: overwrite, cues: [went]}
      holds: {to: Thing, operations: [append, remove], cues: [took]}
  Place: {words: [garden, office]}
  Thing:
    words: [ball, red ball]
    properties:
      size: {type: category, values: [big, small], cues: {big: [huge], small: [tiny]}}
    links:
      at: {to: Place, cardinality: optional, operations: overwrite, inferred: true}
rules:
  - {if: ["?p holds ?t", "?p at ?place"], then: "?t at ?place"}
  - {if: "?p holds ?t", then: "?p busy true"}
"""


def test_words_patterns_cues_identity_and_rules_build_a_graph(tmp_path):
    (tmp_path / "ontology.yaml").write_text(ONTOLOGY)
    text = "Mary, 31, went to the garden. John slept. MARY took the tiny red ball. Mary went to the office."
    graph = oonp.from_ontology(tmp_path / "ontology.yaml")(text)
    assert summarize_facts(graph)[0] == [
        ("P1", ["mary", "mary", "mary"], [("name", "mary"), ("busy", "true"), ("age", "31")]),
        ("P2", ["garden"], []),
        ("P3", ["john"], [("name", "john")]),
        ("T1", ["redball"], [("size", "small")]),
        ("P4", ["office"], []),
    ]
    assert {(link.source, link.type, link.target, link.until) for link in graph.links} == {
        ("P1", "at", "P2", len(text)),
        ("T1", "at", "P2", len(text)),
        ("P1", "holds", "T1", None),
        ("P1", "at", "P4", None),
        ("T1", "at", "P4", None),
    }


def test_the_starter_ontology_works_without_labels(cli):
    starter = ROOT / "oonp" / "starter"
    result = cli("parse", starter / "dev.jsonl", "--ontology", starter / "ontology.yaml")
    assert evaluate(oonp.read_graphs(starter / "dev.jsonl"), result.graphs).compute_metrics()["fact_f1"] > 0.85


def test_an_ontology_with_nothing_to_match_is_refused(tmp_path):
    (tmp_path / "ontology.yaml").write_text("{name: bare, classes: {Person: {properties: {age: {type: integer}}}}}")
    with pytest.raises(oonp.OonpError, match="no class or field has words"):
        oonp.from_ontology(tmp_path / "ontology.yaml")
