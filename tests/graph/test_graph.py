import contextlib
import datetime
import itertools
import json
import random
import sys

import pytest

from oonp import Document, Graph, OonpError
from oonp.graph.validation import find_violations
from oonp.ontology import parse_ontology
from tests.support import SAMPLE, make_graph
from tests.toy import SHOP, generate_shop_graphs


def test_labels_survive_a_round_trip(sample):
    lines = SAMPLE.read_text(encoding="utf-8").splitlines()
    assert [graph.to_dict() for graph in sample] == [json.loads(line) for line in lines]


def test_networkx_has_a_node_for_each_object_and_an_edge_for_each_link():
    objects = {"E": ("Event", [], {"type": "theft"}), "I": ("Item", ["car"], {})}
    network = make_graph("a car", objects, ["E stolen I", "E used I"]).to_networkx()
    assert network.nodes["E"]["properties"] == {"type": {"value": "theft"}}
    assert list(network.edges(data="type")) == [("E", "I", "stolen"), ("E", "I", "used")]
    assert network.graph["text"] == "a car"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"format": 2}, "upgrade oonp"),
        ({"links": [{"source": "a", "type": "t", "target": "b"}]}, "names 'a'"),
        ({"objects": [{"id": "a", "class": "A"}] * 2}, "two objects have the id 'a'"),
        ({"objects": [{"id": "a", "class": "A", "mentions": [{"text": "x", "start": 1, "end": 9}]}]}, "offsets 1-9"),
    ],
)
def test_a_malformed_graph_is_rejected(data, message):
    with pytest.raises(OonpError, match=message):
        Graph.from_dict({"id": "1", "text": "abc", "unknown key": 1} | data)


@pytest.mark.parametrize("date", ["2021-03-04", "2021-03-04T23:30-05:00", datetime.datetime(2021, 3, 4, 23, 30)])
def test_a_document_date_is_serialized_as_an_iso_day(date):
    assert Graph(id="1", text="", date=date).to_dict()["date"] == "2021-03-04"


@pytest.mark.parametrize("date", [None, "2021-03-04"])
def test_ctrl_c_during_serialization_stays_a_keyboard_interrupt(sample, date):
    """Callers treat any other exception as an invalid document, and continue the job."""
    graph = Graph.from_dict(sample[0].to_dict() | {"date": date})

    def is_interrupted_at(call_index):
        call_indices = itertools.count()

        def raise_interrupt(frame, event, argument):
            if event == "call" and next(call_indices) == call_index:
                raise KeyboardInterrupt

        sys.setprofile(raise_interrupt)
        try:
            graph.model_dump_json()
        except KeyboardInterrupt:
            return True
        finally:
            sys.setprofile(None)
        return False

    assert list(itertools.takewhile(is_interrupted_at, itertools.count()))


@pytest.mark.parametrize("date", ["03/04/2021", 0])
def test_a_non_iso_date_is_rejected_in_a_document_and_ignored_in_a_stored_graph(date):
    with pytest.raises(ValueError, match="date"):
        Document(id="1", text="", date=date)
    assert Graph.from_dict({"id": "1", "text": "", "date": date}).date is None


def test_the_sample_is_valid(sample, police):
    assert [violation for graph in sample for violation in find_violations(graph, police)] == []


def build_modified_shop_graph(change):
    graph = next(
        graph for graph in generate_shop_graphs(20, 0) if {"home", "buyer"} <= {link.type for link in graph.links}
    )
    data = graph.to_dict()
    change({obj["id"]: obj for obj in data["objects"]}, data["links"])
    return Graph.from_dict(data)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda objects, links: objects["p"].update({"class": "Persn"}), "did you mean 'Person'?"),
        (lambda objects, links: objects["p"].update(mentions=[]), "needs a mention"),
        (lambda objects, links: objects["p"]["mentions"][1].update(text="zed"), "is not the text at"),
        (lambda objects, links: objects["p"]["mentions"].pop(0), "name must be a mention"),
        (lambda objects, links: objects["d"]["properties"].pop("urgent"), "urgent is required"),
        (lambda objects, links: objects["d"]["properties"].update(kind={"value": "gift"}), "kind cannot be 'gift'"),
        (lambda objects, links: objects["d"]["properties"].update(kind={"value": "lease"}), "buyer is not allowed"),
        (lambda objects, links: objects["d"]["properties"].update(day={"value": "x"}), "needs start and end"),
        (lambda objects, links: links[1].update(target="p"), "buyer and supplier exclude each other"),
        (lambda objects, links: links[1].update(target="a"), "supplier points at Person or Firm"),
        (lambda objects, links: links.pop(1), "Firm must be linked"),
        (lambda objects, links: links.pop(2), "needs exactly one owner"),
        (lambda objects, links: links.append(links[0]), "given twice"),
        (lambda objects, links: links[0].update(until=3), "has 'until'"),
        (lambda objects, links: objects["f"].update(objects["p"] | {"id": "f"}), "has the same name"),
    ],
)
def test_each_kind_of_violation_is_reported(change, message):
    violations = find_violations(build_modified_shop_graph(change), parse_ontology(SHOP))
    assert message in "\n".join(map(str, violations))


def corrupt_value(rng, value):
    replacements = [None, -1, 10**30, 1.5, True, "", "P1", [], {}, [[]], {"value": None}]
    if not isinstance(value, dict | list) or not value or rng.random() < 0.15:
        return rng.choice(replacements)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = corrupt_value(rng, value[key])
    return value


def test_corrupt_graphs_are_rejected_or_validated_without_a_crash(sample, police):
    rng, invalid_count = random.Random(0), 0
    for graph in sample * 3:
        with contextlib.suppress(OonpError):
            invalid_count += bool(find_violations(Graph.from_dict(corrupt_value(rng, graph.to_dict())), police))
    assert invalid_count
