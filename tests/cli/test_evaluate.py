import json

import pytest

from oonp.io.graphs import write_graphs
from tests.support import SAMPLE, make_graph


def test_json_holds_the_metrics_and_missing_documents_are_reported(cli, sample, tmp_path):
    write_graphs(sample[:180], tmp_path / "some.jsonl")
    result = cli("evaluate", SAMPLE, "some.jsonl", "--json")
    metrics = json.loads(result.out)
    assert len(metrics) == 10
    assert 0.75 <= metrics["ont_acc"] < 1
    assert "60 documents without a prediction, scored as empty: wr-0180" in result.err


def test_the_table_has_a_row_for_each_class_property_and_link(cli):
    rows = [line.split() for line in cli("evaluate", SAMPLE, SAMPLE).out.splitlines()]
    assert {"Person", "Item.value", "Event.type", "suspect"} <= {row[-6] for row in rows if row[-3:] == ["100.0"] * 3}


def test_an_invalid_line_is_reported_with_its_number(cli, tmp_path):
    (tmp_path / "bad.jsonl").write_text('\n{"id": "a"}')
    assert cli("evaluate", SAMPLE, "bad.jsonl") == (2, "", "oonp: bad.jsonl:2: text: Field required\n")


@pytest.mark.parametrize("prediction_count", [0, 2])
def test_files_with_no_common_id_are_rejected(cli, sample, tmp_path, prediction_count):
    write_graphs(sample[:2], tmp_path / "gold.jsonl")
    write_graphs(sample[2 : 2 + prediction_count], tmp_path / "predicted.jsonl")
    code, out, err = cli("evaluate", "gold.jsonl", "predicted.jsonl", "--json")
    assert (code, out) == (2, "")
    assert "no id in common" in err


@pytest.fixture
def graph_paths(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    text = "A man robbed Al of a phone and a bag."
    man, al, phone, bag = (
        ("Person", ["man"], {}),
        ("Person", ["Al"], {}),
        ("Item", ["phone"], {}),
        ("Item", ["bag"], {}),
    )
    gold = make_graph(
        text,
        {"E": ("Event", [], {"type": "robbery"}), "M": man, "A": al, "P": phone},
        ["E suspect M", "E victim A", "E stolen P"],
    )
    predicted = make_graph(
        text, {"E": ("Event", [], {"type": "theft"}), "M": man, "A": al, "B": bag}, ["E suspect M", "E witness A"]
    )
    predicted.objects[3].confidence = predicted.links[1].confidence = 0.55
    write_graphs([gold], tmp_path / "gold.jsonl")
    write_graphs([predicted], tmp_path / "predicted.jsonl")
    return "gold.jsonl", "predicted.jsonl"


def test_errors_are_shown_with_their_text(cli, graph_paths):
    lines = [" ".join(line.split()) for line in cli("evaluate", *graph_paths, "--errors").out.splitlines()]
    kinds = {line for line in lines if line.startswith("1 ") and ":" in line}
    assert kinds == {"1 wrong: Event.type", "1 wrong: victim", "1 missed: Item", "1 missed: stolen", "1 spurious: Item"}
    assert 'doc E victim "Al" E witness "Al" A man robbed Al of a phone and a bag.' in lines
    assert {"robbery 0 theft 1", "victim 0 witness 1"} <= set(lines)


def test_an_interval_holds_its_metric_and_narrows_with_more_documents(cli, sample, tmp_path):
    def compute_interval_width(count):
        write_graphs(sample[:count], tmp_path / "gold.jsonl")
        write_graphs(sample[:count:2], tmp_path / "half.jsonl")
        lines = cli("evaluate", "gold.jsonl", "half.jsonl", "--errors").out.splitlines()
        _, value, bounds = next(line.split() for line in lines if line.split()[:1] == ["fact_f1"])
        low, high = map(float, bounds.split("-"))
        assert low < float(value) < high
        return high - low

    assert compute_interval_width(240) < 0.6 * compute_interval_width(30)


def test_thresholds_are_tabulated_and_plotted(cli, graph_paths, tmp_path):
    out = cli("evaluate", *graph_paths, "--confidence", "--plot", "coverage.svg").out
    rows = [line.split() for line in out.splitlines()]
    assert ["0.50", "57.1", "50.0", "100.0", "53.3"] in rows
    assert ["0.60", "80.0", "50.0", "0.0", "0.0"] in rows
    assert "expected calibration error 0.300" in out
    assert "<svg" in (tmp_path / "coverage.svg").read_text()
    assert "already exists" in cli("evaluate", *graph_paths, "--plot", "coverage.svg").err
