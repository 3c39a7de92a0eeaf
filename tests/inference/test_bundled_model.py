import json
import shutil
import textwrap
import unicodedata
from collections import Counter

import pytest
import torch

import oonp
from oonp.bundled import find_model, list_bundled_models
from oonp.evaluation import evaluate
from oonp.graph.validation import find_violations
from oonp.inference.reader import NeuralReader
from oonp.inference.torch_runtime import TorchRuntime
from oonp.model.artifacts import ModelArtifacts
from oonp.model.network import OonpModel
from oonp.model.quantization import dequantize_weights
from oonp.text.tokens import TokenizedText
from tests.support import ROOT, find_offsets, summarize_facts

ROBBERY = (ROOT / "corpora" / "demo" / "robbery.txt").read_text()


def test_the_model_parses_the_readme_example(reader):
    graph = reader("A man stole Ana Ruiz's $900 laptop on Friday.")
    objects = {obj.id: obj for obj in graph.objects}
    assert {(link.type, objects[link.target].name) for link in graph.links if link.source == "E1"} == {
        ("suspect", "man"),
        ("victim", "Ana Ruiz"),
        ("stolen", "laptop"),
    }
    assert objects["E1"].properties["type"].value == "theft"
    value = objects["I1"].properties["value"]
    assert (value.value, value.currency, value.start, value.end) == (900, "USD", 23, 27)


def test_the_model_fits_its_training_documents(reader, sample):
    """Any drift between the code and the stored weights shows here."""
    graphs = list(reader.pipe(sample))
    assert evaluate(sample, graphs).compute_metrics()["fact_f1"] > 0.93
    assert [violation for graph in graphs for violation in find_violations(graph, reader.ontology)] == []


@pytest.mark.parametrize("name", list_bundled_models())
def test_a_model_has_the_shipped_ontology_and_fits_the_size_limit(name):
    shipped = ROOT / "ontologies" / f"{oonp.load_ontology(name).name}.yaml"
    assert (find_model(name) / "ontology.yaml").read_bytes() == shipped.read_bytes()
    assert sum(path.stat().st_size for path in find_model(name).iterdir()) < 30e6


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b"])
def test_an_empty_document_gives_an_empty_graph(reader, text):
    assert reader(text).to_dict() == {"id": "1", "text": text, "objects": [], "links": []}


def test_a_graph_does_not_depend_on_its_batch(reader, sample):
    batched = list(reader.pipe(sample[:24]))
    for graph, single in zip(batched, reader.pipe(sample[:24], batch_size=1), strict=True):
        assert summarize_facts(graph) == summarize_facts(single)
        assert [link.confidence for link in graph.links] == pytest.approx(
            [link.confidence for link in single.links], abs=0.001
        )


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: "\r\n".join(textwrap.wrap(text, 40, break_on_hyphens=False)),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("'", "’"),
        lambda text: text.translate({ord("0") + digit: 0xFF10 + digit for digit in range(10)}),
    ],
    ids=["wrapped", "no-break spaces", "curly quotes", "full-width digits"],
)
def test_typography_does_not_change_the_facts(reader, sample, transform):
    texts = [graph.text for graph in sample[:24]]
    for clean, transformed in zip(reader.pipe(texts), reader.pipe(map(transform, texts)), strict=True):
        assert unicodedata.normalize("NFKC", str(summarize_facts(transformed))) == str(summarize_facts(clean))


def test_a_long_document_is_read_to_its_end_and_a_name_there_joins_its_object(reader):
    text = ROBBERY + "The weather was mild and the road was dry. " * 400 + "Dale K. Moreno, the suspect, was booked."
    (moreno,) = (obj for obj in reader(text).objects if obj.name == "Dale K. Moreno")
    assert text.rindex("Dale K. Moreno") in [mention.start for mention in moreno.mentions]


def test_a_lower_threshold_gives_more_links(reader, sample, monkeypatch):
    def count_links(threshold):
        monkeypatch.setattr(reader.decoder, "config", reader.decoder.config.model_copy(update={"threshold": threshold}))
        return sum(len(graph.links) for graph in reader.pipe(graph.text.lower()[40:] for graph in sample[:16]))

    assert count_links(0.1) > count_links(0.9)


def test_a_supplied_span_becomes_a_mention(reader):
    text = "A man broke into a shed and stole a zzq."
    document = oonp.Document(id="d", text=text, spans=[{**find_offsets(text, "a zzq"), "label": "Item"}])
    assert "a zzq" in [obj.name for obj in reader(document).objects]
    assert "a zzq" not in [obj.name for obj in reader(text).objects]


@pytest.mark.parametrize(
    ("document", "message"),
    [("a" * 2_000_001, "over the limit"), ("\ud800", "not valid Unicode"), (b"a", "its type is bytes")],
    ids=["long", "surrogate", "bytes"],
)
def test_an_invalid_document_is_refused(reader, document, message):
    with pytest.raises(oonp.OonpError, match=message):
        reader(document)


def test_the_int8_graphs_agree_with_torch(reader, sample):
    artifacts = ModelArtifacts.read("police_report")
    runtime = TorchRuntime(OonpModel.from_weights(artifacts.manifest.model, dequantize_weights(artifacts.weights)))
    windows = reader.window_splitter([TokenizedText(ROBBERY * 6)])
    actual, expected = reader.runtime.start_encoding(windows)(), runtime.start_encoding(windows)()
    assert torch.cosine_similarity(torch.from_numpy(actual), expected).mean() > 0.98
    torch_reader = NeuralReader(artifacts.ontology, artifacts.manifest.decoding, artifacts.tokenizer, runtime)
    assert oonp.evaluate(torch_reader.pipe(sample[:16]), reader.pipe(sample[:16]))["fact_f1"] > 0.95


@pytest.mark.parametrize(
    ("name", "corrupt", "message"),
    [
        ("weights.safetensors", lambda content: content[:-9], "missing, corrupt or edited"),
        ("step.onnx", lambda content: content[:-9], "missing, corrupt or edited"),
        ("ontology.yaml", lambda content: content + b"\n#", "missing, corrupt or edited"),
        ("manifest.json", lambda content: content[:-9], "corrupt"),
        (
            "manifest.json",
            lambda content: content.replace(b'"num_hidden_layers": ', b'"num_hidden_layers": 1'),
            "corrupt",
        ),
        ("manifest.json", lambda content: json.dumps({"format": 3}).encode(), "upgrade oonp"),
    ],
)
def test_a_corrupt_or_newer_model_is_refused(tmp_path, name, corrupt, message):
    directory = shutil.copytree(find_model("police_report"), tmp_path / "model")
    (directory / name).write_bytes(corrupt((directory / name).read_bytes()))
    with pytest.raises(oonp.OonpError, match=message):
        oonp.load(directory)


def test_a_very_long_document_gives_about_as_many_objects_as_its_parts(reader, sample):
    parts = sample[:120]
    counts = Counter(obj.cls for obj in reader("\n\n".join(part.text for part in parts)).objects)
    for name, count in Counter(obj.cls for part in parts for obj in part.objects).items():
        assert 0.5 < counts[name] / count < 1.5
