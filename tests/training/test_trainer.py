"""What a model learns, measured through the trainer's own torch reader."""

import json
import random

import pytest
import torch
import yaml

from oonp.evaluation import evaluate
from oonp.graph.validation import find_violations
from oonp.model.encoder import load_pretrained_transformer
from oonp.training.pruning import find_matching_subwords, prune_vocabulary
from tests.support import ROOT, make_graph, summarize_facts
from tests.toy import PEOPLE, ROOMS, SHOP, create_trainer, generate_shop_graphs


def train_all_epochs(trainer):
    """Return the loss of each epoch."""
    return [trainer.train_epoch() for _ in range(trainer.epoch_count)]


def generate_movement_graph(generator, graph_id):
    """Return a story whose labels give only each person's final location."""
    text, mentions, locations = "", {}, {}
    for _ in range(4):
        person, room, moves = generator.choice(PEOPLE[:3]), generator.choice(ROOMS), generator.random() < 0.6
        for cls, word in (("Person", person), ("Place", room)):
            mentions.setdefault((cls, word), []).append((word, text.count(word)))
        text += f"{person} {'went to' if moves else 'signed for'} the {room}. "
        locations |= {person: room} if moves else {}
    objects = {word: (cls, quotes, {"name": {"quote": word}}) for (cls, word), quotes in mentions.items()}
    return make_graph(text, objects, [f"{person} at {room}" for person, room in locations.items()], graph_id)


def test_mutable_links_are_learned_from_the_final_graph_alone(tiny_encoder):
    generator = random.Random(0)
    graphs = [generate_movement_graph(generator, str(index)) for index in range(130)]
    ontology = (ROOT / "ontologies" / "babi.yaml").read_text()
    trainer = create_trainer(tiny_encoder, graphs[:96], ontology, rollouts=4, epochs=8)
    train_all_epochs(trainer)
    predicted = list(trainer.reader.pipe(graphs[100:]))
    for graph in predicted:
        graph.links = [link for link in graph.links if link.until is None]
    assert evaluate(graphs[100:], predicted).total("link").f1 > 0.9


def test_gradients_reach_every_parameter(tiny_encoder):
    ontology = f"{SHOP}features: {{units: {{words: [kg]}}}}"
    trainer = create_trainer(tiny_encoder, generate_shop_graphs(8, 0), ontology, augmentation={"join": 1})
    trainer.train_epoch()
    parameters = dict(trainer.model.named_parameters())
    frozen = [name for name, parameter in parameters.items() if not parameter.requires_grad]
    assert frozen == ["encoder.transformer.embeddings.word_embeddings.weight"]
    assert [name for name, weight in parameters.items() if weight.grad is None or not weight.grad.any()] == frozen


def test_frozen_layers_keep_their_weights(tiny_encoder):
    trainer = create_trainer(tiny_encoder, generate_shop_graphs(8, 0), frozen_layers=1)
    initial = trainer.model.get_weights()
    trainer.train_epoch()
    changed = [name for name, weight in trainer.model.get_weights().items() if (weight != initial[name]).any()]
    assert any("layer.1." in name for name in changed)
    assert [name for name in changed if name.startswith("encoder.transformer.") and "layer.1." not in name] == []


def test_worker_processes_give_the_loss_of_the_main_process(tiny_encoder):
    """With one batch an epoch, the workers' proposals come from the current weights too."""
    settings = {"epochs": 4, "dropout": 0, "masking": 0.1, "augmentation": {"swap": 0.5}}
    serial, parallel = (
        train_all_epochs(create_trainer(tiny_encoder, generate_shop_graphs(8, 0), worker_count=count, **settings))
        for count in (0, 2)
    )
    assert parallel == pytest.approx(serial, rel=1e-4)
    assert parallel[-1] < parallel[0]


@pytest.mark.parametrize(
    ("classes", "objects"),
    [
        ("{Person: {}}", {"p": ("Person", ["ada"], {})}),
        ("{Deal: {implicit: true}}", {"d": ("Deal", [], {})}),
        ("{Deal: {implicit: true, properties: {paid: {type: boolean}}}}", {"d": ("Deal", [], {"paid": True})}),
        ("{Person: {}}", {}),
    ],
    ids=["no fields", "no spans", "no pairs", "no objects"],
)
def test_a_minimal_ontology_trains(tiny_encoder, classes, objects):
    gold = make_graph("ada bought rope.", objects)
    trainer = create_trainer(tiny_encoder, [gold], f"{{name: minimal, classes: {classes}}}", epochs=1, min_batches=40)
    train_all_epochs(trainer)
    assert evaluate([gold], [trainer.reader(gold)]).total().f1 == evaluate([gold], [gold]).total().f1


def test_the_initial_model_keeps_what_the_ontologies_share(reader):
    source = yaml.safe_load(reader.ontology.source)
    source["classes"] = {"Vessel": {}} | source["classes"]
    event_type = source["classes"]["Event"]["properties"]["type"]
    event_type["values"] = ["piracy", *event_type["values"]]
    text = "A man stole Ana Ruiz's $900 laptop on Friday."
    settings = {"start_from": "police_report", "max_span": None, "decoding": reader.decoder.config}
    trainer = create_trainer("unused", [reader(text)], json.dumps(source), **settings)
    assert {"Vessel", "Event.type=piracy"} <= {
        *trainer.reader.ontology.classes,
        *trainer.model.config.labels.object_outputs,
    }
    assert summarize_facts(trainer.reader(text)) == summarize_facts(reader(text))


def test_a_pruned_encoder_trains(tiny_encoder):
    graphs = generate_shop_graphs(8, 0)
    trainer = create_trainer(tiny_encoder, graphs, keep_layers=[1], feed_forward_size=32, vocabulary_size=110, epochs=3)
    losses = train_all_epochs(trainer)
    config = trainer.model.config.encoder
    assert (config["num_hidden_layers"], config["intermediate_size"]) == (1, 32)
    assert config["vocab_size"] <= 115
    assert losses[-1] < losses[0]
    assert find_violations(trainer.reader(graphs[0]), trainer.reader.ontology) == []


def test_a_pruned_vocabulary_spells_words_with_the_remaining_vectors(tiny_encoder):
    transformer, tokenizer = load_pretrained_transformer(str(tiny_encoder))
    vectors = transformer.get_input_embeddings().weight
    pruned = prune_vocabulary(tokenizer, transformer, find_matching_subwords(tokenizer, "(##)?[a-z]"))
    encoding = pruned.encode("garden 7")
    assert encoding.tokens == ["[CLS]", "g", *(f"##{letter}" for letter in "arden"), "[UNK]", "[SEP]"]
    remaining = transformer.get_input_embeddings().weight
    assert len(remaining) == 5 + 2 * 26
    assert torch.equal(remaining[encoding.ids], vectors[[*map(tokenizer.token_to_id, encoding.tokens)]])
