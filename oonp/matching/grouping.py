"""Clusters the property values of objects into groups in which no two members conflict."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from oonp.matching.blocking import BlockingIndex
from oonp.matching.comparisons import Agreement, BlockingKeys, ComparableValue

type Profile = tuple[ComparableValue | None, ...]
"""An object's value, or None, for each property that its class matches on: the keys, then the checks."""

# A profile that fits more groups equally well joins none, and is clustered with other such profiles in a later round.
MAX_GROUPS_PER_PROFILE = 3
# The search for a profile's groups stops after this many fit, or after this many were compared.
MAX_FITTING_GROUPS = 16
MAX_COMPARED_GROUPS = 256
# Groups whose scores differ by less than this fit a profile equally well.
SCORE_MARGIN = 0.06
# The weight that another property needs to support a tentative agreement.
MIN_SUPPORTING_WEIGHT = 0.3


class Group:
    """Profiles that may all describe one object."""

    __slots__ = ("profiles", "values")

    def __init__(self, founder: Profile) -> None:
        self.profiles: list[Profile] = []
        self.values: list[list[ComparableValue]] = [[] for _ in founder]
        """The distinct values of each property."""
        self.add(founder)

    def add(self, profile: Profile) -> None:
        self.profiles.append(profile)
        for value, values in zip(profile, self.values, strict=True):
            if value is not None and value not in values:
                values.append(value)


@dataclass
class Clustering:
    groups: list[Group]
    group_counts: dict[Profile, int]
    """How many groups each profile fits equally well, up to `MAX_GROUPS_PER_PROFILE + 1`."""


def compare_profile(profile: Profile, values: Sequence[Collection[ComparableValue]]) -> dict[int, Agreement] | None:
    """Return, by property index, the best agreement of `profile` with `values`, or None if any value conflicts."""
    best_agreements: dict[int, Agreement] = {}
    for index, value in enumerate(profile):
        if value is None:
            continue
        for other in values[index]:
            if (agreement := value.compare(other)) is None:
                return None
            best_agreements[index] = max(agreement, best_agreements.get(index, agreement))
    return best_agreements


def compute_score(agreements: Iterable[Agreement]) -> float:
    """Return the noisy-OR of the weights of `agreements`."""
    return 1 - math.prod(1 - agreement.weight for agreement in agreements)


def cluster_profiles(blocking_keys: Mapping[Profile, BlockingKeys]) -> Clustering:
    """Cluster the profiles of `blocking_keys`. The result does not depend on their order.

    Agreement is not transitive: a profile without an age agrees with a 30-year-old and with a 71-year-old. The most
    specific profiles therefore start the groups, and a less specific profile can be a member of several.
    """

    def get_sort_key(profile: Profile) -> tuple[int, int, int, str]:
        keys = blocking_keys[profile]
        return sum(not level for level in keys), profile.count(None), sum(map(len, keys)), repr(profile)

    clustering = Clustering([], {})
    pending = sorted(blocking_keys, key=get_sort_key)
    while pending:
        pending = _run_round(pending, blocking_keys, clustering)
    return clustering


def _run_round(
    profiles: list[Profile], blocking_keys: Mapping[Profile, BlockingKeys], clustering: Clustering
) -> list[Profile]:
    """Add groups of `profiles` to `clustering`, and return the profiles that fit too many of those groups."""
    index = BlockingIndex[Group]()
    groups, deferred = [], []
    for profile in profiles:
        best_groups = _find_best_groups(profile, index.find(blocking_keys[profile]))
        _record_group_count(clustering, profile, len(best_groups))
        if len(best_groups) > MAX_GROUPS_PER_PROFILE:
            deferred.append(profile)
        elif best_groups:
            for group in best_groups:
                group.add(profile)
        else:
            groups.append(Group(profile))
            index.add(blocking_keys[profile], groups[-1])
    # A founder may also fit a later group, which was founded only because it conflicts with another member.
    for own_group in [group for group in groups if len(group.profiles) > 1]:
        founder = own_group.profiles[0]
        candidates = (group for group in index.find(blocking_keys[founder]) if group is not own_group)
        other_groups = _find_best_groups(founder, candidates)
        _record_group_count(clustering, founder, len(other_groups) + 1)
        for group in other_groups if len(other_groups) < MAX_GROUPS_PER_PROFILE else ():
            group.add(founder)
    clustering.groups += groups
    return deferred


def _record_group_count(clustering: Clustering, profile: Profile, count: int) -> None:
    previous_count = clustering.group_counts.get(profile, 1)
    clustering.group_counts[profile] = min(max(count, previous_count), MAX_GROUPS_PER_PROFILE + 1)


def _find_best_groups(profile: Profile, candidates: Iterable[Group]) -> list[Group]:
    """Return the `candidates` that fit `profile` best, or the first `MAX_FITTING_GROUPS` if that many fit."""
    scores = dict(islice(_score_groups(profile, candidates), MAX_FITTING_GROUPS))
    min_score = max(scores.values(), default=0) - SCORE_MARGIN if len(scores) < MAX_FITTING_GROUPS else 0
    return [group for group, score in scores.items() if score >= min_score]


def _score_groups(profile: Profile, candidates: Iterable[Group]) -> Iterator[tuple[Group, float]]:
    visited: set[Group] = set()
    for group in candidates:
        if len(visited) == MAX_COMPARED_GROUPS:
            return
        if group not in visited:
            visited.add(group)
            agreements = compare_profile(profile, group.values)
            if agreements is not None and _is_supported(agreements.values()):
                yield group, compute_score(agreements.values())


def _is_supported(agreements: Collection[Agreement]) -> bool:
    firm_weights = [agreement.weight for agreement in agreements if not agreement.is_tentative]
    return len(firm_weights) == len(agreements) or max(firm_weights, default=0) >= MIN_SUPPORTING_WEIGHT
