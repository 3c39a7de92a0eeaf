import random

import pytest

import oonp
from oonp import Graph, OonpError
from oonp.evaluation import evaluate
from tests.support import SAMPLE, make_graph

TEXT = "A man robbed a clerk on Friday. The man fled with cash."
EVENT = ("Event", [], {"type": "robbery", "time": [{"quote": "Friday"}]})
GOLD = make_graph(
    TEXT,
    {"E": EVENT, "S": ("Person", ["man", ("man", 1)], {"gender": "male"}), "V": ("Person", ["clerk"], {})},
    ["E suspect S", "E victim V"],
)


def test_each_metric_on_a_worked_example():
    objects = {
        "e": ("Event", [], {"type": "theft", "time": [{"quote": "Friday."}]}),
        "a": ("Person", ["man"], {"gender": "male"}),
        "b": ("Person", [("man", 1)], {}),
        "c": ("Person", ["a clerk"], {}),
    }
    predicted = make_graph(TEXT, objects, ["e suspect a", "e witness c"])
    # Correct: 3 of 3 and 4 objects, 2 of 3 and 3 values, 1 of 2 and 2 links; 2 mentions, 1 assigned correctly.
    assert evaluate([GOLD], [predicted]).compute_metrics() == pytest.approx(
        {
            "assign_acc": 1 / 3,
            "assign_f1": 1 / 3,
            "type_acc": 1 / 2,
            "ont_acc": 0,
            "ont_acc_95": 0,
            "fact_f1": 12 / 17,
            "object_f1": 6 / 7,
            "property_f1": 2 / 3,
            "link_f1": 1 / 2,
            "mention_f1": 2 / 3,
        }
    )


def test_ids_and_order_do_not_matter(sample):
    rng, shuffled = random.Random(0), []
    for graph in sample:
        copy = graph.model_copy(deep=True)
        rng.shuffle(copy.objects)
        for obj in copy.objects:
            obj.id += "x"
        for link in copy.links:
            link.source, link.target = f"{link.source}x", f"{link.target}x"
        shuffled.append(copy)
    rng.shuffle(shuffled)
    assert set(evaluate(sample, shuffled).compute_metrics().values()) == {1.0}


def test_a_tie_goes_to_shared_link_types_and_then_to_the_nearer_first_mention():
    gold = make_graph(TEXT, {"E": EVENT, "S": ("Person", ["man", ("man", 1)], {})}, ["E suspect S"])
    split = {"E": EVENT, "a": ("Person", ["man"], {}), "b": ("Person", [("man", 1)], {})}
    assert evaluate([gold], [make_graph(TEXT, split, ["E victim a", "E suspect b"])]).total("link").correct == 1
    split["X"] = ("Event", [], {})
    assert evaluate([gold], [make_graph(TEXT, split, ["E suspect a", "X suspect b"])]).total("link").correct == 1


def test_objects_without_mentions_align_only_if_they_share_something():
    unrelated = make_graph(TEXT, {"E": ("Event", [], {"type": "crash"})})
    assert evaluate([GOLD], [unrelated]).total("object").correct == 0
    by_link = make_graph(TEXT, {"E": ("Event", [], {"type": "crash"}), "V": ("Person", ["clerk"], {})}, ["E victim V"])
    assert evaluate([GOLD], [by_link]).total("object").correct == 2


def test_empty_graphs_match_and_zero_over_zero_is_zero():
    empty = Graph(id="e", text="")
    metrics = evaluate([empty], [empty]).compute_metrics()
    assert (metrics["ont_acc"], metrics["ont_acc_95"], metrics["fact_f1"]) == (1, 1, 0)


def test_unpaired_documents_are_reported():
    gold_only, predicted_only = (GOLD.model_copy(update={"id": graph_id}) for graph_id in ("a", "b"))
    scores = evaluate([GOLD, gold_only], [predicted_only, GOLD])
    assert (scores.unpredicted_ids, scores.unlabelled_ids) == (["a"], ["b"])
    assert (scores.total().precision, scores.total().recall) == (1, 0.5)


def test_the_public_function_takes_paths_and_graphs(sample):
    metrics = oonp.evaluate(SAMPLE, sample[:120])
    assert 0.5 <= metrics["ont_acc"] < 0.6
    assert oonp.evaluate(iter(sample), sample[:120]) == metrics
    assert oonp.evaluate(sample[0], str(SAMPLE))["fact_f1"] == 1


def test_repeated_ids_and_different_texts_are_rejected():
    with pytest.raises(OonpError, match="two documents have the id"):
        evaluate([GOLD], [GOLD, GOLD])
    with pytest.raises(OonpError, match="different texts"):
        evaluate([GOLD], [GOLD.model_copy(update={"text": f" {TEXT}"})])
