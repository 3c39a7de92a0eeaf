import random
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from oonp import Graph, read_graphs
from oonp.errors import OonpError
from oonp.graph.model import ParserRecord
from oonp.graph.validation import find_violations
from oonp.io.graphs import write_graphs
from oonp.io.labels import conform_graph
from oonp.ontology import parse_ontology
from oonp.server.review import create_review_app
from oonp.server.review_commands import ObjectSelection, RowSelection, SpanSelection, list_commands
from oonp.server.review_session import ReviewSession
from tests.random_graphs import generate_graph, generate_ontology
from tests.support import find_offsets, make_graph
from tests.view.review_support import ONTOLOGY, TEXT, list_links, make_prediction


class ReviewClient:
    """Edits the first document of a session over HTTP, as the page does."""

    def __init__(self, session):
        self.session = session
        self.http = TestClient(create_review_app(session), base_url="http://127.0.0.1:8001")

    def get_document(self):
        return self.http.get("/documents/0").json()

    def post(self, operation, **body):
        return self.http.post(f"/documents/0/{operation}", json={"version": self.get_document()["version"]} | body)

    def list_labels(self, selection):
        return [command["label"] for command in self.post("commands", selection=selection).json()]

    def edit(self, selection, label):
        """Apply the command `label`, and return the resulting graph."""
        self.post(
            "edit", selection=selection, command_index=self.list_labels(selection).index(label)
        ).raise_for_status()
        return self.session.load_graph(0)[0]


@pytest.fixture
def output(tmp_path):
    return tmp_path / "corrected.jsonl"


@pytest.fixture
def start_review(output):
    with ExitStack() as stack:

        def start(graphs=None, ontology=ONTOLOGY):
            stack.close()
            session = ReviewSession(graphs or [make_prediction()], parse_ontology(ontology), output)
            return ReviewClient(stack.enter_context(closing(session)))

        yield start


def select_text(quote, text=TEXT):
    return {"kind": "span", **find_offsets(text, quote)}


def select_row(object_id, kind="object", **keys):
    return {"kind": kind, "object_id": object_id, **keys}


def test_the_queue_starts_with_empty_graphs_and_then_the_least_confident(start_review):
    graphs = [make_prediction("label", None), make_prediction("high"), make_prediction("low", 0.3)]
    client = start_review([*graphs, Graph(id="empty", text=TEXT)])
    assert [summary["id"] for summary in client.http.get("/documents").json()] == ["empty", "low", "high", "label"]


def test_only_what_the_ontology_allows_is_offered(start_review):
    client = start_review()
    assert client.list_labels(select_row("E1")) == [
        "Set type: robbery",
        "Link victim → P1 “man”",
        "Link victim → P3 “thief”",
        "Delete object E1 theft",
    ]
    client.edit(select_row("E1", "fact", index=0), "Set type: robbery")
    assert client.list_labels(select_row("E1", field="weapon")) == ["Set weapon: firearm", "Set weapon: blade"]
    assert client.list_labels(select_row("I1", "fact", index=0)) == []
    assert client.list_labels(None) == ["New Event"]
    assert client.post("edit", selection=None, command_index=1).status_code == 422
    assert client.post("commands", selection=select_row("P9")).status_code == 422


def test_a_value_is_trimmed_and_normalized(start_review):
    graph = start_review().edit(select_text(" $1,200 "), "Set value of I1 “laptop”")
    (fact,) = graph.objects[-1].get_facts("value")
    assert (fact.value, fact.currency, graph.get_source_text(fact)) == (1200, "USD", "$1,200")


def test_a_date_is_read_in_the_order_that_the_parse_used(start_review, output):
    graph = make_graph("on 03/04/2023", {"E1": ("Event", [], {})})
    graph.parsed_by = ParserRecord(model="m", sha256="0", options={"date_order": "dmy"})
    client = start_review([graph], "{name: w, classes: {Event: {implicit: true, properties: {day: {type: date}}}}}")
    client.edit(select_text("03/04/2023", graph.text), "Set day of E1 Event")
    client.post("accept")
    (label,) = read_graphs(output)
    assert (label.objects[0].properties["day"].value, label.parsed_by) == ("2023-04-03", None)


def test_a_derived_value_follows_a_resized_mention(start_review):
    graph = start_review().edit(select_text("laptop computer"), "Resize mention “laptop” of I1")
    assert [fact.value for fact in graph.objects[-1].get_facts("name")] == ["laptop computer"]


def test_a_split_moves_the_name_with_its_mention_and_a_merge_reverses_it(start_review):
    client = start_review()
    graph = client.edit(select_text("Ana Ruiz"), "Split mention “Ana Ruiz” into a new Person")
    assert {obj.id: list(obj.properties) for obj in graph.objects if obj.id in ("P2", "P4")} == {
        "P2": ["age"],
        "P4": ["name"],
    }
    assert client.edit(select_row("P4"), "Merge into P2 “woman”") == make_prediction()


def test_a_merge_omits_duplicates_and_reports_conflicts(start_review, output):
    client = start_review()
    client.edit(select_row("P3"), "Set gender: male")
    client.edit(select_row("P2"), "Set gender: female")
    graph = client.edit(select_row("P3"), "Merge into P1 “man”")
    assert list_links(graph) == ["E1 stolen I1", "E1 suspect P1", "E1 witness P2"]
    client.edit(select_row("P1"), "Merge into P2 “Ana Ruiz”")
    violations = {obj["id"]: obj["violations"] for obj in client.get_document()["objects"]}
    assert "gender" in [violation["field"] for violation in violations["P2"]]
    assert "exclude each other" in violations["E1"][0]["message"]
    assert (client.post("accept").status_code, output.exists()) == (422, False)


def test_a_single_valued_link_is_replaced(start_review):
    client = start_review()
    client.edit(select_row("I1"), "Link owner → P1 “man”")
    graph = client.edit(select_row("P2"), "Link as owner of I1 “laptop”")
    assert [link for link in list_links(graph) if "owner" in link] == ["I1 owner P2"]


def test_a_mutable_link_gets_its_evidence_and_its_end(start_review):
    ontology = "{name: w, classes: {Room: {}, Person: {links: {at: {to: Room, operations: [append, remove]}}}}}"
    text = "Ana entered the hall. She left."
    graph = make_graph(text, {"P1": ("Person", ["Ana"], {}), "R1": ("Room", ["hall"], {})}, ["P1 at R1"])
    client = start_review([graph], ontology)
    client.edit(select_text("Ana entered the hall.", text), "Use as evidence of P1 “Ana” at → R1 “hall”")
    (link,) = client.edit(select_text("She left.", text), "End P1 “Ana” at → R1 “hall” here").links
    assert (link.start, link.end, link.until) == (0, 21, len(text))


def test_records_that_the_ontology_lacks_can_be_fixed(start_review):
    client = start_review([make_graph(TEXT, {"X1": ("Thing", ["laptop"], {}), "I1": ("Item", ["man"], {"x": "y"})})])
    client.edit(select_row("X1"), "Change class to Item")
    client.edit(select_row("I1", "fact", index=0), "Delete x “y” of I1")
    assert client.post("accept").status_code == 200


def test_undo_and_redo_survive_a_restart(start_review):
    client = start_review()
    first = client.edit(select_text("thief"), "Delete mention “thief” and its object P3")
    second = client.edit(select_row("E1", "link", index=1), "Retype as victim")
    client.post("undo")
    client = start_review()
    assert client.session.load_graph(0) == (first, "edited")
    client.post("redo")
    assert client.session.load_graph(0) == (second, "edited")
    for _ in range(3):
        client.post("undo")
    assert client.session.load_graph(0) == (make_prediction(), "pending")
    client.edit(None, "New Event")
    assert not client.get_document()["can_redo"]


def test_a_draft_is_not_applied_to_another_text_with_the_same_id(start_review):
    start_review().edit(None, "New Event")
    assert start_review([Graph(id="doc", text="Other.")]).get_document()["objects"] == []
    assert start_review().get_document()["summary"]["status"] == "edited"


def test_accept_writes_a_label_and_keeps_the_other_lines(start_review, output):
    other_lines = ['{"id": "old", "text": "a", "unknown": 1}\n', '{"id": "added meanwhile", "text": "b"}\n']
    output.write_text(other_lines[0])
    client = start_review()
    output.write_text("".join(other_lines))
    client.post("accept")
    assert list(read_graphs(output))[2] == make_prediction(confidence=None)
    client = start_review()
    assert client.get_document()["summary"]["status"] == "accepted"
    assert client.post("reopen").json()["summary"]["status"] == "edited"
    assert output.read_text() == "".join(other_lines)


def test_a_request_about_an_outdated_graph_is_rejected(start_review, output):
    client = start_review()
    version = client.get_document()["version"]
    client.edit(select_row("P1"), "Set gender: male")
    assert (client.post("accept", version=version).status_code, output.exists()) == (409, False)


def test_a_failed_write_is_reported_and_loses_no_edit(start_review, monkeypatch):
    def fail_write(*_):
        raise OSError(28, "No space left on device")

    client = start_review()
    graph = client.edit(select_row("P1"), "Set gender: male")
    monkeypatch.setattr(Path, "write_bytes", fail_write)
    assert "No space left" in client.post("accept").json()["error"]["message"]
    assert client.session.load_graph(0) == (graph, "edited")


@pytest.mark.parametrize(
    "headers", [{"Host": "example.org:8001"}, {"Origin": "http://example.org"}, {"Origin": "null"}]
)
def test_another_site_can_neither_read_nor_edit(start_review, output, headers):
    client = start_review()
    body = {"version": client.get_document()["version"]}
    assert client.http.get("/documents/0", headers=headers).status_code == 403
    assert client.http.post("/documents/0/accept", json=body, headers=headers).status_code == 403
    assert not output.exists()
    assert client.http.get("/").headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_a_second_review_of_the_same_output_is_refused(start_review, output):
    start_review()
    with pytest.raises(OonpError, match="another `oonp review` is using"):
        ReviewSession([make_prediction()], parse_ontology(ONTOLOGY), output)


@pytest.mark.parametrize(
    ("output_name", "existing", "expected"),
    [
        ("g.jsonl", make_prediction(), "is also an input"),
        ("out.jsonl", make_prediction("other"), "is a prediction"),
        ("out.jsonl", Graph(id="doc", text="Other."), "different text"),
        ("out.jsonl.gz", Graph(id="doc", text=TEXT), "end its name in .jsonl"),
    ],
)
def test_an_unsuitable_output_is_refused_and_unchanged(cli, output_name, existing, expected):
    write_graphs([make_prediction()], Path("g.jsonl"))
    write_graphs([existing], Path(output_name))
    result = cli("review", "g.jsonl", "-o", output_name, "--port", 0)
    assert (result.status, list(read_graphs(output_name))) == (2, [existing])
    assert expected in result.err


@pytest.mark.parametrize("seed", range(25))
def test_random_commands_keep_the_graph_well_formed(seed):
    rng = random.Random(seed)
    ontology = generate_ontology(rng, with_rules=seed % 2)
    graph = generate_graph(rng, ontology)
    for _ in range(40):
        start = rng.randrange(len(graph.text))
        selections = [None, SpanSelection(kind="span", start=start, end=start + rng.randint(1, 8))]
        for obj in graph.objects:
            selections.append(ObjectSelection(kind="object", object_id=obj.id))
            for kind, rows in {"mention": obj.mentions, "fact": obj.list_facts(), "link": graph.links}.items():
                selections += (
                    [RowSelection(kind=kind, object_id=obj.id, index=rng.randrange(len(rows)))] if rows else []
                )
        if not (commands := list_commands(graph, ontology, rng.choice(selections))):
            continue
        previous, command = graph.model_copy(deep=True), rng.choice(commands)
        command.apply()
        graph = Graph.from_dict(conform_graph(graph, ontology).to_dict())
        assert graph != previous, command.label
        if not command.label.startswith(("Merge", "Change class")):
            # An edit can leave a graph incomplete, but it cannot add something that the ontology forbids.
            codes = [{violation.code for violation in find_violations(state, ontology)} for state in (previous, graph)]
            assert (codes[1] - codes[0]).isdisjoint({"unknown_name", "mention", "value", "exclusive"}), command.label
