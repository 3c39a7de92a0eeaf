"""Exact maximum-weight bipartite matching of gold ids and predicted ids.

NumPy and SciPy are slow to import, so they are imported only when two pairs compete for an id.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import chain, combinations

type Pair = tuple[str, str]
"""A gold id and a predicted id."""
type Matching = dict[str, str]
"""The gold id of each matched predicted id."""
type FeatureSets = Mapping[str, frozenset[Hashable]]

_MAX_DENSE_CELLS = 1_000_000
# A feature with more holders than this in both graphs is common, and its pairs are not enumerated.
_MAX_RARE_HOLDERS = 32
# An id joins one group for each subset of its common features. Above this many, its pairs are enumerated instead.
_MAX_GROUPED_FEATURES = 10


def match_pairs(candidates: Iterable[Pair], get_weight: Callable[[Pair], float]) -> Matching:
    """Return the one-to-one subset of `candidates` with the maximum total weight. Weights must be positive."""
    pairs = sorted(candidates)
    gold_degrees, predicted_degrees = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    matching = {pair[1]: pair[0] for pair in pairs if gold_degrees[pair[0]] == predicted_degrees[pair[1]] == 1}
    contested = [pair for pair in pairs if pair[1] not in matching]
    if contested:
        for component in [contested] if _fits_dense_matrix(contested) else _split_components(contested):
            weights = {pair: get_weight(pair) for pair in component}
            matching |= _solve_dense(weights) if _fits_dense_matrix(component) else _solve_sparse(weights, {})
    return matching


def match_feature_sets(gold: FeatureSets, predicted: FeatureSets) -> Matching:
    """Return the matching with the maximum total number of shared features. Each pair shares at least one."""
    if _find_common_features(gold, predicted):
        matching = _match_equal_sets(gold, predicted)
        matched_gold_ids = set(matching.values())
        gold = {gold_id: features for gold_id, features in gold.items() if gold_id not in matched_gold_ids}
        predicted = {key: features for key, features in predicted.items() if key not in matching}
    else:
        matching = {}
    common_features = _find_common_features(gold, predicted)
    pairs = _list_sharing_pairs(gold, predicted, common_features)
    weights = {pair: len(gold[pair[0]] & predicted[pair[1]]) for pair in pairs}
    if not common_features:
        return matching | match_pairs(weights, weights.__getitem__)
    return matching | _solve_sparse(weights, _group_by_feature_subset(gold, predicted, common_features))


def _find_common_features(gold: FeatureSets, predicted: FeatureSets) -> set[Hashable]:
    if min(len(gold), len(predicted)) <= _MAX_RARE_HOLDERS:
        return set()
    holder_counts = Counter(chain(*gold.values())) & Counter(chain(*predicted.values()))
    return {feature for feature, count in holder_counts.items() if count > _MAX_RARE_HOLDERS}


def _match_equal_sets(gold: FeatureSets, predicted: FeatureSets) -> Matching:
    """Match ids with equal features. That is optimal, because |A∩B| + |A∩C| <= |A| + |B∩C|."""
    gold_ids = defaultdict(list)
    for gold_id, features in sorted(gold.items(), reverse=True):
        gold_ids[features].append(gold_id)
    return {
        key: gold_ids[features].pop() for key, features in sorted(predicted.items()) if features and gold_ids[features]
    }


def _list_sharing_pairs(gold: FeatureSets, predicted: FeatureSets, common_features: set[Hashable]) -> set[Pair]:
    """Return the pairs that share a feature, except those that `_group_by_feature_subset` covers."""
    holders, ungrouped_holders = defaultdict(list), defaultdict(list)
    for gold_id, features in gold.items():
        is_grouped = len(features & common_features) <= _MAX_GROUPED_FEATURES
        for feature in features:
            holders[feature].append(gold_id)
            if not is_grouped or feature not in common_features:
                ungrouped_holders[feature].append(gold_id)
    pairs: set[Pair] = set()
    for predicted_id, features in predicted.items():
        index = ungrouped_holders if len(features & common_features) <= _MAX_GROUPED_FEATURES else holders
        pairs.update((gold_id, predicted_id) for feature in features for gold_id in index.get(feature, ()))
    return pairs


type _Groups = Mapping[tuple[int, ...], tuple[list[str], list[str]]]
"""For a subset of features, the gold ids and the predicted ids that have all of them."""


def _group_by_feature_subset(gold: FeatureSets, predicted: FeatureSets, common_features: set[Hashable]) -> _Groups:
    feature_indices = {feature: index for index, feature in enumerate(sorted(common_features, key=repr))}
    groups: dict[tuple[int, ...], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, feature_sets in enumerate((gold, predicted)):
        for key, features in sorted(feature_sets.items()):
            indices = sorted(feature_indices[feature] for feature in features & common_features)
            if len(indices) <= _MAX_GROUPED_FEATURES:
                for subset in chain(*(combinations(indices, size + 1) for size in range(len(indices)))):
                    groups[subset][side].append(key)
    return {subset: members for subset, members in groups.items() if all(members)}


def _index_ids(pairs: Iterable[Pair], side: int) -> dict[str, int]:
    return {key: index for index, key in enumerate(dict.fromkeys(pair[side] for pair in pairs))}


def _fits_dense_matrix(pairs: Collection[Pair]) -> bool:
    return len(_index_ids(pairs, 0)) * len(_index_ids(pairs, 1)) <= _MAX_DENSE_CELLS


def _split_components(pairs: list[Pair]) -> Iterator[list[Pair]]:
    from scipy.cluster.hierarchy import DisjointSet

    components = DisjointSet(node for pair in pairs for node in enumerate(pair))
    for pair in pairs:
        components.merge(*enumerate(pair))
    pairs_by_root = defaultdict(list)
    for pair in pairs:
        pairs_by_root[components[0, pair[0]]].append(pair)
    yield from pairs_by_root.values()


def _solve_dense(weights: Mapping[Pair, float]) -> Matching:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    rows, columns = _index_ids(weights, 0), _index_ids(weights, 1)
    matrix = np.zeros((len(rows), len(columns)))
    for (gold_id, predicted_id), weight in weights.items():
        matrix[rows[gold_id], columns[predicted_id]] = weight
    assignment = set(zip(*linear_sum_assignment(matrix, maximize=True), strict=True))
    return {pair[1]: pair[0] for pair in weights if (rows[pair[0]], columns[pair[1]]) in assignment}


def _solve_sparse(weights: Mapping[Pair, float], groups: _Groups) -> Matching:
    """Solve the matching as a network flow, whose linear program has an integral optimum.

    An id is a node of capacity 1. A group is a node through which any of its gold ids reaches any of its predicted
    ids, with the size of its feature subset as the weight, so it needs an edge for each member, not for each pair.
    """
    import numpy as np
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    # Each edge is (source, target, weight), and each node is (kind, key).
    edges: list[tuple[tuple[str, Hashable], tuple[str, Hashable], float]] = [
        (("gold", gold_id), ("predicted", predicted_id), weight)
        for (gold_id, predicted_id), weight in sorted(weights.items())
    ]
    for subset, (gold_ids, predicted_ids) in groups.items():
        edges += [(("gold", gold_id), ("group", subset), len(subset)) for gold_id in gold_ids]
        edges += [(("group", subset), ("predicted", predicted_id), 0) for predicted_id in predicted_ids]
    rows = {node: row for row, node in enumerate(dict.fromkeys(node for edge in edges for node in edge[:2]))}
    entries = [
        (-1 if source[0] == "group" and node is source else 1, rows[node], column)
        for column, (source, target, _) in enumerate(edges)
        for node in (source, target)
    ]
    signs, *coordinates = np.array(entries).T
    capacities = [0 if kind == "group" else 1 for kind, _ in rows]
    flows = milp(
        [-weight for *_, weight in edges],
        constraints=LinearConstraint(coo_array((signs, tuple(coordinates))), 0, capacities),
        bounds=Bounds(0, 1),
    ).x
    # Edges into a group precede the edges out of it.
    waiting: dict[Hashable, list[Hashable]] = defaultdict(list)
    matching = {}
    for (source, target, _), flow in zip(edges, flows, strict=True):
        if flow > 0.5 and target[0] == "group":
            waiting[target].append(source[1])
        elif flow > 0.5:
            matching[str(target[1])] = str(waiting[source].pop() if source[0] == "group" else source[1])
    return matching
