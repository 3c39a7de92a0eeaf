"""Tests the checker on fixed graphs, so that each of its checks is known to be able to fail."""

import re
from types import SimpleNamespace

import pytest

from oonp import Graph
from tests.behaviour.checker import (
    Case,
    check_case,
    find_name_swap_changes,
    find_wrapping_changes,
    load_cases,
    locate_quote,
)

CASE = Case(
    group="example",
    text="Ann Roy stole a ring from Bo Dietz. Officer Cy Fox arrested Roy for theft.",
    events=[{"type": "theft", "suspect": "Ann Roy", "victim": "Bo Dietz", "stolen": "ring", "weapon": []}],
    objects={"Ann Roy": {"status": "arrested", "charge": "theft", "mentions": "Roy@2"}, "ring": {"owner": "Bo Dietz"}},
    absent=["Cy Fox"],
)
ARRESTED = {"status": {"value": "arrested"}}
THEFT = {"type": {"value": "theft"}}
CHARGE = {"charge": [{"value": "theft", "start": 68, "end": 73}]}
OBJECTS = {
    "E1": ([], THEFT),
    "P1": (["Ann Roy", "Roy@2"], ARRESTED | CHARGE),
    "P2": (["Bo Dietz"], {}),
    "I1": (["ring"], {}),
}
LINKS = ["E1 suspect P1", "E1 victim P2", "E1 stolen I1", "I1 owner P2"]


def build_graph(objects, links=(), text=CASE.text):
    """Return the graph of `objects` (id to quotes and properties) and `links` ("source type target")."""

    def build_mention(quote):
        start, end = locate_quote(text, quote)
        return {"text": text[start:end], "start": start, "end": end}

    classes = {"E": "Event", "P": "Person", "I": "Item"}
    return Graph(
        id="1",
        text=text,
        objects=[
            {"id": key, "class": classes[key[0]], "mentions": list(map(build_mention, quotes)), "properties": values}
            for key, (quotes, values) in objects.items()
        ],
        links=[dict(zip(("source", "type", "target"), link.split(), strict=True)) for link in links],
    )


def build_reader(get_role):
    """Return a stub reader that gives the first two words of a text the role `get_role(text)`."""

    def parse_text(text):
        objects = {"E1": ([], THEFT), "P1": ([re.match(r"\w+\s\w+", text)[0]], {})}
        return build_graph(objects, [f"E1 {get_role(text)} P1"], text)

    return SimpleNamespace(pipe=lambda texts: map(parse_text, texts))


def test_correct_graph_passes():
    assert check_case(CASE, build_graph(OBJECTS, LINKS)).is_correct


@pytest.mark.parametrize(
    ("objects", "links", "expected_error"),
    [
        ({}, ["E1 suspect P2", "E1 victim P1", *LINKS[2:]], "Event.suspect: expected ['Ann Roy'], got ['Bo Dietz']"),
        ({}, [*LINKS, "E1 suspect P2"], "Event.suspect"),
        ({}, LINKS[:-1], "ring.owner"),
        ({"E1": ([], {"type": {"value": "robbery"}})}, LINKS, "Event.type"),
        ({"E1": ([], THEFT | {"weapon": {"value": "blade"}})}, LINKS, "Event.weapon"),
        ({"E2": ([], THEFT)}, LINKS, "event count"),
        ({"P1": (["Ann Roy", "Roy@2"], CHARGE)}, LINKS, "Ann Roy.status"),
        ({"P1": (["Ann Roy", "Roy@2"], ARRESTED)}, LINKS, "Ann Roy.charge"),
        ({"P1": (["Ann Roy"], ARRESTED | CHARGE)}, LINKS, "Ann Roy.mentions"),
        ({"I1": (["stole"], {})}, LINKS, "objects that mention 'ring'"),
        ({"P3": (["Cy Fox"], {})}, LINKS, "unexpected object"),
    ],
)
def test_incorrect_graph_fails(objects, links, expected_error):
    result = check_case(CASE, build_graph(OBJECTS | objects, links))
    assert not result.is_correct
    assert expected_error in str(result)


@pytest.mark.parametrize(
    ("objects", "expected_names"),
    [
        ({"P2": (["Bo Dietz"], ARRESTED)}, ["Bo Dietz"]),
        ({"P3": (["Officer"], ARRESTED)}, ["Officer"]),
        ({"P1": (["Ann Roy", "Cy Fox"], ARRESTED)}, ["Ann Roy"]),
        ({"P1": (["Ann Roy"], {}), "P3": (["Roy@2"], ARRESTED)}, []),
    ],
)
def test_false_arrests_are_reported(objects, expected_names):
    assert check_case(CASE, build_graph(OBJECTS | objects, LINKS)).false_arrests == expected_names


def test_events_match_in_any_order():
    case = Case(group="example", text=CASE.text, events=[{"victim": "Bo Dietz"}, {"suspect": "Ann Roy"}])
    objects = {"E1": ([], {}), "E2": ([], {}), "P1": (["Ann Roy"], {}), "P2": (["Bo Dietz"], {})}
    assert check_case(case, build_graph(objects, ["E1 suspect P1", "E2 victim P2"])).is_correct
    assert not check_case(case, build_graph(objects, ["E1 suspect P1", "E1 victim P2"])).is_correct


def test_empty_graph_passes_only_cases_without_an_incident():
    for case in load_cases():
        assert check_case(case, build_graph({}, text=case.text)).is_correct == (case.group == "no_incident")


def test_every_quote_occurs_in_its_text():
    for case in load_cases():
        for quote in [*case.list_linked_quotes(), *case.objects, *case.absent]:
            start, end = locate_quote(case.text, quote)
            assert quote.startswith(case.text[start:end])


def test_wrapping_check_detects_a_dependence_on_line_breaks():
    reader = build_reader(lambda text: "victim" if "\n" in text else "suspect")
    assert len(find_wrapping_changes(reader, [CASE], 40)) == 1
    assert find_wrapping_changes(build_reader(lambda text: "suspect"), [CASE], 40) == []


def test_name_swap_check_detects_a_dependence_on_names():
    reader = build_reader(lambda text: "victim" if text.startswith("Emily") else "suspect")
    expected_text = "Emily Hartwell stole a ring from Bo Dietz. Officer Cy Fox arrested Hartwell for theft."
    assert find_name_swap_changes(reader, [CASE]) == ([expected_text], 8)
