"""The calibration of predicted confidences, and accuracy at a confidence threshold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from oonp.evaluation.comparison import Comparison
from oonp.evaluation.scores import Counts

_BIN_COUNT = 10


class ScoredFact(NamedTuple):
    confidence: float
    is_correct: bool


class ThresholdResult(NamedTuple):
    threshold: float
    facts: Counts
    """The facts whose confidence reaches `threshold`."""
    accepted_document_fraction: float
    """The fraction of documents that hold no fact below `threshold`, and so would not be sent to review."""
    accepted_document_facts: Counts


@dataclass
class Confidences:
    """Collects the confidence and the correctness of every predicted fact."""

    facts: list[ScoredFact] = field(default_factory=list)
    gold_fact_count: int = 0
    documents: list[tuple[float, Counts]] = field(default_factory=list)
    """Each document's minimum confidence and its fact counts."""

    def add(self, comparison: Comparison) -> None:
        """Add one document. A fact without a confidence has 1, and the minimum of an empty graph is 0."""
        facts = [
            ScoredFact(1.0 if record.confidence is None else record.confidence, key in comparison.gold)
            for key, (_, record) in comparison.predicted.items()
        ]
        self.facts += facts
        self.gold_fact_count += len(comparison.gold)
        counts = Counts(len(comparison.gold), len(facts), sum(fact.is_correct for fact in facts))
        self.documents.append((min((fact.confidence for fact in facts), default=0.0), counts))

    def apply_threshold(self, threshold: float) -> ThresholdResult:
        """Return the counts of the facts and of the documents whose confidence reaches `threshold`."""
        kept = [fact.is_correct for fact in self.facts if fact.confidence >= threshold]
        accepted = [counts for min_confidence, counts in self.documents if min_confidence >= threshold]
        fact_counts = Counts(self.gold_fact_count, len(kept), sum(kept))
        return ThresholdResult(
            threshold, fact_counts, len(accepted) / max(len(self.documents), 1), sum(accepted, Counts())
        )


def compute_calibration_error(facts: Sequence[ScoredFact]) -> float:
    """Return the expected calibration error of `facts`, over ten bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    for confidence, is_correct in facts:
        gaps[min(int(confidence * _BIN_COUNT), _BIN_COUNT - 1)] += confidence - is_correct
    return sum(map(abs, gaps.values())) / max(len(facts), 1)
