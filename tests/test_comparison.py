import json

import pytest
from typer.testing import CliRunner

from benchmarks.comparison.__main__ import METRICS, app
from benchmarks.comparison.variants import VARIANTS
from oonp.io.graphs import write_graphs
from tests.toy import SHOP, generate_shop_graphs


def run_command(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("row", VARIANTS)
def test_variant_learns_and_is_evaluated(row, tmp_path, tiny_encoder):
    ontology, labels, results = (tmp_path / name for name in ("ontology.yaml", "labels.jsonl", "results.jsonl"))
    ontology.write_text(SHOP)
    write_graphs(generate_shop_graphs(8, seed=0), labels)
    options = ["--row", row, "--seed", 0, "--encoder", tiny_encoder, "--epochs", 4, "--batch-size", 4, "--threads", 1]
    run_command("train", ontology, labels, labels, "-o", results, *options)
    record = json.loads(results.read_text())
    assert record["losses"][-1] < record["losses"][0]
    gold_spans, raw_text = (record["metrics"][f"all documents (8), from {name}"] for name in ("gold spans", "raw text"))
    assert gold_spans["mention_f1"] > raw_text["mention_f1"]
    assert "longest quarter (2), from raw text" in record["metrics"]


def test_table_averages_the_latest_run_of_each_seed_with_equal_settings(tmp_path):
    runs = [(5, 0, 0.1), (5, 0, 0.6), (5, 1, 0.8), (1, 0, 0.3)]
    records = [
        {
            "row": "structured",
            "seed": seed,
            "settings": {"epochs": epochs},
            "hardware": "a processor",
            "metrics": {"all documents": dict.fromkeys(METRICS, score)},
        }
        for epochs, seed, score in runs
    ]
    (tmp_path / "results.jsonl").write_text("\n".join(map(json.dumps, records)))
    _, five_epochs, one_epoch = run_command("table", tmp_path / "results.jsonl").split("## epochs")
    assert "| structured | 2 | 70.0 ± 14.1 |" in five_epochs
    assert "| structured | 1 | 30.0 |" in one_epoch
