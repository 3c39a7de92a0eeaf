import random

from oonp.evaluation.confidence import ScoredFact, compute_calibration_error
from oonp.training.calibration import Sample, cross_validate_calibration, fit_calibration


def test_overconfidence_is_corrected():
    generator = random.Random(0)
    probabilities = [(generator.uniform(0.5, 1), generator.uniform(0.5, 1)) for _ in range(3000)]
    samples = [Sample("span", (fact, owner), generator.random() < fact * owner) for fact, owner in probabilities]
    assert (
        compute_calibration_error([ScoredFact(sample.probabilities[0], sample.is_correct) for sample in samples]) > 0.15
    )
    assert cross_validate_calibration([samples[start : start + 10] for start in range(0, 3000, 10)]) < 0.04


def test_a_tiny_dev_set_changes_little():
    bias, slope, *_ = fit_calibration([[Sample("span", (0.9, 0.9), True)]])["span"]
    assert abs(bias) < 0.1
    assert abs(slope - 1) < 0.1
