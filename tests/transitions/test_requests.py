"""The requests of a parse: their proposals, candidates and features, and the recorded trajectory."""

import random

import numpy as np
import pytest

from oonp import Document
from oonp.inference.decoder import BatchDecoder
from oonp.ontology import parse_ontology
from oonp.text.document import Preprocessor
from oonp.text.spans import LabeledSpan
from oonp.transitions.compiler import compile_program
from oonp.transitions.confidence import compute_confidence
from oonp.transitions.config import DecodingConfig
from oonp.transitions.context import RELATION_COUNT
from oonp.transitions.features import BUCKET_COUNT, get_log_bucket, get_signed_bucket
from oonp.transitions.matcher import StringMatch
from oonp.transitions.oracle import Oracle
from oonp.transitions.proposals import SUPPLIED_SPAN_LOGIT, SpanGrid, build_spans
from oonp.transitions.trajectory import TrajectoryRecorder
from tests.support import has_same_facts, make_graph
from tests.toy import SHOP, generate_shop_graphs

PEOPLE = parse_ontology("{name: n, classes: {Person: {properties: {age: {type: integer}}}}}")


def tokenize(text, **attributes):
    return Preprocessor(PEOPLE, 128)(Document(id="doc", text=text, **attributes))


def record_trajectory(graphs, ontology, seed=0, **settings):
    """Return the trajectory and the graphs of an oracle-guided parse in which the gold spans are proposed."""
    config = DecodingConfig(**settings)
    preprocessor = Preprocessor(ontology, config.max_sentence_tokens)
    oracles = [Oracle(graph, preprocessor(graph), ontology) for graph in graphs]
    spans = [build_spans(oracle.document, dict.fromkeys(oracle.gold_spans, 1.0)) for oracle in oracles]
    recorder = TrajectoryRecorder(ontology, oracles, spans, random.Random(seed))
    memories = BatchDecoder(ontology, config).decode([oracle.document for oracle in oracles], recorder)
    return recorder.trajectory, [memory.to_graph() for memory in memories]


def test_buckets_are_logarithmic_and_bounded():
    assert [*map(get_log_bucket, [-1, 0, 1, 2, 3, 4, 63, 64, 10**9])] == [0, 0, 1, 2, 2, 3, 6, 7, 7]
    assert [*map(get_signed_bucket, [-(10**9), -2, 0, 2, 10**9])] == [0, 5, 7, 9, 14]


def test_a_program_has_only_the_steps_that_its_ontology_needs():
    people, shop = str(compile_program(PEOPLE)), str(compile_program(parse_ontology(SHOP)))
    assert ("open_object" in people, "open_object" in shop) == (False, True)
    assert "apply_rules" not in shop
    assert shop.index("Deal.kind") < shop.index("Deal.buyer|Deal.tenant|Deal.supplier")


def test_a_span_is_suppressed_only_for_the_labels_of_a_stronger_overlapping_span():
    scores = {(0, 2, "Person"): 2.0, (1, 2, "Person"): 1.0, (1, 2, "Person.age"): 0.5, (2, 3, "Person"): 0.0}
    spans = build_spans(tokenize("a b c"), {LabeledSpan(*key): score for key, score in scores.items()})
    assert [(span.start, span.end, span.suppressed_labels) for span in spans] == [
        (0, 2, set()),
        (1, 2, {"Person"}),
        (2, 3, set()),
    ]


def test_likely_required_and_supplied_spans_are_proposed_for_their_own_document():
    documents = [tokenize("a b c"), tokenize("d e", spans=[{"start": 2, "end": 3, "label": "age"}])]
    grid = SpanGrid(["Person", "Person.age"], 2, documents, [[LabeledSpan(0, 3, "Person")], []])
    indices = grid.get_indices([[(0, 3, "Person"), (2, 3, "Person")], [(0, 2, "Person")]])
    proposals = grid.propose_spans(indices, np.array([-9, -5, 2], np.float32), min_logit=-3.5)
    assert [[(span.start, span.end, span.scores) for span in spans] for spans in proposals] == [
        [(0, 3, {"Person": -9})],
        [(0, 2, {"Person": 2}), (1, 2, {"Person.age": SUPPLIED_SPAN_LOGIT})],
    ]


def test_assign_candidates_are_ordered_latest_first_with_their_string_match():
    names = ["Dale Cole", "Cole", "Eli", "Ann Cole Ruiz", "Ann Lee", "Ann Cole"]
    text, objects = "", {}
    for name in names:
        objects[name] = ("Person", [(name, text.count(name))], {})
        text += f"{name}; "
    trajectory, _ = record_trajectory([make_graph(text, objects)], PEOPLE)
    assert [
        (state.record.name, features.string_match) for state, *_, features in trajectory.steps[-1].request.candidates
    ] == [
        ("Ann Lee", StringMatch.SHARED_WORD),
        ("Ann Cole Ruiz", StringMatch.CONTAINED),
        ("Eli", StringMatch.NONE),
        ("Cole", StringMatch.CONTAINS),
        ("Dale Cole", StringMatch.SAME_LAST_WORD),
    ]


def test_a_property_has_only_the_nearest_values_as_candidates():
    ages = {"Al": "11", "Bo": "22", "Cy": "33", "Di": "44"}
    objects = {name: ("Person", [name], {"age": {"quote": age}}) for name, age in ages.items()}
    gold = make_graph("Al 11. Bo 22. Cy 33. Di 44.", objects)
    trajectory, (graph,) = record_trajectory([gold], PEOPLE, nearest_values=2)
    (request,), (targets,) = trajectory.field_requests, trajectory.field_targets
    assert [[span.start for span in query.options] for query in request.queries] == [[1, 4], [4, 1], [7, 4], [10, 7]]
    assert targets == [[1, 0]] * 4
    assert has_same_facts(gold, graph)


def test_every_feature_is_within_its_embedding_table(sample, police):
    trajectory, _ = record_trajectory(sample[:60], police)
    rows = [step.request.features for step in trajectory.steps]
    rows += [candidate.features for step in trajectory.steps for candidate in step.request.candidates]
    rows += [pair.features for request in trajectory.field_requests for pair in request.pairs]
    assert {value for row in rows for value in row} <= set(range(BUCKET_COUNT))
    relations = [context.relations for request in trajectory.field_requests for context in request.contexts]
    assert set(np.concatenate(relations)) <= set(range(RELATION_COUNT))


@pytest.mark.parametrize("group_size", [1, 256])
def test_the_oracle_recovers_every_fact_after_a_deviation(group_size):
    golds = generate_shop_graphs(40, 0)
    trajectory, graphs = record_trajectory(golds, parse_ontology(SHOP), field_group_size=group_size)
    assert any(step.choice.option not in step.correct_options for step in trajectory.steps)
    assert all(map(has_same_facts, golds, graphs, strict=True))


def test_a_calibrated_confidence_falls_with_that_of_the_owner():
    calibration = {"link": [0, 1, 1, 0]}
    assert compute_confidence(calibration, "span", 0.8, 0.2) == 0.8
    assert compute_confidence(calibration, "link", 0.8, 0.2) == pytest.approx(0.5, abs=1e-3)
