"""When two mentions are one object: identity keys and Assign candidates."""

import pytest

from oonp.graph.validation import find_violations
from oonp.inference.reader import RuleReader
from oonp.ontology import parse_ontology
from tests.support import follow_oracle, has_same_facts, make_graph

PEOPLE = """
name: people
classes:
  Person:
    words: [John Miller, Jane Doe, unknown]
    identity: name
    properties:
      name: {type: text, derive: first_mention}
"""
PEOPLE_WITH_AGES = PEOPLE + "      age: {type: integer, patterns: [[{IS_DIGIT: true}]]}\n"


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        (PEOPLE_WITH_AGES, "John Miller, 52, was hit. John Miller, 24, fled.", [(1, [52]), (1, [24])]),
        (PEOPLE_WITH_AGES, "John Miller fled. JOHN MILLER, 24, hid. John Miller, 24, fell.", [(3, [24])]),
        (PEOPLE_WITH_AGES, "John Miller, 52. John Miller, 24. John Miller, 52.", [(2, [52]), (1, [24])]),
        (PEOPLE_WITH_AGES, "John Miller, 52. John Miller, 24. John Miller fled.", [(1, [52]), (1, [24]), (1, [])]),
        (PEOPLE_WITH_AGES, "Jane Doe, 31, was robbed. Jane Doe was robbed too.", [(1, [31]), (1, [])]),
        (PEOPLE, "John Miller fled. John Miller hid.", [(2, [])]),
        (PEOPLE, "Jane Doe was robbed. Jane Doe was robbed too.", [(1, []), (1, [])]),
        (PEOPLE, "Victim: UNKNOWN. Suspect: unknown.", [(1, []), (1, [])]),
    ],
)
def test_an_identity_key_merges_neither_conflicting_facts_nor_placeholders(source, text, expected):
    reader = RuleReader(parse_ontology(source))
    graph = reader(text)
    assert [(len(obj.mentions), [fact.value for fact in obj.get_facts("age")]) for obj in graph.objects] == expected
    assert find_violations(graph, reader.ontology) == []


@pytest.mark.parametrize(("second_age", "codes"), [("24", []), (("52", 1), ["identity"])])
def test_labelled_namesakes_are_valid_and_learnable_only_if_a_fact_conflicts(second_age, codes):
    objects = {
        name: ("Person", [("Al", index)], {"name": {"quote": ("Al", index)}, "age": {"quote": age}})
        for index, (name, age) in enumerate([("father", "52"), ("son", second_age)])
    }
    gold, ontology = make_graph("Al, 52, met Al, 24 or 52.", objects), parse_ontology(PEOPLE_WITH_AGES)
    assert [violation.code for violation in find_violations(gold, ontology)] == codes
    assert has_same_facts(gold, follow_oracle([gold], ontology)[0].to_graph()) == (not codes)


@pytest.mark.parametrize(("filler_class", "mention"), [("Item", "suspect"), ("Person", "Moreno")])
def test_a_distant_object_stays_an_assign_candidate(filler_class, mention):
    """Objects of another class do not displace it, and a shared word finds it among those of its own class."""
    fillers = [f"x{first}{second}" for first in "abcdef" for second in "klmnopqrst"]
    objects = {"P": ("Person", ["Dale Moreno", (mention, mention == "Moreno")], {})}
    objects |= {word: (filler_class, [word], {}) for word in fillers}
    gold = make_graph(f"Dale Moreno saw {', '.join(fillers)}. The {mention} fled.", objects)
    (memory,) = follow_oracle([gold], parse_ontology("{name: n, classes: {Person: {}, Item: {}}}"))
    assert has_same_facts(gold, memory.to_graph())
