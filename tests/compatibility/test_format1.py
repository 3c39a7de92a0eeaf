"""Graphs, ontologies, recipes and models that version 0.1.0 wrote still open without loss."""

import json
from pathlib import Path

import pytest

import oonp

FIXTURES = Path(__file__).parent / "format1"
SHOP = FIXTURES / "shop"


def list_facts(graph):
    """Return the mentions, values and links of `graph` with their offsets, independent of object ids and order."""
    keys = {obj.id: (obj.cls, [(mention.start, mention.end) for mention in obj.mentions]) for obj in graph.objects}
    values = [
        (keys[obj.id], name, fact.value, fact.currency, fact.start, fact.end)
        for obj in graph.objects
        for name, fact in obj.list_facts()
    ]
    links = [
        (keys[link.source], link.type, keys[link.target], link.start, link.end, link.until) for link in graph.links
    ]
    return sorted([*keys.values(), *values, *links], key=repr)


@pytest.mark.parametrize("domain", ["depot", "shop", "police"])
def test_stored_graphs_load_without_loss(domain):
    path = FIXTURES / domain / "graphs.jsonl"
    expected = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert [graph.to_dict() for graph in oonp.read_graphs(path)] == expected


@pytest.mark.parametrize("ontology", ["depot/ontology.yaml", "shop/model/ontology.yaml", "police/ontology.yaml"])
def test_stored_graphs_are_valid_under_their_ontology(cli, ontology):
    result = cli("check", FIXTURES / ontology, FIXTURES / ontology.split("/")[0] / "graphs.jsonl")
    assert result.status == 0, result.out + result.err


@pytest.mark.parametrize(
    ("domain", "load_reader", "source"), [("depot", oonp.from_ontology, "ontology.yaml"), ("shop", oonp.load, "model")]
)
def test_a_stored_ontology_or_model_gives_the_stored_facts(domain, load_reader, source):
    expected = list(oonp.read_graphs(FIXTURES / domain / "graphs.jsonl"))
    actual = load_reader(FIXTURES / domain / source).pipe(graph.text for graph in expected)
    assert list(map(list_facts, actual)) == list(map(list_facts, expected))


@pytest.mark.parametrize("recipe", ["recipe.toml", "finetune.toml"])
def test_a_stored_recipe_trains_a_model(cli, tiny_encoder, recipe):
    encoder_option = ["--encoder", tiny_encoder] if recipe == "recipe.toml" else []
    result = cli("train", SHOP / recipe, *encoder_option, "-o", "trained")
    assert result.status == 0, result.err
    assert oonp.load("trained").ontology.name == "shop"
