import random

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from oonp.evaluation.matching import match_feature_sets, match_pairs


def compute_optimal_weight(matrix):
    return matrix[linear_sum_assignment(matrix, maximize=True)].sum()


def compute_matched_weight(matching, matrix):
    weights = [matrix[int(gold_id), int(predicted_id)] for predicted_id, gold_id in matching.items()]
    assert len(set(matching.values())) == len(matching)
    assert min(weights) > 0
    return sum(weights)


@pytest.mark.parametrize(("id_count", "seed"), [(8, 0), (8, 1), (120, 2), (120, 3), (200, 4)])
def test_feature_matching_is_optimal(id_count, seed):
    rng = random.Random(seed)

    def sample_features():
        frequent = rng.sample(range(3), rng.randint(0, 3)) + rng.sample(range(3, 15), rng.choice([1, 3, 4, 12]))
        return frozenset(frequent + rng.sample(range(100, 100 + id_count), rng.randint(0, 2)))

    gold = {str(index): sample_features() for index in range(id_count)}
    predicted = {str(index): rng.choice([sample_features(), gold[str(index)]]) for index in range(id_count - 3)}
    matrix = np.array([[len(first & second) for second in predicted.values()] for first in gold.values()])
    assert compute_matched_weight(match_feature_sets(gold, predicted), matrix) == compute_optimal_weight(matrix)


@pytest.mark.parametrize("component_size", [3, 1100])
def test_pair_matching_is_optimal_in_a_large_graph(component_size):
    rng, matrix = random.Random(0), np.zeros((1100, 1100))
    for index in range(1100):
        matrix[index, index] = rng.randint(1, 4)
        if index % component_size:
            matrix[index, index - 1] = rng.randint(1, 6)
    weights = {(str(row), str(column)): matrix[row, column] for row, column in zip(*matrix.nonzero(), strict=True)}
    assert compute_matched_weight(match_pairs(weights, weights.get), matrix) == compute_optimal_weight(matrix)
