"""The metrics, summed over a corpus."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from operator import itemgetter

from oonp.errors import OonpError
from oonp.evaluation.comparison import Comparison, Kind
from oonp.graph import Graph
from oonp.io.graphs import require_unique_ids

FactName = tuple[Kind, str]


@dataclass(slots=True)
class Counts:
    """The numbers of gold, predicted and correct items."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.gold + other.gold, self.predicted + other.predicted, self.correct + other.correct)

    @property
    def precision(self) -> float:
        return _divide(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _divide(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _divide(*self.f1_ratio)

    @property
    def f1_ratio(self) -> tuple[int, int]:
        """The numerator and the denominator of F1."""
        return 2 * self.correct, self.gold + self.predicted


@dataclass
class Scores:
    """Accumulates the counts from which the metrics are computed."""

    name_counts: tuple[Counter[FactName], ...] = field(default_factory=lambda: (Counter(), Counter(), Counter()))
    """The gold, the predicted and the correct facts, by kind and name."""
    mentions: Counts = field(default_factory=Counts)
    correct_assignment_count: int = 0
    document_count: int = 0
    exact_match_count: int = 0
    near_match_count: int = 0
    """The documents with a fact F1 of at least 0.95."""
    unpredicted_ids: list[str] = field(default_factory=list)
    """Gold documents without a prediction, which are scored as empty graphs."""
    unlabelled_ids: list[str] = field(default_factory=list)
    """Predictions without a gold document, which are not scored."""

    def add(self, comparison: Comparison) -> None:
        """Add the counts of one document."""
        gold, predicted = comparison.gold.keys(), comparison.predicted.keys()
        correct = gold & predicted
        for counter, keys in zip(self.name_counts, (gold, predicted, correct), strict=True):
            counter.update(map(itemgetter(0, 1), keys))
        gold_mentions, predicted_mentions = comparison.gold_mentions, comparison.predicted_mentions
        self.mentions += Counts(len(gold_mentions), len(predicted_mentions), len(gold_mentions & predicted_mentions))
        self.correct_assignment_count += comparison.correct_assignment_count
        self.document_count += 1
        self.exact_match_count += gold == predicted
        self.near_match_count += 200 * len(correct) >= 95 * (len(gold) + len(predicted))

    @property
    def facts(self) -> dict[FactName, Counts]:
        """The counts of each class, property and link type."""
        names = self.name_counts[0] | self.name_counts[1]
        return {name: Counts(*(counter[name] for counter in self.name_counts)) for name in names}

    def total(self, *kinds: Kind) -> Counts:
        """Return the summed counts of the facts of `kinds`, or of all facts if none is given."""
        return sum((counts for (kind, _), counts in self.facts.items() if kind in kinds or not kinds), Counts())

    def compute_ratios(self) -> dict[str, tuple[int, int]]:
        """Return the numerator and the denominator of each metric."""
        categories = self.total("category")
        assignments = Counts(self.mentions.gold, self.mentions.predicted, self.correct_assignment_count)
        return {
            "assign_acc": (assignments.correct, assignments.gold),
            "assign_f1": assignments.f1_ratio,
            "type_acc": (categories.correct, categories.gold),
            "ont_acc": (self.exact_match_count, self.document_count),
            "ont_acc_95": (self.near_match_count, self.document_count),
            "fact_f1": self.total().f1_ratio,
            "object_f1": self.total("object").f1_ratio,
            "property_f1": self.total("value", "category").f1_ratio,
            "link_f1": self.total("link").f1_ratio,
            "mention_f1": self.mentions.f1_ratio,
        }

    def compute_metrics(self) -> dict[str, float]:
        """Return each metric as a fraction, by name."""
        return {name: _divide(*ratio) for name, ratio in self.compute_ratios().items()}


def evaluate(gold: Iterable[Graph], predicted: Iterable[Graph], *observers: Callable[[Comparison], None]) -> Scores:
    """Score `predicted` against `gold`, pairing documents by id. Streams in the same order are not buffered.

    Each of `observers` is called with each document's `Comparison`. Raises `OonpError` if an id is repeated, if the
    texts of a pair differ, or if no id is in both.
    """
    scores = Scores()
    predictions = require_unique_ids(predicted, "the predictions")
    buffered: dict[str, Graph] = {}
    for graph in require_unique_ids(gold, "the gold graphs"):
        while graph.id not in buffered and (prediction := next(predictions, None)):
            buffered[prediction.id] = prediction
        if (prediction := buffered.pop(graph.id, None)) is None:
            scores.unpredicted_ids.append(graph.id)
            prediction = Graph(id=graph.id, text=graph.text)
        check_same_text(graph, prediction)
        comparison = Comparison(graph, prediction)
        for observe in (scores.add, *observers):
            observe(comparison)
    scores.unlabelled_ids = [*buffered, *(prediction.id for prediction in predictions)]
    if len(scores.unpredicted_ids) == scores.document_count:
        check_common_ids(scores.unpredicted_ids, scores.unlabelled_ids)
    return scores


def check_common_ids(gold_ids: Collection[str], predicted_ids: Collection[str]) -> None:
    """Raise `OonpError` if no id is in both `gold_ids` and `predicted_ids`."""
    if set(gold_ids).isdisjoint(predicted_ids):
        gold, predicted = (f"first id {next(iter(ids))!r}" if ids else "empty" for ids in (gold_ids, predicted_ids))
        raise OonpError(
            f"the gold graphs ({gold}) and the predictions ({predicted}) have no id in common; "
            "parse the gold file itself, so that the ids match"
        )


def check_same_text(gold: Graph, predicted: Graph) -> None:
    """Raise `OonpError` if the two graphs' texts differ, because their offsets are then not comparable."""
    if predicted.text.rstrip() != gold.text.rstrip():
        raise OonpError(f"{gold.id}: the two graphs have different texts; parse the gold file itself")


def _divide(numerator: int, denominator: int) -> float:
    return numerator / denominator if denominator else 0.0
