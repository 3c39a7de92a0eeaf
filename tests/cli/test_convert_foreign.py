"""Conversion of annotations that were made in brat or Label Studio, not written by oonp."""

import contextlib
import json
import random

import pytest

from oonp import OonpError, read_graphs
from oonp.io.annotation import label_studio
from oonp.io.annotation.to_graph import convert_to_graph
from oonp.io.graphs import write_graphs
from oonp.ontology import parse_ontology
from tests.support import has_same_facts, make_graph

ONTOLOGY = """
name: test
classes:
  Event:
    implicit: true
    properties: {type: {type: category, values: [theft, shots fired]}}
    links: {suspect: {to: Person}, stolen: {to: Item}, seized: {to: Item}}
  Person:
    properties: {name: {type: text}}
    links: {assaulted: {to: Person}, knows: {to: Person, symmetric: true}}
  Item:
    properties: {value: {type: money}}
"""
THEFT_TEXT = "A man stole a drill."
THEFT_REGIONS = "T1\tEvent 6 11\tstole\nT2\tPerson 2 5\tman\n"
THEFT = make_graph(THEFT_TEXT, {"E": ("Event", [], {}), "P": ("Person", ["man"], {})}, ["E suspect P"])
FIGHT_TEXT = "Ames and Boyle punched each other."


@pytest.fixture
def convert(cli, tmp_path):
    """Converts a source in `tmp_path`, and returns its first graph or else the error output."""
    (tmp_path / "o.yaml").write_text(ONTOLOGY)

    def run(*arguments):
        result = cli("convert", *arguments, "--ontology", "o.yaml", "-o", "out.jsonl", "--overwrite")
        return result.err if result.status else next(read_graphs("out.jsonl"))

    return run


@pytest.fixture
def convert_brat(convert, tmp_path):
    def run(text, annotations, *options):
        (tmp_path / "a.txt").write_bytes(text.encode())
        (tmp_path / "a.ann").write_bytes(annotations.encode())
        return convert("a.ann", "--from", "brat", *options)

    return run


@pytest.fixture
def convert_task(convert, tmp_path):
    def run(data, results, *options):
        (tmp_path / "tasks.json").write_text(json.dumps([make_task(data, results)]))
        return convert("tasks.json", "--from", "label-studio", *options)

    return run


def make_task(data, results):
    return {"id": 1, "data": data, "annotations": [{"result": results}]}


def make_region(quote, label="Person", text=FIGHT_TEXT):
    value = {"start": text.index(quote), "end": text.index(quote) + len(quote), "text": quote, "labels": [label]}
    return {"id": quote.strip(), "type": "labels", "from_name": "label", "to_name": "text", "value": value}


def make_relation(source, label, target, direction="right"):
    return {"type": "relation", "from_id": source, "to_id": target, "direction": direction, "labels": [label]}


def list_links(graph):
    names = {obj.id: obj.name for obj in graph.objects}
    return [f"{names[link.source]} {link.type} {names[link.target]}" for link in graph.links]


def test_events_that_share_a_trigger_are_separate_objects(convert_brat):
    text = "Ames and Boyle stole a bike and a phone."
    annotations = (
        "T1\tEvent 15 20\tstole\nT2\tPerson 0 4\tAmes\nT3\tPerson 9 14\tBoyle\nT4\tItem 23 27\tbike\n"
        "T5\tItem 34 39\tphone\nE1\tEvent:T1 suspect:T2 stolen:T4\nE2\tEvent:T1 suspect:T3\n"
        "R1\tstolen Arg1:E2 Arg2:T5\nA1\ttype E1 theft\nA2\ttype E2 shots fired\n"
    )
    objects = {"E1": ("Event", [], {"type": "theft"}), "E2": ("Event", [], {"type": "shots fired"})}
    objects |= {name: ("Person", [name], {}) for name in ("Ames", "Boyle")}
    objects |= {name: ("Item", [name], {}) for name in ("bike", "phone")}
    links = ["E1 suspect Ames", "E1 stolen bike", "E2 suspect Boyle", "E2 stolen phone"]
    assert has_same_facts(make_graph(text, objects, links), convert_brat(text, annotations))
    assert "T1, which is not a single" in convert_brat(text, f"{annotations}R2\tseized Arg1:T1 Arg2:T4")


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize("counted_line_break", ["\n", "\r\n"])
@pytest.mark.parametrize("counted_mark", ["", "\ufeff"])
@pytest.mark.parametrize(("encoding", "unit_size"), [("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)])
def test_offsets_may_count_marks_line_breaks_and_code_units(
    convert_brat, line_break, counted_line_break, counted_mark, encoding, unit_size
):
    start = len(f"{counted_mark}Zoë 😀{counted_line_break}saw a ".encode(encoding)) // unit_size
    graph = convert_brat(f"\ufeffZoë 😀{line_break}saw a man.", f"T1\tPerson {start} {start + 3}\tman")
    mention = graph.objects[0].mentions[0]
    assert (graph.text[:3], graph.text[mention.start : mention.end]) == ("Zoë", "man")


@pytest.mark.parametrize("gap", ["\n", " \n  ", "\r\n\t", " "])
def test_fragments_that_only_whitespace_separates_are_one_span(convert_brat, gap):
    offsets = f"0 5;{5 + len(gap)} {11 + len(gap)}"
    graph = convert_brat(f"Clara{gap}Whitby", f"T1\tPerson {offsets}\tClara Whitby\nT2\tPerson-name {offsets}")
    name = f"Clara{gap}Whitby"
    assert graph.objects[0].mentions[0].model_dump(exclude_none=True) == {"text": name, "start": 0, "end": len(name)}
    assert graph.get_source_text(graph.objects[0].properties["name"]) == name


@pytest.mark.parametrize("arguments", ["Arg1:T1 Arg2:T2", "Arg2:T2 Arg1:T1", "Target:T2 Source:T1", "Act:T1 Agent:T2"])
def test_argument_names_decide_the_direction_of_a_relation(convert_brat, arguments):
    assert has_same_facts(THEFT, convert_brat(THEFT_TEXT, f"{THEFT_REGIONS}R1\tsuspect {arguments}"))


def test_an_attribute_on_a_relation_fails_unless_it_is_ignored(convert_brat):
    annotations = f"{THEFT_REGIONS}A1\tUncertain R1\nR1\tsuspect Arg1:T1 Arg2:T2\nA2\tUncertain T2"
    assert "Uncertain on the relation R1 is unsupported" in convert_brat(THEFT_TEXT, annotations)
    assert has_same_facts(THEFT, convert_brat(THEFT_TEXT, annotations, "--ignore", "Uncertain"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A1\ttype T9 theft", "T9, which is not defined"),
        ("R1\tsuspect Arg1:T1 Arg2:T9", "T9, which is not defined"),
        ("E1\tEvent:T9", "the trigger T9 of E1 is not defined"),
        ("T2\tItem 14 19\tdrill", "two annotations have the id T2"),
        ("T3\tItem 14 19\tsaw", "T3 does not match the text at 14-19"),
    ],
)
def test_a_broken_reference_is_named(convert_brat, line, message):
    assert message in convert_brat(THEFT_TEXT, THEFT_REGIONS + line)


def test_a_value_is_normalized_with_the_words_next_to_it(convert_brat):
    graph = convert_brat("A drill worth over $900 CAD.", "T1\tItem 2 7\tdrill\nT2\tItem-value 19 23\t$900")
    fact = graph.objects[0].properties["value"]
    assert (fact.value, fact.currency, fact.approximate) == (900, "CAD", True)


@pytest.mark.parametrize(
    ("label", "direction", "expected"),
    [
        ("assaulted", "right", ["Ames assaulted Boyle"]),
        ("assaulted", "left", ["Boyle assaulted Ames"]),
        ("assaulted", "bi", ["Ames assaulted Boyle", "Boyle assaulted Ames"]),
        ("knows", "bi", ["Ames knows Boyle"]),
    ],
)
def test_each_direction_of_a_relation_gives_its_links(convert_task, label, direction, expected):
    results = [make_region("Ames"), make_region("Boyle"), make_relation("Ames", label, "Boyle", direction)]
    assert list_links(convert_task({"text": FIGHT_TEXT}, results)) == expected


def test_whitespace_in_a_selection_is_trimmed(convert_task):
    assert convert_task({"text": FIGHT_TEXT}, [make_region(" Boyle ")]).objects[0].name == "Boyle"


def test_labels_that_are_not_valid_names_convert_with_their_draft(cli, convert_task):
    results = [make_region("Ames", "Suspect / Person"), make_region("Boyle", "2nd party")]
    results += [make_relation("Ames", "hit (once)", "Boyle")]
    results += [{"id": "Ames", "type": "choices", "from_name": "age group", "value": {"choices": ["over 18"]}}]
    draft = ("convert", "tasks.json", "--from", "label-studio", "--to", "ontology", "-o", "o.yaml", "--overwrite")
    assert "unknown label" in convert_task({"text": FIGHT_TEXT}, results)
    assert cli(*draft).status == 0
    graph = convert_task({"text": FIGHT_TEXT}, results)
    assert [obj.cls for obj in graph.objects] == ["Suspect_Person", "_2nd_party"]
    assert graph.objects[0].properties["age_group"].value == "over_18"
    assert list_links(graph) == ["Ames hit_once_ Boyle"]
    convert_task({"text": FIGHT_TEXT}, [make_region("Ames", "age<18"), make_region("Boyle", "age>18")])
    assert "would both be named age_18" in cli(*draft).err


@pytest.mark.parametrize(
    ("data", "meta"),
    [
        ({"narrative": FIGHT_TEXT}, None),
        ({"title": "A fight in a bar", "body": FIGHT_TEXT}, {"title": "A fight in a bar"}),
        ({"text": "A fight in a bar", "body": FIGHT_TEXT}, {"text": "A fight in a bar"}),
        ({"text": FIGHT_TEXT, "meta": "night shift"}, {"meta": "night shift"}),
        ({"text": FIGHT_TEXT, "meta": ["a"], "unit": 7}, {"meta": ["a"], "unit": 7}),
        ({"text": FIGHT_TEXT, "meta": None, "id": None}, None),
    ],
)
def test_the_text_is_the_value_that_the_regions_quote_and_the_rest_is_meta(convert_task, data, meta):
    graph = convert_task(data, [make_region("Ames")])
    assert (graph.id, graph.text, graph.meta) == ("1", FIGHT_TEXT, meta)


def test_an_ambiguous_text_key_needs_the_option(convert_task):
    data = {"title": "Quiet night", "body": "Nothing happened."}
    assert "(title, body); pass --text-key" in convert_task(data, [])
    assert convert_task(data, [], "--text-key", "body").text == "Nothing happened."


def test_a_document_level_result_fails_unless_it_is_ignored(convert_task):
    results = [make_region("Ames"), {"type": "textarea", "from_name": "notes", "value": {"text": ["Check."]}}]
    assert "pass --ignore notes" in convert_task({"text": FIGHT_TEXT}, results)
    assert convert_task({"text": FIGHT_TEXT}, results, "--ignore", "notes").objects[0].name == "Ames"


@pytest.mark.parametrize(
    ("text", "results", "message"),
    [
        (FIGHT_TEXT, [make_region("Ames"), make_region("Ames", "Item")], "Ames has several labels"),
        (FIGHT_TEXT, [make_region("Ames"), make_region("Boyle") | {"to_name": "title"}], "several texts"),
        ("Edited text", [make_region("Ames")], "Ames does not match the text"),
        ("/data/upload/1/report.txt", [], "data.text is a URL"),
        (FIGHT_TEXT, [{"value": {}}], "annotations.0.result.0.type: Field required"),
    ],
)
def test_a_task_that_cannot_be_converted_names_the_cause(convert_task, text, results, message):
    assert message in convert_task({"text": text}, results)


def test_corrupt_tasks_convert_or_are_rejected_with_a_message():
    rng, ontology, converted_count = random.Random(0), parse_ontology(ONTOLOGY), 0
    for _ in range(300):
        results = [make_region("Ames"), make_region("Boyle")]
        results += [make_relation("Ames", rng.choice(["knows", "continued_by", "same_as"]), "Boyle", "bi")]
        task = make_task({"text": FIGHT_TEXT, "meta": {}}, results)
        record = rng.choice([task, task["data"], *task["annotations"], *results, results[0]["value"]])
        record[rng.choice(list(record))] = rng.choice([None, "", "Ames", -1, 2.5, [], [[]], {}, {"a": 1}, True])
        with contextlib.suppress(OonpError):
            converted_count += bool(convert_to_graph(label_studio.parse_task(task, 1), ontology).objects)
    assert 0 < converted_count < 300


def test_links_between_one_pair_of_objects_are_one_relation(cli, convert, tmp_path):
    objects = {"E": ("Event", [], {}), "I": ("Item", ["drill"], {})}
    graph = make_graph(THEFT_TEXT, objects, ["E stolen I", "E seized I"])
    write_graphs([graph], tmp_path / "in.jsonl")
    assert cli("convert", "in.jsonl", "--to", "label-studio", "--ontology", "o.yaml", "-o", "project").status == 0
    results = json.loads((tmp_path / "project" / "tasks.json").read_text())[0]["predictions"][0]["result"]
    assert [result["labels"] for result in results if result["type"] == "relation"] == [["stolen", "seized"]]
    assert has_same_facts(graph, convert("project/tasks.json", "--from", "label-studio"))
