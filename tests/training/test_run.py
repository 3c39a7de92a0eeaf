"""Whole training runs, through `oonp train` and `oonp.train`."""

import errno
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import transformers

import oonp
from oonp.evaluation import evaluate
from oonp.io.graphs import write_graphs
from oonp.model.artifacts import ModelArtifacts
from oonp.training import run
from oonp.training.corpus import Corpus
from oonp.training.distillation import label_with_teacher
from oonp.training.recipe import read_recipe
from oonp.training.sampling import EpochSampler
from oonp.training.trainer import Trainer
from tests.support import ROOT, make_graph
from tests.toy import SETTINGS, SHOP, generate_shop_graphs

SHORT_RUN = ("--train", "dev.jsonl", "--epochs", 1)


@pytest.fixture(scope="module", autouse=True)
def export_once_per_architecture():
    """An export takes 20 seconds, and its graphs hold no weights, so models of one architecture share them."""
    export_graphs, exports = run.export_graphs, {}

    def export_cached(artifacts):
        if (key := artifacts.manifest.model.model_dump_json()) not in exports:
            exports[key] = export_graphs(artifacts)
        manifest = artifacts.manifest.model_copy(update={"graph_weights": exports[key].manifest.graph_weights})
        return replace(artifacts, manifest=manifest, graphs=exports[key].graphs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "export_graphs", export_cached)
        yield


def write_recipe(directory, encoder):
    (directory / "shop.yaml").write_text(SHOP)
    write_graphs(generate_shop_graphs(96, 1), directory / "train.jsonl")
    write_graphs(generate_shop_graphs(16, 2), directory / "dev.jsonl")
    path = directory / "shop.toml"
    path.touch()
    update_recipe(path, ontology="shop.yaml", train="train.jsonl", dev="dev.jsonl", encoder=str(encoder), **SETTINGS)
    return path


def update_recipe(path, **settings):
    """Set the top-level keys `settings`, and remove those that are None."""
    lines = [line for line in path.read_text().splitlines() if line.split()[0] not in settings]
    lines += [f"{key} = {json.dumps(value)}" for key, value in settings.items() if value is not None]
    path.write_text("\n".join(lines))


def read_files(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


@pytest.fixture
def recipe(tmp_path, tiny_encoder):
    return write_recipe(tmp_path, tiny_encoder)


@pytest.fixture(scope="module")
def shop_model(tmp_path_factory, tiny_encoder, export_once_per_architecture):
    directory = tmp_path_factory.mktemp("shop")
    metrics = oonp.train(directory / "model", write_recipe(directory, tiny_encoder), epochs=16)
    assert metrics["fact_f1"] > 0.9
    return directory / "model"


@pytest.fixture
def run_interrupted(cli, monkeypatch):
    """Return a function that runs a command until the method `name` of `Trainer` is called after one epoch."""

    def run_command(*arguments, name="training_step"):
        method = getattr(Trainer, name)

        def interrupt(trainer, *values):
            if trainer.progress.epoch_count:
                raise KeyboardInterrupt
            return method(trainer, *values)

        with monkeypatch.context() as patch:
            patch.setattr(Trainer, name, interrupt)
            assert cli(*arguments).status != 0

    return run_command


@pytest.fixture
def sampled_graphs(monkeypatch):
    """Return a list that holds the graphs of each batch of the latest epoch."""
    sample_batches, graphs = EpochSampler.sample_batches, []

    def record_batches(sampler, generator):
        batches = sample_batches(sampler, generator)
        graphs[:] = ([oonp.Graph.model_validate_json(example.graphs[0]) for example in batch] for batch in batches)
        return batches

    monkeypatch.setattr(EpochSampler, "sample_batches", record_batches)
    return graphs


def test_every_kind_of_class_field_and_constraint_is_learned(shop_model):
    test_graphs = generate_shop_graphs(40, 3)
    graphs = list(oonp.load(shop_model).pipe(test_graphs))
    scores = evaluate(test_graphs, graphs)
    assert len(scores.facts) == 19
    assert {name: counts.f1 for (_, name), counts in scores.facts.items() if counts.f1 < 0.9} == {}
    deal = next(obj for obj in graphs[0].objects if obj.cls == "Deal").properties
    assert (type(deal["urgent"].value), type(deal["weight"].value), deal["price"].currency) == (bool, float, "USD")
    assert deal["day"].value.startswith("2024-05-0")
    assert ModelArtifacts.read(shop_model).manifest.decoding.calibration


@pytest.mark.parametrize("options", [(), ("--overwrite",)])
def test_a_resumed_run_writes_the_files_of_an_uninterrupted_one(cli, recipe, run_interrupted, options):
    update_recipe(recipe, masking=0.1)
    arguments = ("train", recipe, "--train", "dev.jsonl", "--epochs", 3, "-o")
    assert "epoch 3/3" in cli(*arguments, "uninterrupted").err
    run_interrupted(*arguments, "resumed", *options)
    assert "other settings" in cli(*arguments, "resumed", "--seed", 5).err
    assert "Resuming after epoch 1" in cli(*arguments, "resumed", *options).err
    assert read_files("resumed") == read_files("uninterrupted")
    assert "already holds a model" in cli(*arguments, "resumed").err


def test_a_run_interrupted_before_calibration_leaves_no_model(cli, recipe, run_interrupted):
    run_interrupted("train", recipe, *SHORT_RUN, "-o", "model", name="to_artifacts")
    with pytest.raises(oonp.OonpError, match=r"has no manifest\.json"):
        oonp.load("model")
    result = cli("train", recipe, *SHORT_RUN, "-o", "model")
    assert (result.status, "Resuming after epoch 1" in result.err, "Calibrated on dev" in result.err) == (0, True, True)


def test_an_interrupted_overwrite_keeps_the_earlier_model(recipe, run_interrupted, shop_model):
    shutil.copytree(shop_model, "model")
    run_interrupted("train", recipe, "--train", "dev.jsonl", "--epochs", 2, "-o", "model", "--overwrite")
    assert read_files("model").items() > read_files(shop_model).items()


@pytest.mark.parametrize("option", [("--from",), ("--encoder",), ("--unlabelled", "dev.jsonl", "--teacher")])
def test_an_input_model_is_not_overwritten(cli, recipe, shop_model, tmp_path, option):
    shutil.copytree(shop_model, "model")
    result = cli("train", recipe, *option, "model", "-o", tmp_path / "model", "--overwrite")
    assert result.status == 2
    assert "is also an input model" in result.err
    assert read_files("model") == read_files(shop_model)


@pytest.mark.parametrize("file_name", ["checkpoint.pt", "weights.safetensors"])
def test_a_full_disk_gives_a_message_and_the_run_can_be_repeated(cli, recipe, monkeypatch, file_name):
    write_bytes = Path.write_bytes

    def write_or_fail(path, content):
        if path.name == file_name:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_or_fail)
        result = cli("train", recipe, *SHORT_RUN, "-o", "model")
    assert result.status == 2
    assert "No space left on device" in result.err
    assert read_files("model").keys() <= {"checkpoint.pt"}
    assert cli("train", recipe, *SHORT_RUN, "-o", "model").status == 0


@pytest.mark.parametrize("content", [b"", b"not a checkpoint", b"PK\x03\x04truncated"])
def test_a_corrupt_checkpoint_gives_a_message(cli, recipe, content):
    Path("model").mkdir()
    Path("model/checkpoint.pt").write_bytes(content)
    result = cli("train", recipe, "-o", "model")
    assert (result.status, "pass --overwrite" in result.err) == (2, True)


def test_worker_processes_prepare_the_batches(cli, recipe):
    result = cli("train", recipe, "--epochs", 10, "--workers", 2, "-o", "model")
    # The loss can rise at first, because the span scorer starts to propose spans that the policy must reject.
    first_loss, *_, last_loss = (float(part.split()[0]) for part in result.err.split("loss ")[1:])
    assert result.status == 0
    assert last_loss < first_loss / 2


def test_a_small_corpus_is_repeated_and_left_out_documents_are_only_scored(cli, recipe, sampled_graphs):
    update_recipe(recipe, min_batches=5, leave_out=["2-[1-9].?"], threshold=0.3)
    result = cli("train", recipe, *SHORT_RUN, "-o", "model")
    assert [[graph.id for graph in batch] for batch in sampled_graphs] == [["2-0"]] * 5
    assert "Left out, 15 documents matching 2-[1-9].?: fact_f1" in result.err
    assert oonp.load("model").decoder.config.threshold == 0.3
    assert "leave_out pattern '2-[1-9].?' matches 0 of 96" in cli("train", recipe, "-o", "other").err


@pytest.mark.parametrize(("document_count", "dev_count"), [(120, 12), (16, 0)])
def test_without_dev_a_tenth_of_a_large_corpus_is_held_out(recipe, tmp_path, sampled_graphs, document_count, dev_count):
    update_recipe(recipe, dev=None)
    write_graphs(generate_shop_graphs(document_count, 4), tmp_path / "train.jsonl")
    metrics = oonp.train(tmp_path / "model", recipe, epochs=1)
    assert sum(map(len, sampled_graphs)) == document_count - dev_count
    assert ("fact_f1" in metrics) == (dev_count > 0)


def test_a_student_learns_from_the_documents_that_its_teacher_labels(cli, recipe, shop_model, sampled_graphs):
    """The one labelled document has no objects, so every fact comes from the teacher."""
    dev_texts = [graph.text for graph in oonp.read_graphs("dev.jsonl")]
    texts = [graph.text for graph in generate_shop_graphs(96, 5)]
    Path("texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts + dev_texts))
    write_graphs([make_graph("the garden is on the street.", {})], Path("train.jsonl"))
    update_recipe(recipe, teacher=str(shop_model), unlabelled=["texts.jsonl"], teacher_ratio=1000, epochs=10)
    assert oonp.train("student", recipe)["fact_f1"] > 0.7
    assert {graph.text for batch in sampled_graphs for graph in batch if graph.objects} == set(texts)


def test_the_teacher_labels_no_more_documents_than_training_draws(recipe, shop_model, tmp_path):
    settings = {"teacher": shop_model, "unlabelled": [tmp_path / "dev.jsonl"], "epochs": 2, "teacher_ratio": 0.5}
    recipe = read_recipe(recipe, None, settings | {"min_batches": 1, "batch_size": 1})
    corpus = Corpus.read(recipe)
    corpus.train, corpus.dev = corpus.train[:3], []
    assert len(corpus.unlabelled) > len(label_with_teacher(recipe, corpus, "cpu")) == 3


def test_a_teacher_with_other_labels_is_refused(cli, recipe):
    result = cli("train", recipe, "--teacher", "police_report", "--unlabelled", "dev.jsonl", "-o", "model")
    assert (result.status, "classes and fields differ" in result.err) == (2, True)


def test_further_training_needs_no_ontology_and_starts_from_the_models_accuracy(cli, recipe, shop_model):
    result = cli("train", "--from", shop_model, *SHORT_RUN, "-o", "model")
    assert "No text to replay" in result.err
    test_graphs = generate_shop_graphs(16, 3)
    assert oonp.evaluate(test_graphs, oonp.load("model").pipe(test_graphs))["fact_f1"] > 0.9


@pytest.mark.parametrize(
    ("model_type", "keep_layers", "entries"),
    [
        ("modernbert", [0, 1], {"cls_token_id": 2, "sep_token_id": 3, "local_attention": 8}),
        ("mpnet", [1, 2], {"max_position_embeddings": 66}),
    ],
)
def test_other_encoder_families_train_export_and_parse(cli, recipe, tiny_encoder, model_type, keep_layers, entries):
    vocabulary_size = transformers.AutoConfig.from_pretrained(tiny_encoder).vocab_size
    sizes = {"hidden_size": 48, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 384}
    token_ids = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    config = transformers.AutoConfig.for_model(model_type, vocab_size=vocabulary_size, **sizes, **token_ids, **entries)
    transformers.AutoModel.from_config(config).save_pretrained("encoder")
    transformers.AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained("encoder")
    update_recipe(recipe, keep_layers=keep_layers)
    result = cli("train", recipe, "--encoder", "encoder", "--epochs", 6, "-o", "model")
    assert result.status == 0, result.err
    artifacts = ModelArtifacts.read("model")
    assert artifacts.manifest.model.encoder["num_hidden_layers"] == 2
    assert not any(".2." in name for name in artifacts.weights)
    graphs = generate_shop_graphs(16, 3)
    reader = oonp.load("model")
    assert oonp.evaluate(graphs, reader.pipe(graphs))["mention_f1"] > 0.8
    assert reader(" ".join(graph.text for graph in graphs)).objects  # fills several windows


@pytest.mark.parametrize(
    ("config", "settings", "message"),
    [
        (transformers.T5Config(d_model=8, d_ff=8, num_layers=1, num_heads=1), {}, "cannot use the encoder"),
        (transformers.ViTConfig(hidden_size=12, num_hidden_layers=1), {}, "cannot use the encoder"),
        (transformers.ModernBertConfig(hidden_size=24, num_hidden_layers=3), {"keep_layers": [2]}, "without gaps"),
        (transformers.BertConfig(hidden_size=12, num_hidden_layers=1), {"keep_layers": [1]}, "layers are 0 to 0"),
    ],
    ids=["encoder-decoder", "vision", "layer gap", "layer index"],
)
def test_an_unsupported_encoder_gives_a_message(cli, recipe, tiny_encoder, config, settings, message):
    transformers.AutoModel.from_config(config).save_pretrained("encoder")
    transformers.AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained("encoder")
    update_recipe(recipe, **settings)
    result = cli("train", recipe, *SHORT_RUN, "--encoder", "encoder", "-o", "model")
    assert (result.status, message in result.err) == (2, True), result.err


def test_invalid_labels_stop_training(cli, recipe, tmp_path):
    (tmp_path / "shop.yaml").write_text(SHOP.replace("price:", "cost:"))
    result = cli("train", recipe, "-o", "model")
    assert result.status == 2
    assert "train.jsonl: 1-0: invalid: d: Deal has no property 'price'" in result.err
    assert not (tmp_path / "model").exists()


def test_a_mutable_link_needs_no_history_with_rollouts(cli, recipe, monkeypatch):
    objects = {word: (cls, [word], {"name": {"quote": word}}) for cls, word in (("Person", "ada"), ("Place", "garden"))}
    write_graphs([make_graph("ada went to the garden.", objects, ["ada at garden"])], Path("train.jsonl"))
    ontology = ROOT / "ontologies" / "babi.yaml"
    assert "no history" in cli("check", ontology, "train.jsonl").err
    update_recipe(recipe, rollouts=4, dev=None)
    monkeypatch.setattr(run, "finalize_model", lambda *_: {})
    result = cli("train", recipe, "--ontology", ontology, "--epochs", 1, "-o", "model")
    assert (result.status, "no history" in result.err) == (0, False)


def test_a_misspelled_setting_is_named(cli, recipe):
    update_recipe(recipe, epoch=3)
    assert "unknown setting 'epoch'; did you mean 'epochs'?" in cli("train", recipe, "-o", "model").err
