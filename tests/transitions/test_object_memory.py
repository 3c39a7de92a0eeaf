"""Constraints, rules and the repair, on an object memory that is built action by action."""

import pytest

from oonp import Document
from oonp.graph import Action
from oonp.graph.validation import find_violations
from oonp.inference.reader import RuleReader
from oonp.ontology import parse_ontology
from oonp.transitions.constraints import apply_if_valid
from oonp.transitions.object_memory import ObjectMemory, replay_trace
from oonp.transitions.reasoner import Reasoner
from oonp.transitions.repair import rebuild_valid_graph, repair_graph
from tests.support import make_graph
from tests.toy import SHOP

TEXT = "ada ben eli rope ROPE nails"
RULES = """
name: rules
classes:
  Person:
    words: [Ann, Bob]
    properties:
      armed: {type: boolean, inferred: true}
      wanted: {type: boolean, inferred: true}
    links:
      holds: {to: Weapon, cues: [held]}
  Weapon:
    words: [knife]
    properties:
      color: {type: category, cardinality: one, values: [red], cues: {red: [red]}}
rules:
  - {if: "?p armed true", then: "?p wanted true"}
  - {if: "?p holds ?w", then: "?p armed true"}
"""


def create_memory(source, classes):
    """Return a memory with an object for each id in `classes`. Anchored objects mention the first words of `TEXT`."""
    memory = ObjectMemory(Document(id="doc", text=TEXT), parse_ontology(source))
    for index, (object_id, name) in enumerate(classes.items()):
        offsets = () if memory.ontology.classes[name].implicit else (4 * index, 4 * index + 3)
        memory.apply(Action("new", object_id, None, name, *offsets))
        if "name" in memory.ontology.classes[name].fields:
            memory.apply(Action("update", object_id, "name", None, *offsets))
    return memory


def create_link(triple, **attributes):
    return Action("link", *triple.split(), **attributes)


def list_triples(graph):
    return [f"{link.source} {link.type} {link.target}" for link in graph.links]


@pytest.fixture
def shop():
    memory = create_memory(SHOP, {"ada": "Person", "ben": "Person", "eli": "Person", "d": "Deal", "a": "Address"})
    memory.apply(Action("update", "d", "kind", "sale"))
    return memory


@pytest.mark.parametrize(
    ("valid", "invalid"),
    [
        (create_link("d buyer ada"), create_link("d buyer ben")),
        (create_link("d buyer ada"), create_link("d supplier ada")),
        (create_link("d buyer ada"), create_link("d tenant ben")),
        (create_link("d buyer ada"), create_link("d supplier a")),
        (create_link("d buyer ada"), create_link("d supplier absent")),
        (create_link("ada spouse ben"), create_link("ben spouse ada")),
        (create_link("ada spouse ben"), create_link("eli spouse ben")),
        (create_link("ada spouse ben"), create_link("eli spouse eli")),
        (create_link("ada home a"), create_link("ben home a")),
        (Action("update", "d", "urgent", True), Action("update", "d", "urgent", False)),
        (Action("update", "d", "goods", None, 12, 16), Action("update", "d", "goods", None, 17, 21)),
        (Action("update", "d", "goods", None, 17, 21), Action("update", "d", "goods", None, 17, 27)),
        (Action("update", "d", "goods", None, 12, 16), Action("update", "d", "urgent", "perhaps")),
    ],
    ids=[
        "second target",
        "exclusive",
        "condition",
        "target class",
        "absent target",
        "symmetric repeat",
        "symmetric cardinality",
        "self link",
        "second owner",
        "second value",
        "repeated text",
        "overlap",
        "unknown category",
    ],
)
def test_an_invalid_action_is_refused_and_changes_nothing(shop, valid, invalid):
    assert apply_if_valid(shop, valid)
    assert not apply_if_valid(shop, invalid)
    assert shop.trace[-1] is valid


def test_overwriting_a_link_ends_the_earlier_one():
    source = "{name: n, classes: {P: {links: {follows: {to: P, cardinality: optional, operations: overwrite}}}}}"
    memory = create_memory(source, dict.fromkeys("abc", "P"))
    assert apply_if_valid(memory, create_link("a follows b", start=0, end=7))
    assert not apply_if_valid(memory, create_link("a follows c", start=8, end=11, by="repair"))
    assert apply_if_valid(memory, create_link("a follows c", start=8, end=11))
    assert [(link.target, link.until) for link in memory.list_links()] == [("b", 11), ("c", None)]


def test_the_repair_fills_required_fields_with_the_most_confident_valid_fallbacks(shop):
    shop.apply(create_link("d buyer ada"))
    confidences = {"ada": 0.4, "eli": 0.1, "ben": 0.3}
    fallbacks = [create_link(f"d supplier {name}", confidence=value) for name, value in confidences.items()]
    repair_graph(
        shop, [*fallbacks, Action("update", "d", "urgent", True), Action("update", "d", "goods", None, 12, 16)]
    )
    graph = shop.to_graph()
    assert list_triples(graph) == ["d buyer ada", "d supplier ben"]
    assert [obj.id for obj in graph.objects] == ["ada", "ben", "d"]
    assert list(graph.objects[-1].properties) == ["kind", "urgent"]
    assert find_violations(graph, shop.ontology) == []


def test_the_repair_removes_an_incomplete_object_and_those_that_depend_on_it(shop):
    shop.apply(create_link("d buyer ada"))
    repair_graph(shop)
    assert list(shop) == []


def test_rules_reach_a_fixed_point_with_the_confidence_of_the_weakest_premise():
    memory = create_memory(RULES, {"p": "Person", "w": "Weapon"})
    memory.apply(create_link("p holds w", confidence=0.7))
    Reasoner(memory).apply_rules((0, len(TEXT)))
    facts = [(name, fact.value, fact.confidence) for name, fact in memory["p"].record.list_facts()]
    assert facts == [("armed", True, 0.7), ("wanted", True, 0.7)]


def test_a_conclusion_is_retracted_when_the_repair_removes_its_premise():
    """Bob's knife lacks its required color."""
    reader = RuleReader(parse_ontology(RULES))
    graph = reader("Ann held a red knife. Bob held a knife.", trace=True)
    assert {obj.id: list(obj.properties) for obj in graph.objects} == {
        "P1": ["armed", "wanted"],
        "W1": ["color"],
        "P2": [],
    }
    assert replay_trace(graph, graph.trace, reader.ontology) == graph.model_copy(update={"trace": None})


@pytest.mark.parametrize(("properties", "expected"), [({"color": "red"}, ["armed", "wanted"]), ({}, [])])
def test_a_rebuilt_graph_has_only_the_conclusions_of_valid_premises(properties, expected):
    objects = {"p": ("Person", ["Bob"], {}), "w": ("Weapon", ["knife"], properties)}
    graph = rebuild_valid_graph(make_graph("Bob held a knife.", objects, ["p holds w"]), parse_ontology(RULES))
    assert list(graph.objects[0].properties) == expected
