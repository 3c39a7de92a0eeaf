"""The facts of one gold graph and one predicted graph, under comparable keys."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Literal, NamedTuple

from oonp.evaluation.alignment import IndexedGraph, align_objects
from oonp.graph import Fact, Graph, Link, Object

Kind = Literal["object", "value", "category", "link"]


class FactKey(NamedTuple):
    """Identifies one fact. Its objects are named by their gold ids where they are aligned."""

    kind: Kind
    name: str
    subject: Hashable
    content: Hashable = None


_create_key = partial(tuple.__new__, FactKey)  # three times as fast as calling the class, for millions of facts

FactSource = tuple[Object, Object | Fact | Link]
"""The object that a fact is about, and the fact's record in its graph."""


class Comparison:
    """Two aligned graphs of one document. A predicted fact is correct if its key is also in `gold`.

    Attributes:
        graphs: The gold graph and the predicted graph.
        aligned: The gold id of each predicted object that has a counterpart.
        gold: The source of each gold fact, by key.
        predicted: The source of each predicted fact, by key.
    """

    def __init__(self, gold: Graph, predicted: Graph) -> None:
        self.graphs = gold, predicted
        gold_index, predicted_index = IndexedGraph(gold), IndexedGraph(predicted)
        self.aligned = align_objects(gold_index, predicted_index)
        unaligned = {obj.id: ("unaligned", obj.id) for obj in predicted.objects}
        self.gold = _index_facts(gold_index, {obj.id: obj.id for obj in gold.objects})
        self.predicted = _index_facts(predicted_index, unaligned | self.aligned)
        self.gold_mentions = set().union(*gold_index.mentions.values())
        self.predicted_mentions = set().union(*predicted_index.mentions.values())
        self.correct_assignment_count = _count_correct_assignments(gold_index, predicted_index)


def _index_facts(graph: IndexedGraph, subjects: Mapping[str, Hashable]) -> dict[FactKey, FactSource]:
    facts: dict[FactKey, FactSource] = {}
    for object_id, obj in graph.objects.items():
        subject, cls = subjects[object_id], obj.cls
        facts[_create_key(("object", cls, subject, None))] = (obj, obj)
        for (name, is_category, content), fact in graph.facts[object_id].items():
            kind = "category" if is_category else "value"
            facts[_create_key((kind, f"{cls}.{name}", subject, content))] = (obj, fact)
    for link in graph.graph.links:
        # A link that has ended is a different fact from one that still holds.
        target = (subjects[link.target], link.until is None)
        facts[_create_key(("link", link.type, subjects[link.source], target))] = (graph.objects[link.source], link)
    return facts


def _count_correct_assignments(gold: IndexedGraph, predicted: IndexedGraph) -> int:
    """Count the gold mentions with the correct New-Assign decision.

    A first mention must start its predicted object, and a later one must share it with an earlier gold mention.
    """
    predicted_ids = defaultdict(list)
    for object_id, mentions in predicted.mentions.items():
        for mention in mentions:
            predicted_ids[mention].append(object_id)
    first_mentions = {mentions[0] for mentions in predicted.mentions.values() if mentions}
    correct_mentions = set()
    for mentions in gold.mentions.values():
        earlier_ids: set[str] = set()
        for index, mention in enumerate(mentions):
            if mention in first_mentions if index == 0 else not earlier_ids.isdisjoint(predicted_ids[mention]):
                correct_mentions.add(mention)
            earlier_ids.update(predicted_ids[mention])
    return len(correct_mentions)
