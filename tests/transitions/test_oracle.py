import random

import pytest

from oonp.graph.validation import find_violations
from oonp.ontology import load_ontology, parse_ontology
from oonp.text.document import Preprocessor
from oonp.transitions.object_memory import replay_trace
from tests.random_graphs import generate_graph, generate_ontology
from tests.support import ROOT, follow_oracle, has_same_facts, make_graph
from tests.toy import SHOP, generate_shop_graphs


def rebuild_graphs(graphs, ontology):
    memories = follow_oracle(graphs, ontology)
    return [replay_trace(graph, memory.trace, ontology) for graph, memory in zip(graphs, memories, strict=True)]


def test_the_oracles_actions_rebuild_the_sample(sample, police):
    assert [
        gold.id
        for gold, graph in zip(sample, rebuild_graphs(sample, police), strict=True)
        if not has_same_facts(gold, graph)
    ] == []


def test_the_oracles_actions_rebuild_nested_inherited_and_symmetric_fields():
    graphs, shop = generate_shop_graphs(20, 0), parse_ontology(SHOP)
    assert all(has_same_facts(gold, graph) for gold, graph in zip(graphs, rebuild_graphs(graphs, shop), strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_the_oracles_actions_rebuild_any_valid_graph(seed):
    generator = random.Random(seed)
    ontology = generate_ontology(generator)
    gold = generate_graph(generator, ontology)
    (graph,) = rebuild_graphs([gold], ontology)
    assert find_violations(graph, ontology) == []
    assert has_same_facts(gold, graph)


def test_a_span_may_nest_start_inside_a_token_or_serve_two_objects(police):
    text = "Twins Al and Bo, both 17YOA, were robbed at Al's Diner."
    age = {"age": {"quote": "17"}}
    objects = {
        "E": ("Event", [], {"type": "robbery", "location": [{"quote": "Al's Diner"}]}),
        "A": ("Person", ["Al", ("Al", 1)], age),
        "B": ("Person", ["Bo"], age),
    }
    gold = make_graph(text, objects, ["E victim A", "E victim B"])
    assert has_same_facts(gold, rebuild_graphs([gold], police)[0])


def test_an_implicit_object_without_a_span_of_its_own_opens_at_the_clause_of_its_cue():
    text = "3月1日，李某盗走1,000元，随后逃走，赃款已发还，李某认罪。"
    objects = {
        "E": ("Event", [], {"type": "theft", "time": [{"quote": "3月1日"}]}),
        "F": ("Event", [], {"type": "restitution"}),
        "P": ("Person", ["李某", ("李某", 1)], {"name": {"quote": "李某"}}),
    }
    gold = make_graph(text, objects, ["E principal P", "F principal P"])
    ontology = load_ontology(ROOT / "ontologies" / "theft_judgment.yaml")
    (memory,) = follow_oracle([gold], ontology)
    document = Preprocessor(ontology, 128)(gold)
    openings = [state.spans[0] for state in memory if state.cls.implicit]
    assert len(document.clauses) == 5
    assert [document.tokens.get_form(clause.start, clause.end) for clause in openings] == ["3月1日,", "赃款已发还,"]


def test_a_link_keeps_the_two_mentions_that_state_it():
    ontology = parse_ontology("name: t\nclasses:\n  P:\n    links: {paid: {to: P, evidence: true}}")
    text = "Al met Bo. Later Al paid, in cash, Bo."
    objects = {"A": ("P", ["Al", ("Al", 1)], {}), "B": ("P", ["Bo", ("Bo", 1)], {})}
    gold = make_graph(text, objects, [{"source": "A", "type": "paid", "target": "B", "start": 17, "end": 37}])
    assert [text[link.start : link.end] for link in rebuild_graphs([gold], ontology)[0].links] == [
        "Al paid, in cash, Bo"
    ]


def test_a_mutable_link_with_evidence_is_queried_only_where_both_ends_are_mentioned():
    text = "Al took the cup. Al went out. Al dropped the cup."
    objects = {"P": ("Person", [("Al", index) for index in range(3)], {}), "T": ("Thing", [("cup", 0), ("cup", 1)], {})}
    gold_link = {"source": "P", "type": "carries", "target": "T", "start": 0, "end": 16, "until": 29}
    source = "{name: n, classes: {Thing: {}, Person: {links: {carries: {to: Thing, operations: [append, remove]%s}}}}}"
    for setting, until in (("", 29), (", evidence: true", len(text))):
        (memory,) = follow_oracle([make_graph(text, objects, [gold_link])], parse_ontology(source % setting))
        assert [link.until for link in memory.to_graph().links] == [until]
