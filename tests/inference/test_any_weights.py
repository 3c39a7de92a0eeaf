"""What must hold whatever the weights are."""

import random

import pytest

from oonp.graph.validation import find_violations
from oonp.transitions.object_memory import replay_trace
from tests.random_graphs import generate_ontology
from tests.random_models import create_torch_reader, generate_model, generate_text
from tests.support import summarize_facts


def generate_case(seed, encoder_directory):
    """Return a random reader and six texts."""
    generator = random.Random(seed)
    ontology = generate_ontology(generator, with_rules=True)
    reader = create_torch_reader(ontology, generate_model(ontology, seed), encoder_directory)
    return reader, [generate_text(generator, generator.randint(0, 25)) for _ in range(6)]


def assert_valid_and_replayable(graph, ontology, seed):
    assert find_violations(graph, ontology) == [], seed
    assert replay_trace(graph, graph.trace, ontology) == graph.model_copy(update={"trace": None}), seed


@pytest.mark.parametrize("first_seed", range(0, 60, 10))
def test_graphs_are_valid_and_their_offsets_match_the_text(first_seed, tiny_encoder):
    object_count = 0
    for seed in range(first_seed, first_seed + 10):
        reader, texts = generate_case(seed, tiny_encoder)
        for text, graph in zip(texts, reader.pipe(texts, trace=True), strict=True):
            assert graph.text == text
            assert_valid_and_replayable(graph, reader.ontology, seed)
            for obj in graph.objects:
                assert all(text[mention.start : mention.end] == mention.text for mention in obj.mentions)
                for name, fact in obj.list_facts():
                    if reader.ontology.classes[obj.cls].fields[name].type == "text":
                        assert text[fact.start : fact.end] == fact.value
            object_count += len(graph.objects)
    assert object_count > 20


def test_min_confidence_keeps_graphs_valid_and_leaves_no_fact_below_it(tiny_encoder):
    fact_count = 0
    for seed in range(25):
        reader, texts = generate_case(seed, tiny_encoder)
        for graph in reader.pipe(texts, trace=True, min_confidence=0.6):
            assert_valid_and_replayable(graph, reader.ontology, seed)
            facts = [*graph.objects, *graph.links, *(fact for obj in graph.objects for _, fact in obj.list_facts())]
            assert all(fact.confidence >= 0.6 for fact in facts)
            fact_count += len(facts)
    assert fact_count > 20


@pytest.mark.parametrize("seed", range(10))
def test_a_graph_does_not_depend_on_its_batch(seed, tiny_encoder):
    reader, texts = generate_case(seed, tiny_encoder)
    assert [*map(summarize_facts, reader.pipe(texts))] == [summarize_facts(reader(text)) for text in texts]
