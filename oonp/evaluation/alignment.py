"""Aligns the objects of a predicted graph with those of the gold graph, one to one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, partial

from oonp.evaluation.matching import FeatureSets, Matching, Pair, match_feature_sets, match_pairs
from oonp.graph import Fact, Graph
from oonp.graph.identity import get_comparison_key

type PropertyKey = tuple[str, bool, str | bool | int | float]
"""A property's name, whether its value is a category, and the value's comparison key."""
type MentionKey = tuple[str, int, int]
"""A mention's class, start and end."""


class IndexedGraph:
    """A graph with its objects, property facts and sorted mentions by object id."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.objects = {obj.id: obj for obj in graph.objects}
        text = graph.text
        self.facts: dict[str, dict[PropertyKey, Fact]] = {
            obj.id: {
                (name, fact.start is None, get_comparison_key(text, fact)): fact for name, fact in obj.list_facts()
            }
            for obj in graph.objects
        }
        self.mentions: dict[str, list[MentionKey]] = {
            obj.id: sorted({(obj.cls, mention.start, mention.end) for mention in obj.mentions}) for obj in graph.objects
        }

    @cached_property
    def incoming_link_types(self) -> dict[str, set[str]]:
        link_types = defaultdict(set)
        for link in self.graph.links:
            link_types[link.target].add(link.type)
        return link_types


def align_objects(gold: IndexedGraph, predicted: IndexedGraph) -> Matching:
    """Return the gold id of each predicted object that has a counterpart.

    Objects with mentions are aligned first, and then the others by their facts and their links to aligned objects.
    """
    overlap_counts = _count_overlaps(gold, predicted)
    aligned = match_pairs(overlap_counts, partial(_compute_mention_weight, gold, predicted, overlap_counts))
    return aligned | match_feature_sets(_collect_features(gold, str), _collect_features(predicted, aligned.get))


def _compute_mention_weight(
    gold: IndexedGraph, predicted: IndexedGraph, overlap_counts: Counter[Pair], pair: Pair
) -> float:
    # Each tie-breaker is scaled so that its sum over a whole alignment stays below one unit of the level above.
    link_unit = 1 / (len(gold.graph.links) + 2)
    distance_unit = link_unit / (len(gold.objects) * max(len(gold.graph.text), len(predicted.graph.text)) + 1)
    gold_id, predicted_id = pair
    return (
        overlap_counts[pair]
        + len(gold.facts[gold_id].keys() & predicted.facts[predicted_id].keys())
        + link_unit * len(gold.incoming_link_types[gold_id] & predicted.incoming_link_types[predicted_id])
        - distance_unit * abs(gold.mentions[gold_id][0][1] - predicted.mentions[predicted_id][0][1])
    )


def _count_overlaps(gold: IndexedGraph, predicted: IndexedGraph) -> Counter[Pair]:
    """Count, for each pair of objects of one class, the gold mentions that a predicted mention overlaps."""
    overlaps: set[tuple[str, MentionKey, str]] = set()
    mentions = sorted(
        (mention, graph is gold, object_id)
        for graph in (gold, predicted)
        for object_id, object_mentions in graph.mentions.items()
        for mention in object_mentions
    )
    for index, (mention, is_gold, object_id) in enumerate(mentions):
        cls, _, end = mention
        for other_index in range(index + 1, len(mentions)):
            other, other_is_gold, other_id = mentions[other_index]
            if other[0] != cls or other[1] >= end:
                break
            if other_is_gold != is_gold:
                overlaps.add((object_id, mention, other_id) if is_gold else (other_id, other, object_id))
    return Counter((gold_id, predicted_id) for gold_id, _, predicted_id in overlaps)


def _collect_features(graph: IndexedGraph, get_gold_id: Callable[[str], str | None]) -> FeatureSets:
    """Return, for each object without mentions, its property facts and its links to objects that have a gold id."""
    features: dict[str, set[Hashable]] = {
        object_id: {(obj.cls, key) for key in graph.facts[object_id]}
        for object_id, obj in graph.objects.items()
        if not obj.mentions
    }
    for link in graph.graph.links:
        for object_id, other_id, is_outgoing in ((link.source, link.target, True), (link.target, link.source, False)):
            if object_id in features and (gold_id := get_gold_id(other_id)) is not None:
                features[object_id].add((graph.objects[object_id].cls, link.type, is_outgoing, gold_id))
    return {object_id: frozenset(object_features) for object_id, object_features in features.items()}
