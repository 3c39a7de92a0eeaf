"""The symbolic features of the policy's decisions. Each is a bucket index below `BUCKET_COUNT`.

A model's weights depend on the order of the fields.
"""

from typing import NamedTuple

BUCKET_COUNT = 16


class StepFeatures(NamedTuple):
    """Describes one New-Assign step."""

    at_clause_end: int
    last_verb: int
    overlaps_last_mention: int = 0
    is_suppressed: int = 0
    in_last_clause: int = 0
    opening_count: int = 0
    openings_in_clause: int = 0
    clauses_since_opening: int = 0
    new_objects_in_clause: int = 0
    values_in_clause: int = 0
    values_since_opening: int = 0


class AssignFeatures(NamedTuple):
    """Relates a span to one Assign candidate."""

    recency: int
    token_distance: int
    clause_distance: int
    mention_count: int
    ordinal: int
    string_match: int
    best_other_string_match: int
    lexicon_agreement: int
    precedes_last_opening: int


class PairFeatures(NamedTuple):
    """Relates an object to one candidate value or link target."""

    kind: int
    token_distance: int
    clause_distance: int
    sentence_distance: int
    openings_between: int
    openings_since_first_mention: int
    overlap: int
    rank: int
    """How many candidates of the field are nearer to the owner."""
    nearer_owners: int
    """How many objects of the owner's class are nearer to the candidate."""
    owner_class_size: int
    owner_ordinal: int
    first_mentions: int
    is_suppressed: int
    is_linked: int


def get_log_bucket(count: int) -> int:
    """Return a logarithmic bucket from 0 to 7: 0, 1, 2-3, 4-7 and so on. A negative `count` gives 0."""
    return 7 if count >= 64 else count.bit_length() if count > 0 else 0


def get_signed_bucket(distance: int) -> int:
    """Return a logarithmic bucket from 0 to 14, where 7 is a `distance` of zero."""
    return 7 + get_log_bucket(distance) if distance >= 0 else 7 - get_log_bucket(-distance)
