"""The commands and Python calls that the docs of version 0.1.0 show still work.

Results are checked on stored graphs only, because the bundled models' predictions may change.
"""

import json
import shlex
import shutil
from pathlib import Path

import docx
import pandas as pd
import pytest

import oonp

FIXTURES = Path(__file__).parent / "format1"
REPORT = "A man stole Ana Ruiz's $900 laptop on Friday."

# Each entry is a sequence of commands, and a file that the sequence must write.
EXAMPLES = [
    ("parse reports/ cases.csv 'mail/*.docx' -o out.jsonl --workers 1", "out.jsonl"),
    ("parse cases.csv --text-column narrative --encoding utf-8 --min-confidence 0.8 -o out.jsonl.gz", "out.jsonl.gz"),
    ("parse reports/ --model model --trace --json --device cpu --core neural -o out.jsonl --resume", "out.jsonl"),
    ("view graphs.jsonl --gold gold.jsonl -o errors.html", "errors.html"),
    ("evaluate gold.jsonl graphs.jsonl --errors --confidence --plot coverage.png", "coverage.png"),
    ("export graphs.jsonl -o out/; export graphs.jsonl -o out/ --overwrite", "out/documents.csv"),
    ("export graphs.jsonl --to parquet -o out/", "out/links.parquet"),
    ("export graphs.jsonl --to xlsx -o out/", "out/graphs.xlsx"),
    ("export graphs.jsonl --to graphml -o out/", "out/graphs.graphml"),
    ("export graphs.jsonl --to node-link -o out/", "out/graphs.json"),
    ("export graphs.jsonl --to neo4j -o out/", "out/relationships.csv"),
    ("export graphs.jsonl --to jsonld -o out/", "out/graphs.jsonld"),
    ("check ontology.yaml --json-schema; check ontology.yaml drafts.jsonl --fix -o labelled.jsonl", "labelled.jsonl"),
    ("convert graphs.jsonl --to label-studio --ontology ontology.yaml -o project/", "project/tasks.json"),
    (
        "convert graphs.jsonl --to brat --ontology ontology.yaml -o to_correct/;"
        "convert to_correct/ --from brat --ontology ontology.yaml -o labelled.jsonl;"
        "convert to_correct/ --from brat --to ontology -o draft.yaml",
        "draft.yaml",
    ),
    (
        "init workplace; check workplace/ontology.yaml workplace/train.jsonl workplace/dev.jsonl;"
        "parse workplace/dev.jsonl --ontology workplace/ontology.yaml -o by_rules.jsonl;"
        "evaluate workplace/dev.jsonl by_rules.jsonl",
        "workplace/recipe.toml",
    ),
]
DRAFT = {
    "text": "A man stole a bike on Friday.",
    "objects": [
        {"id": "E1", "class": "Event", "properties": {"type": "theft", "time": "Friday"}},
        {"id": "P1", "class": "Person", "mentions": ["man"]},
    ],
    "links": [{"source": "E1", "type": "suspect", "target": "P1"}],
}


@pytest.fixture
def run_commands(cli, tmp_path):
    """Write the files that the examples name, and return a function that runs commands separated by semicolons."""
    shutil.copytree(FIXTURES / "police", tmp_path, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "shop" / "model", "model")
    shutil.copy("graphs.jsonl", "gold.jsonl")
    Path("drafts.jsonl").write_text(json.dumps(DRAFT))
    for directory in ("reports", "mail"):
        Path(directory).mkdir()
    Path("reports/theft.txt").write_text(REPORT)
    word_document = docx.Document()
    word_document.add_paragraph(REPORT)
    word_document.save("mail/letter.docx")

    def run(commands):
        for command in commands.split(";"):
            result = cli(*shlex.split(command))
            assert result.status == 0, f"{command}: {result.err}"
        return result

    return run


@pytest.mark.parametrize(("commands", "output"), EXAMPLES)
def test_documented_commands_write_their_output(run_commands, commands, output):
    run_commands(commands)
    assert Path(output).stat().st_size


def test_evaluate_keeps_its_metric_keys(run_commands):
    metrics = json.loads(run_commands("evaluate gold.jsonl graphs.jsonl --json").out)
    keys = "assign_acc assign_f1 type_acc ont_acc ont_acc_95 fact_f1 object_f1 property_f1 link_f1 mention_f1"
    assert {metrics[key] for key in keys.split()} == {1}


def test_the_cookbook_gives_the_same_answers(run_commands):
    for option in ("--rows Event.used", "--rows Event.stolen", "--rows Event", "--recurring"):
        run_commands(f"export graphs.jsonl {option} -o out")

    used = pd.read_csv("out/Event.used.csv", dtype={"document": str}, parse_dates=["meta.date"])
    armed = used[(used["Event.type"] == "robbery") & (used["kind"] == "firearm")]
    events = armed.drop_duplicates(["document", "Event.id"])
    assert events.groupby(events["meta.date"].dt.strftime("%Y-%m")).size().to_dict() == {"2024-03": 2, "2024-04": 1}

    stolen = pd.read_csv("out/Event.stolen.csv", dtype={"document": str})
    assert stolen.groupby("value_currency")["value"].sum().to_dict() == {"USD": 1250}
    assert len(stolen.dropna(subset="value").drop_duplicates(["document", "Event.id"])) == 3
    assert len(pd.read_csv("out/Event.csv")) == 7

    recurring = pd.read_csv("out/recurring.csv", dtype={"document": str})
    people = recurring.groupby("group").agg(name=("key", "first"), documents=("document", list))
    assert people.to_numpy().tolist() == [["Dale Moreno", ["001", "006"]]]


def test_the_python_functions_accept_the_documented_arguments():
    graphs = list(oonp.read_graphs(FIXTURES / "police" / "graphs.jsonl"))
    ontology = oonp.load_ontology(FIXTURES / "police" / "ontology.yaml")
    assert {"documents", "links", "mentions", "Event"} <= oonp.to_frames(graphs).keys()
    assert len(oonp.to_rows(graphs, "Event")) == 7
    assert list(oonp.recurring(graphs, ontology)["document"]) == ["001", "006"]
    assert oonp.json_schema(ontology)["title"] == "police_report"

    reader = oonp.load("police_report", device="cpu", core="symbolic", threads=1)
    graph = reader(REPORT, trace=True, min_confidence=0.1)
    assert graph.trace
    assert len(graph.to_networkx()) == len(graph.to_dict()["objects"]) > 0
    documents = ["One report.", oonp.Document(id="r2", text="Another.", meta={"ward": 3})]
    assert [(graph.id, graph.meta) for graph in reader.pipe(documents)] == [("1", None), ("r2", {"ward": 3})]


def test_the_spacy_component_accepts_the_documented_config():
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("oonp", config={"model": "police_report", "upstream": "ents", "labels": {"PRODUCT": "Item"}})
    doc = nlp(REPORT)
    assert {span.id_ for span in doc.spans["oonp"]} & {obj.id for obj in doc._.graph.objects}
