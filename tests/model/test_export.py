"""The exported graphs compute what the torch modules do, for every input shape that parsing produces."""

import random

import numpy as np
import pytest

import oonp
from oonp.inference.reader import NeuralReader
from oonp.inference.torch_runtime import TorchRuntime
from oonp.model.artifacts import ModelArtifacts
from oonp.model.export import export_graphs
from oonp.model.manifest import Manifest
from oonp.ontology import parse_ontology
from oonp.transitions.config import DecodingConfig
from tests.random_models import generate_model, generate_text, load_tokenizer
from tests.support import ROOT, summarize_facts
from tests.toy import SHOP

ONTOLOGIES = {
    "all kinds": f"{SHOP}features: {{names: {{words: [ada]}}}}",
    "implicit without spans": "name: n\nclasses: {Deal: {implicit: true, properties: {paid: {type: boolean}}}}",
    "anchored without fields": "name: n\nclasses: {Person: {}}",
}


@pytest.mark.parametrize("source", ONTOLOGIES.values(), ids=ONTOLOGIES)
def test_each_call_of_a_graph_equals_torch(source, tiny_encoder, tmp_path, monkeypatch):
    ontology = parse_ontology(f"language: xx\n{source}")
    model, decoding = generate_model(ontology, seed=2), DecodingConfig()
    manifest, tokenizer = Manifest(model=model.config, decoding=decoding), load_tokenizer(tiny_encoder)
    export_graphs(ModelArtifacts(manifest, ontology, tokenizer, model.get_weights())).write(tmp_path)
    reader, torch_runtime = oonp.load(tmp_path), TorchRuntime(model)
    run_graph, calls = reader.runtime.run, []

    def run_and_compare(function, *arguments):
        outputs = run_graph(function, *arguments), torch_runtime.run(function, *arguments)
        for actual, expected in zip(*outputs, strict=True) if isinstance(outputs[0], list) else [outputs]:
            np.testing.assert_allclose(actual, expected, atol=1e-4, rtol=1e-4, err_msg=function)
        calls.append((function, arguments))
        return outputs[0]

    monkeypatch.setattr(reader.runtime, "run", run_and_compare)
    generator = random.Random(0)
    texts = ["", "ada", "\u200b", ".", "17", *(generate_text(generator, count) for count in (1, 2, 3, 10, 40))]
    expected = [*map(summarize_facts, NeuralReader(ontology, decoding, tokenizer, torch_runtime).pipe(texts))]
    assert [*map(summarize_facts, reader.pipe(texts))] == expected
    assert [summarize_facts(reader(text)) for text in texts] == expected
    assert any(objects for objects, _ in expected)
    reader.decoder.config = DecodingConfig(proposal_logit=1e3)  # without proposals, a category query has no pairs
    list(reader.pipe(texts))
    candidate_counts = {len(arguments[-1].candidate_steps) for function, arguments in calls if function == "step"}
    pair_counts = {len(arguments[-1].pairs.owners) for function, arguments in calls if function == "score_fields"}
    assert 0 in candidate_counts
    assert (max(candidate_counts) > 0) == bool(ontology.anchored)
    assert (0 in pair_counts) == bool(ontology.fields)
    assert any(pair_counts) == bool(model.config.labels.pair_outputs)
    assert not any(str(ROOT).encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_a_migrated_model_gives_the_facts_of_format_1(cli):
    directory = ROOT / "tests" / "compatibility" / "format1" / "shop"
    assert cli("migrate", directory / "model", "-o", "migrated").status == 0
    expected = list(oonp.read_graphs(directory / "graphs.jsonl"))
    assert [*map(summarize_facts, oonp.load("migrated").pipe(expected))] == [*map(summarize_facts, expected)]
    assert ModelArtifacts.read("migrated").manifest.format == 2
    assert "already exists" in cli("migrate", directory / "model", "-o", "migrated").err
