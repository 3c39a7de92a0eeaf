"""Runs the cookbook, and compares each result with the answer that the page shows."""

import csv
import re
import shlex
from pathlib import Path

import pytest

import oonp
from oonp.graph.validation import find_violations
from tests.support import ROOT

DATA_DIRECTORY = ROOT / "corpora" / "cookbook"
LABELS_PATH = DATA_DIRECTORY / "labels.jsonl"
ONTOLOGY_PATH = ROOT / "ontologies" / "police_report.yaml"
COOKBOOK = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
INTRODUCTION, *RECIPES = COOKBOOK.split("\n## ")


def find_blocks(markdown, language):
    return re.findall(rf"```{language}\n(.*?)```", markdown, re.DOTALL)


def split_rows(output):
    return [line.split() for line in output.splitlines() if "─" not in line]


def run_commands(cli, markdown, *options):
    """Run the `oonp` commands of `markdown`, with `options` where they read graphs, and return the last output."""
    for command in re.split(r"^oonp ", "".join(find_blocks(markdown, "sh")), flags=re.MULTILINE)[1:]:
        command, _, redirection_target = command.partition(" > ")
        arguments = shlex.split(command)
        result = cli(*arguments, *(options if arguments[1] == "graphs.jsonl" else ()))
        assert result.status == 0, result.err
        if redirection_target:
            Path(redirection_target.strip()).write_text(result.out)
    return result.out


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.partition("\n")[0])
def test_a_recipe_gives_the_answer_shown(cli, recipe):
    LABELS_PATH.copy("graphs.jsonl")
    output = run_commands(cli, recipe, "--ontology", ONTOLOGY_PATH)
    (expected,) = find_blocks(recipe, "text")
    assert split_rows(output) == split_rows(expected)
    for code in find_blocks(recipe, "python"):
        namespace = {}
        exec(code, namespace)
        assert [bar.get_height() for bar in namespace["axes"].patches] == [1, 1, 3, 1]
        assert Path("robberies.png").exists()


def test_the_recipes_run_on_the_bundled_models_graphs(cli):
    """The rows depend on the model's accuracy, so only their presence and the column names are checked."""
    DATA_DIRECTORY.copy(Path("cookbook"))
    run_commands(cli, INTRODUCTION.replace("corpora/cookbook", "cookbook"))
    documents, expected_documents = (
        sorted((graph.id, graph.date, graph.text) for graph in oonp.read_graphs(path))
        for path in ("graphs.jsonl", LABELS_PATH)
    )
    assert documents == expected_documents
    for recipe in RECIPES:
        header, *rows = split_rows(run_commands(cli, recipe))
        assert header == split_rows(find_blocks(recipe, "text")[0])[0]
        assert rows


def test_the_labels_are_valid_graphs_of_the_weekly_reports():
    reports = set()
    for path in DATA_DIRECTORY.glob("*.csv"):
        reports |= set(map(tuple, list(csv.reader(path.read_text(encoding="utf-8").splitlines()))[1:]))
    graphs, ontology = list(oonp.read_graphs(LABELS_PATH)), oonp.load_ontology(ONTOLOGY_PATH)
    assert [(graph.id, str(graph.date), graph.text) for graph in graphs] == sorted(reports)
    assert [violation for graph in graphs for violation in find_violations(graph, ontology)] == []
