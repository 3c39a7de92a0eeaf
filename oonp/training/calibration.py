"""Fits the weights that convert the policy's probabilities to the probability that a fact is correct."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from oonp.evaluation.comparison import Comparison
from oonp.evaluation.confidence import ScoredFact, compute_calibration_error
from oonp.graph import Graph, Link
from oonp.ontology import Ontology
from oonp.transitions.confidence import compute_calibration_inputs, compute_confidence, get_fact_kind

_FOLD_COUNT = 5
_IDENTITY_WEIGHTS = (0.0, 1.0, 0.0, 0.0)
# Pulls the weights towards the identity, so that a small dev set does no harm.
_L2_COEFFICIENT = 4.0


class Sample(NamedTuple):
    kind: str
    probabilities: tuple[float, ...]
    """The fact's own, its owner's and its target's, as far as it has them."""
    is_correct: bool


def collect_samples(gold: Graph, uncalibrated: Graph, ontology: Ontology) -> Iterator[Sample]:
    """Yield a sample for each predicted fact of `uncalibrated` that the policy decided."""
    comparison = Comparison(gold, uncalibrated)
    objects = {obj.id: obj for obj in uncalibrated.objects}
    for key, (owner, record) in comparison.predicted.items():
        cls, is_correct = ontology.classes[owner.cls], key in comparison.gold
        if key.kind == "object":
            yield Sample(get_fact_kind(cls), (owner.confidence or 0,), is_correct)
        elif not (field := cls.fields[key.name.rpartition(".")[2]]).inferred:
            records = [record, owner, *([objects[record.target]] if isinstance(record, Link) else [])]
            yield Sample(get_fact_kind(field), tuple(item.confidence or 0 for item in records), is_correct)


def fit_calibration(documents: Sequence[Sequence[Sample]]) -> dict[str, list[float]]:
    """Return `DecodingConfig.calibration` for the samples of `documents`."""
    samples_by_kind = defaultdict(list)
    for sample in chain(*documents):
        samples_by_kind[sample.kind].append(sample)
    return {kind: _fit_weights(samples) for kind, samples in sorted(samples_by_kind.items())}


def cross_validate_calibration(documents: Sequence[Sequence[Sample]]) -> float:
    """Return the expected calibration error, with each of `documents` scored by weights fitted without it."""
    facts = []
    for fold in range(_FOLD_COUNT):
        weights = fit_calibration([samples for index, samples in enumerate(documents) if index % _FOLD_COUNT != fold])
        for kind, probabilities, is_correct in chain(*documents[fold::_FOLD_COUNT]):
            facts.append(ScoredFact(compute_confidence(weights, kind, *probabilities), is_correct))
    return compute_calibration_error(facts)


def _fit_weights(samples: Sequence[Sample]) -> list[float]:
    inputs = np.array([compute_calibration_inputs(*sample.probabilities) for sample in samples])
    targets = np.array([sample.is_correct for sample in samples])

    def compute_loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, change = inputs @ weights, weights - _IDENTITY_WEIGHTS
        loss = (np.logaddexp(0, logits) - targets * logits).sum() + _L2_COEFFICIENT * change @ change / 2
        return loss, inputs.T @ (expit(logits) - targets) + _L2_COEFFICIENT * change

    return minimize(compute_loss_and_gradient, _IDENTITY_WEIGHTS, jac=True).x.round(4).tolist()
