import random

from oonp.evaluation import evaluate
from oonp.graph.validation import find_violations
from oonp.ontology import load_ontology
from oonp.training.augmentation import Augmenter
from oonp.training.editing import prepend_graph, split_passages
from oonp.training.recipe import Augmentation, Decoys
from tests.support import make_graph, summarize_facts


def augment_copy(augmenter, graph, generator):
    copy = graph.model_copy(deep=True)
    augmenter.augment(copy, generator)
    return copy


def test_augmented_documents_keep_correct_offsets(sample, police):
    augmenter, generator = Augmenter(sample, police, Augmentation(swap=1, terse=1, upper_case=0.5)), random.Random(0)
    for graph in sample[:80]:
        augmented = augment_copy(augmenter, graph, generator)
        assert augmented.text != graph.text
        assert {violation.code for violation in find_violations(augmented, police)} <= {"identity"}
        for obj in augmented.objects:
            assert all(mention.text == mention.text.strip() for mention in obj.mentions)


def test_skimming_drops_sentences_but_no_label(sample, police):
    augmenter, generator = Augmenter(sample, police, Augmentation(skim=1)), random.Random(0)
    skimmed = [augment_copy(augmenter, graph, generator) for graph in sample[:80]]
    assert sum(len(graph.text) for graph in skimmed) < sum(len(graph.text) for graph in sample[:80])
    for graph, augmented in zip(sample, skimmed, strict=False):
        assert summarize_facts(augmented) == summarize_facts(graph)
        assert find_violations(augmented, police) == []


def test_joining_keeps_the_facts_of_both(sample):
    first, second = sample[:2]
    joined = second.model_copy(deep=True)
    prepend_graph(first, joined)
    assert evaluate([joined], [joined]).total().gold == evaluate([first, second], [first, second]).total().gold
    assert all(
        joined.text[mention.start : mention.end] == mention.text for obj in joined.objects for mention in obj.mentions
    )


def test_a_decoy_looks_like_a_value_and_is_not_labelled(police):
    graph = make_graph("Police saw Al.", {"P": ("Person", ["Al"], {"name": {"quote": "Al"}})})
    decoys = Decoys(chance=1, words=["police", "al"], phrases=["Sgt. {}"], like="Person.name")
    augmented = augment_copy(Augmenter([graph], police, Augmentation(decoys=decoys)), graph, random.Random(0))
    assert (augmented.text, set(augmented.objects[0].list_offsets())) == ("Sgt. Al saw Al.", {(12, 14)})


def test_a_chinese_name_is_swapped_with_its_surname_and_not_where_a_shorter_mention_would_stay():
    objects = {
        "P": ("Person", ["李某", ("李", 1)], {"name": {"quote": "李某"}}),
        "I": ("Item", ["红色电动车", ("电动车", 1)], {"name": {"quote": "红色电动车"}}),
    }
    graph = make_graph("李某盗走红色电动车，李将电动车卖掉。", objects)
    others = {"P": ("Person", ["王某"], {"name": {"quote": "王某"}}), "I": ("Item", ["刀"], {"name": {"quote": "刀"}})}
    augmenter = Augmenter(
        [graph, make_graph("王某持刀。", others)], load_ontology("theft_judgment"), Augmentation(swap=1)
    )
    texts = {augment_copy(augmenter, graph, random.Random(seed)).text for seed in range(20)}
    assert texts == {graph.text, graph.text.replace("李", "王")}


def test_passages_partition_the_text_and_its_mentions(sample):
    for graph in sample[:40]:
        parts = list(split_passages(graph, 120, random.Random(0)))
        assert "".join(part.text for part in parts) == graph.text
        mention_texts = [
            sorted(mention.text for part in graphs for obj in part.objects for mention in obj.mentions)
            for graphs in (parts, [graph])
        ]
        assert mention_texts[0] == mention_texts[1]
    assert len(parts) > 1
