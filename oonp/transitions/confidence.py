"""Converts the policy's probabilities to the probability that a fact is correct."""

import math
from collections.abc import Mapping, Sequence

from oonp.ontology import Field, ObjectClass

_SMOOTHING = 1e-4


def compute_confidence(calibration: Mapping[str, Sequence[float]], kind: str, *probabilities: float) -> float:
    """Return the confidence of a fact of `kind`, from the `probabilities` that `compute_calibration_inputs` takes."""
    if weights := calibration.get(kind):
        logit = math.sumprod(compute_calibration_inputs(*probabilities), weights)
        return round(0.5 + 0.5 * math.tanh(logit / 2), 4)
    return round(probabilities[0], 4)


def compute_calibration_inputs(probability: float, owner: float = 0.5, target: float = 0.5) -> tuple[float, ...]:
    """Return a bias and the logits of a fact, its owner and its target: a fact is correct only if its objects are."""
    return 1.0, _compute_logit(probability), _compute_logit(owner), _compute_logit(target)


def get_fact_kind(subject: ObjectClass | Field) -> str:
    """Return the key in `DecodingConfig.calibration` for the objects of a class, or the facts of a field."""
    if isinstance(subject, ObjectClass):
        return "implicit" if subject.implicit else "anchored"
    return "derived" if subject.derived else subject.kind


def _compute_logit(probability: float) -> float:
    return math.log((probability + _SMOOTHING) / (1 - probability + _SMOOTHING))
