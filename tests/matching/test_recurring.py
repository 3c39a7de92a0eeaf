import datetime
import random
from itertools import combinations

import pandas as pd
import pytest

import oonp
from oonp.io.graphs import write_graphs
from oonp.matching import blocking
from oonp.ontology import parse_ontology
from tests.support import ROOT, make_graph

ONTOLOGY_FILE = ROOT / "ontologies" / "police_report.yaml"
ONTOLOGY = oonp.load_ontology(ONTOLOGY_FILE)


def make_report(name, age=None, year=None, gender=None, *, role="suspect", event_date=None):
    text = f"{name} {age} {event_date}"
    properties = {"name": {"quote": name}, "age": age and {"quote": str(age)}, "gender": gender}
    objects = {
        "E1": ("Event", [], {"type": "theft"} | ({"time": [{"quote": event_date}]} if event_date else {})),
        "P1": ("Person", [name], {key: value for key, value in properties.items() if value}),
    }
    graph = make_graph(text, objects, [f"E1 {role} P1"])
    if age:
        graph.objects[1].properties["age"].value = age
    graph.date = year and datetime.date(year, 6, 1)
    return graph


def find_recurring(*graphs, ontology=ONTOLOGY):
    return oonp.recurring((graph.model_copy(update={"id": str(index)}) for index, graph in enumerate(graphs)), ontology)


def find_groups(*graphs, ontology=ONTOLOGY):
    table = find_recurring(*graphs, ontology=ontology)
    return sorted([int(index) for index in rows["document"]] for _, rows in table.groupby("group"))


@pytest.mark.parametrize(
    "names",
    [
        ("Kyle J. Dorn", "Kyle Dorn", "DORN, Kyle", "Kyle James Dorn", "Mr. Kyle\nDorn", "KYLE DORN", "DORN KYLE J"),
        ("Sean O'Brien", "SEAN OBRIEN", "Sean O’Brien"),
        ("José Núñez", "Jose Nunez"),
        ("William Holt", "Bill Holt", "Will Holt", "Wm. Holt"),
        ("Steven Holt", "Stephen Holt"),
        ("Ana Garcia-Lopez", "Ana Garcia"),
        ("Juan de la Vega", "DE LA VEGA, Juan"),
        ("Kyle Dorn Jr.", "Kyle Dorn"),
        ("Kyle Dorn", "K. Dorn"),
        ("李伟", "李 伟"),
        ("Иван Петров", "ПЕТРОВ, Иван"),
    ],
    ids=lambda names: names[0],
)
def test_variants_of_a_name_form_one_group(names):
    assert find_groups(*map(make_report, names)) == [list(range(len(names)))]


@pytest.mark.parametrize(
    "names",
    [
        ("Dana R. Holt", "Dana T. Holt"),
        ("Dana Rose Holt", "Dana Ruth Holt"),
        ("Kyle Dorn Jr.", "Kyle Dorn Sr."),
        ("Kyle Dorn", "Kevin Dorn"),
        ("Kyle Dorn", "Kyle Horn"),
        ("Mario Ruiz", "Maria Ruiz"),
        ("Ann Hall", "Ann Hill"),
        ("Christine Holt", "Christopher Holt"),
        ("Lee James", "James Lee"),
        ("李伟", "李伟明"),
        *((name, name) for name in ["Dorn", "Mr. Dorn", "Kyle D.", "KYLE D.", "J.D.", "Victim 1", "J*** Smith"]),
        *(
            (name, name)
            for name in [
                "John Doe",
                "John Doe #2",
                "Mr. John Doe",
                "Baby Doe",
                "DOE, Jane",
                "FNU LNU",
                "Unknown Male",
                "张某",
                "A b" * 100,
            ]
        ),
    ],
    ids=lambda names: names[1][:20],
)
def test_different_partial_and_placeholder_names_do_not_match(names):
    assert find_groups(*(make_report(name, 30, 2024) for name in names)) == []


@pytest.mark.parametrize("names", [("Ann Phillips", "Ann Philips"), ("Kyle Dorn", "DORN KYLE")])
def test_a_misspelt_or_reordered_name_needs_a_supporting_age(names):
    assert find_groups(*(make_report(name, gender="male") for name in names)) == []
    assert find_groups(*(make_report(name, 30, 2024) for name in names)) == [[0, 1]]


@pytest.mark.parametrize(
    ("first", "second", "is_match"),
    [
        ((30, 2024), (31, 2024), True),
        ((30, 2024), (32, 2024), False),
        ((30, 2014), (40, 2024), True),
        ((30, 2014), (30, 2024), False),
        ((40, 2014), (30, 2024), False),
        ((30, None), (71, None), False),
        ((30, None), (33, 2024), True),
        (("20s", 2024), (28, 2024), True),
        (("mid-20s", 2024), (35, 2024), False),
        (("25-30", None), (50, None), False),
        (("18-month", 2024), (18, 2024), False),
        (("elderly", 2024), (80, 2024), True),
        ((30, 2024, "male"), (30, 2024, "female"), False),
        ((30, 2024, "male"), (None, None, None), True),
    ],
)
def test_conflicting_facts_rule_out_a_match(first, second, is_match):
    assert bool(find_groups(make_report("Kyle Dorn", *first), make_report("Kyle Dorn", *second))) == is_match


def test_an_age_may_be_as_of_the_event_or_of_the_report():
    arrest, judgment = make_report("Kyle Dorn", 30, 2019), make_report("Kyle Dorn", 30, 2024, event_date="2019-03-02")
    assert find_groups(arrest, judgment) == [[0, 1]]
    assert find_groups(arrest, make_report("Kyle Dorn", 30, event_date="2009-03-02")) == []


@pytest.mark.parametrize("name", ["Kyle Dorn", "Kyle J. Dorn"])
def test_an_ambiguous_object_is_listed_with_each_group_and_does_not_join_them(name):
    graphs = make_report("Kyle Dorn", 30), make_report(name), make_report("Kyle Dorn", 71)
    assert find_groups(*graphs) == [[0, 1], [1, 2]]
    ambiguous_rows = find_recurring(*graphs).query("document == '1'")
    assert all(ambiguous_rows["reasons"].str.endswith("fits 2 groups"))
    assert all(ambiguous_rows["score"] <= 0.4)


def test_objects_that_fit_many_groups_are_listed_only_with_each_other():
    graphs = [make_report("John Smith", age) for age in (20, 35, 50, 65, None)] + [make_report("SMITH, John")]
    assert find_groups(*graphs) == [[4, 5]]
    assert set(find_recurring(*graphs)["reasons"]) == {"name: same; fits 4 or more groups"}


def test_stronger_evidence_has_a_higher_score():
    others = [("Michael Dorn", 30, 2024), ("Michael Dorn", 30), ("Michael Dorn",), ("Mike Dorn",), ("M. Dorn",)]
    scores = [
        find_recurring(make_report("Michael Dorn", 30, 2024), make_report(*other))["score"][0] for other in others
    ]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize(
    ("plates", "expected"),
    [
        (["ABC 1234", "abc-1234", "ABC1234", "ABC 1235"], [[0, 1, 2]]),
        (["OAK 105", "0AK IO5"], [[0, 1]]),
        (2 * ["unknown", "N/A", "none", "AB**123", "ABC 12??", "ABC-XXXX", "12", "no plates"], []),
    ],
)
def test_vehicles_match_by_plate(plates, expected):
    graphs = [make_graph(f"car {plate}", {"I1": ("Item", ["car"], {"plate": {"quote": plate}})}) for plate in plates]
    assert find_groups(*graphs) == expected


def test_a_duplicate_document_is_not_a_recurrence():
    original = make_report("Kyle Dorn", 30)
    duplicate = original.model_copy(update={"id": "copy", "duplicate_of": original.id})
    assert oonp.recurring([original, duplicate, original], ONTOLOGY).empty


def test_identity_is_an_exact_key_and_matching_is_inherited():
    ontology = parse_ontology(
        """
        name: trade
        classes:
          Firm: {identity: name, properties: {name: {type: text}}}
          Party: {abstract: true, matching: {keys: {name: person_name}}, properties: {name: {type: text}}}
          Buyer: {extends: Party}
        """
    )
    names = ["Acme Ltd.", "ACME LTD", "Ltd., Acme", "Ana Ruiz", "RUIZ, Ana"]
    classes = ["Firm", "Firm", "Firm", "Buyer", "Buyer"]
    graphs = (
        make_graph(name, {"X": (cls, [name], {"name": {"quote": name}})})
        for name, cls in zip(names, classes, strict=True)
    )
    assert find_groups(*graphs, ontology=ontology) == [[0, 1], [3, 4]]


def test_the_command_writes_scores_reasons_roles_and_dates(cli, tmp_path):
    graphs = [
        make_report("Kyle J. Dorn", 30, 2022),
        make_report("DORN, Kyle", 32, 2024, role="victim", event_date="2024-05-30"),
    ]
    graphs[1].id = "later"
    write_graphs(graphs, tmp_path / "g.jsonl")
    assert cli("export", "g.jsonl", "--recurring", "--ontology", ONTOLOGY_FILE, "-o", "out").status == 0
    assert pd.read_csv("out/recurring.csv").to_dict("records")[1] == {
        "group": 1,
        "class": "Person",
        "key": "DORN, Kyle",
        "documents": 2,
        "document": "later",
        "id": "P1",
        "score": 0.88,
        "reasons": "name: same but for an omitted part; age: consistent with the dates",
        "roles": "victim",
        "role_dates": "2024-05-30",
        "date": "2024-06-01",
    }


@pytest.mark.parametrize("seed", range(3))
def test_groups_have_no_conflicts_and_depend_on_neither_order_nor_index_layout(seed, monkeypatch):
    rng = random.Random(seed)
    choices = [
        ["Kyle", "Kevin", "K."],
        ["", "A.", "B."],
        ["Dorn", "Holt"],
        [None, 20, 21, 22, 50],
        [None, "male", "female"],
    ]
    people = [tuple(map(rng.choice, choices)) for _ in range(80)]
    graphs = [make_report(" ".join(filter(None, person[:3])), person[3], 2024, person[4]) for person in people]
    groups = find_groups(*graphs)
    assert len(groups) > 5
    for left, right in (pair for group in groups for pair in combinations(group, 2)):
        given, middle, family, ages, genders = (
            {a, b} - {"K.", "", None} for a, b in zip(people[left], people[right], strict=True)
        )
        assert max(map(len, (given, middle, family, genders))) == 1
        assert not ages or max(ages) - min(ages) <= 1
    monkeypatch.setattr(blocking, "MAX_LEAF_SIZE", len(graphs))
    assert sorted(sorted(len(graphs) - 1 - index for index in group) for group in find_groups(*graphs[::-1])) == groups
