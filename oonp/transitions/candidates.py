"""Builds Select and Update requests: for each field of each object, its candidates and their features."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oonp.ontology import Field
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.action_history import ActionHistory
from oonp.transitions.config import DecodingConfig
from oonp.transitions.context import (
    ContextWindow,
    build_mention_context,
    build_scope_context,
    find_surrounding_tokens,
)
from oonp.transitions.features import PairFeatures, get_signed_bucket
from oonp.transitions.object_memory import ObjectMemory, ObjectState
from oonp.transitions.requests import FieldQuery, MentionPair, SelectUpdate

type Candidate = Span | ObjectState


class _Neighbor(NamedTuple):
    distances: tuple[int, int]
    """From `candidate_span` to the owner's mention or scope, and to `owner_span`."""
    candidate: Candidate
    owner_span: Span
    candidate_span: Span


class _CandidateIndex:
    """The candidates of a field, sorted by position."""

    def __init__(self, entries: Sequence[tuple[Span, Candidate]]) -> None:
        self.entries = sorted(entries, key=lambda entry: entry[0].start)
        self.starts = [span.start for span, _ in self.entries]


class CandidateGenerator:
    def __init__(
        self,
        document: TokenizedDocument,
        proposals: Sequence[Span],
        history: ActionHistory,
        memory: ObjectMemory,
        config: DecodingConfig,
    ) -> None:
        self._document = document
        self._proposals = proposals
        self._history = history
        self._memory = memory
        self._config = config
        self._indexes: dict[tuple[object, ...], _CandidateIndex] = {}

    def add_final_queries(self, request: SelectUpdate, objects: Sequence[ObjectState]) -> None:
        """Add the immutable fields of `objects` to `request`. The whole text must have been read."""
        # Fields with the same candidates, such as the roles of an event, share their pairs.
        fields_by_index: dict[_CandidateIndex, dict[ObjectState, list[Field]]] = defaultdict(lambda: defaultdict(list))
        for owner in objects:
            for field in owner.cls.fields.values():
                if not field.is_predicted or field.is_mutable:
                    continue
                if field.kind == "category":
                    request.queries.append(FieldQuery(owner, field, field.values))
                elif (index := self._get_index(field)).entries:
                    fields_by_index[index][owner].append(field)
        for index, owner_fields in fields_by_index.items():
            neighbors = {owner: self._find_nearest(owner, index, fields[0]) for owner, fields in owner_fields.items()}
            owner_distances = _sort_owner_distances(neighbors)
            for owner, fields in owner_fields.items():
                self._add_queries(request, owner, fields, neighbors[owner], owner_distances)
        request.contexts = [self._build_context(state) for state in _list_objects(request)]

    def add_clause_queries(self, request: SelectUpdate, clause: Span) -> None:
        """Add to `request` the mutable links of the objects in `clause`, and of the latest implicit object."""
        mentions = self._history.list_mentions_since(clause.start)
        owners = {state: span for span, state in mentions} | dict.fromkeys(self._history.implicit_objects[-1:], clause)
        for owner, span in owners.items():
            for field in owner.cls.links.values():
                if field.is_mutable and field.is_predicted:
                    # With evidence, a link changes only in a clause that mentions both of its ends.
                    targets = () if field.evidence else self._memory.list_targets(owner.id, field)
                    neighbors = [
                        _Neighbor(
                            (_get_distance(span.start, span.end, other.spans[-1]),) * 2, other, span, other.spans[-1]
                        )
                        for other in dict.fromkeys([*owners, *(self._memory[target] for target in targets)])
                        if other is not owner and other.cls.name in field.targets
                    ]
                    self._add_queries(request, owner, [field], sorted(neighbors, key=attrgetter("distances")), {})
        tokens = np.arange(clause.start, clause.end)
        starts = np.array([span.start for span, _ in mentions] or [clause.start])
        request.contexts = [
            build_mention_context(self._document, state, state.spans[-1:], tokens, starts)
            for state in _list_objects(request)
        ]

    def _add_queries(
        self,
        request: SelectUpdate,
        owner: ObjectState,
        fields: Sequence[Field],
        neighbors: Sequence[_Neighbor],
        owner_distances: Mapping[tuple[Candidate, str], list[int]],
    ) -> None:
        if not neighbors:
            return
        ranks: dict[Candidate, list[int]] = defaultdict(list)  # with evidence, a target has several pairs
        for rank, neighbor in enumerate(neighbors):
            ranks[neighbor.candidate].append(rank)
        groups = [[candidate] * len(candidate_ranks) for candidate, candidate_ranks in ranks.items()]
        merged_groups = [[*chain(*groups)]]
        for field in fields:
            pair_index = len(request.pairs)
            for options in groups if field.is_queried_per_target else merged_groups:
                request.queries.append(FieldQuery(owner, field, options, pair_index))
                pair_index += len(options)
        for rank in chain(*ranks.values()):
            neighbor = neighbors[rank]
            distances = owner_distances.get((neighbor.candidate, owner.cls.name), ())
            features = self._compute_features(owner, fields[0], neighbor, rank, distances)
            prior = neighbor.candidate_span.scores.get(fields[0].key, 0.0)
            request.pairs.append(MentionPair(owner, *neighbor[1:], features, prior))

    def _compute_features(
        self, owner: ObjectState, field: Field, neighbor: _Neighbor, rank: int, owner_distances: Sequence[int]
    ) -> PairFeatures:
        (scope_distance, distance), candidate, owner_span, span = neighbor
        clause_ids, sentence_ids = self._document.clause_ids, self._document.sentence_ids
        count_openings = self._history.count_openings
        owner_openings = count_openings(owner_span.start)
        first_span, is_linked = span, False
        if is_object := isinstance(candidate, ObjectState):
            first_span = candidate.spans[0]
            is_linked = field.is_mutable and bool(self._memory.find_link(owner.id, field, candidate.id))
        is_same_range = owner_span.start == span.start and owner_span.end == span.end
        return PairFeatures(
            kind=is_object + 2 * owner.cls.implicit + 4 * field.is_mutable,
            token_distance=get_signed_bucket(distance if span.start >= owner_span.start else -distance),
            clause_distance=get_signed_bucket(clause_ids[span.start] - clause_ids[owner_span.start]),
            sentence_distance=get_signed_bucket(sentence_ids.item(span.start) - sentence_ids.item(owner_span.start)),
            openings_between=get_signed_bucket(count_openings(span.start) - owner_openings),
            openings_since_first_mention=get_signed_bucket(count_openings(first_span.start) - owner_openings),
            overlap=(scope_distance == 0) + (distance == 0) + is_same_range,
            rank=min(rank, 7),
            nearer_owners=min(bisect_left(owner_distances, scope_distance), 3),
            owner_class_size=min(self._memory.class_counts[owner.cls.name], 4),
            owner_ordinal=min(owner.ordinal, 3),
            first_mentions=(span is first_span) + 2 * (owner_span is owner.spans[0]),
            is_suppressed=field.key in span.suppressed_labels,
            is_linked=is_linked,
        )

    def _get_index(self, field: Field) -> _CandidateIndex:
        key = (field.targets or field.key, field.evidence)
        if key not in self._indexes:
            if field.targets:
                targets = (state for state in self._memory if state.cls.name in field.targets)
                self._indexes[key] = _CandidateIndex([(span, state) for state in targets for span in state.spans])
            else:
                spans = (span for span in self._proposals if field.key in span.scores)
                self._indexes[key] = _CandidateIndex([(span, span) for span in spans])
        return self._indexes[key]

    def _find_nearest(self, owner: ObjectState, index: _CandidateIndex, field: Field) -> list[_Neighbor]:
        """Return every candidate inside the owner's mentions or scope and the nearest ones outside, nearest first."""
        count = self._config.nearest_targets if field.targets else self._config.nearest_values
        margin = 4 * count if field.targets else count  # an object has one entry for each mention
        nearest: dict[object, _Neighbor] = {}
        for owner_span in owner.spans:
            start, end = self._scopes[owner] if owner.cls.implicit else (owner_span.start, owner_span.end)
            first, stop = bisect_left(index.starts, start), bisect_left(index.starts, end)
            for span, candidate in index.entries[max(first - margin, 0) : stop + margin]:
                distance = _get_distance(owner_span.start, owner_span.end, span)
                distances = (_get_distance(start, end, span) if owner.cls.implicit else distance, distance)
                # A link with evidence has a pair for every two mentions, and any other field one for each candidate.
                key = (owner_span, span) if field.evidence else candidate
                if candidate is not owner and (key not in nearest or distances < nearest[key].distances):
                    nearest[key] = _Neighbor(distances, candidate, owner_span, span)
        neighbors = sorted(nearest.values(), key=attrgetter("distances"))
        return neighbors[: count + sum(neighbor.distances[0] == 0 for neighbor in neighbors)]

    def _build_context(self, state: ObjectState) -> ContextWindow:
        if state.cls.implicit:
            return build_scope_context(self._document, state, *self._scopes[state])
        config, spans = self._config, state.spans
        if len(spans) > config.first_context_mentions + config.last_context_mentions:
            spans = spans[: config.first_context_mentions] + spans[-config.last_context_mentions :]
        tokens = find_surrounding_tokens(
            self._document, spans, config.context_sentences_before, config.context_sentences_after
        )
        return build_mention_context(self._document, state, spans, tokens, self._mention_starts[state.cls.name])

    @cached_property
    def _scopes(self) -> dict[ObjectState, tuple[int, int]]:
        """An implicit object's scope runs from its clause to the next clause that opens an object of its class."""
        openings: dict[str, list[int]] = defaultdict(list)
        for state in self._history.implicit_objects:
            openings[state.cls.name].append(state.spans[0].start)
        scopes = {}
        for state in self._history.implicit_objects:
            starts, start = openings[state.cls.name], state.spans[0].start
            next_index = bisect_left(starts, start + 1)
            end = starts[next_index] if next_index < len(starts) else len(self._document.tokens)
            scopes[state] = (0 if start == starts[0] else start, end)
        return scopes

    @cached_property
    def _mention_starts(self) -> dict[str, NDArray[np.int64]]:
        starts: dict[str, list[int]] = defaultdict(list)
        for span, state in self._history.mentions:
            starts[state.cls.name].append(span.start)
        return {name: np.array(tokens) for name, tokens in starts.items()}


def _list_objects(request: SelectUpdate) -> list[ObjectState]:
    targets = (pair.candidate for pair in request.pairs if isinstance(pair.candidate, ObjectState))
    return list(dict.fromkeys([*(query.owner for query in request.queries), *targets]))


def _sort_owner_distances(neighbors: Mapping[ObjectState, list[_Neighbor]]) -> dict[tuple[Candidate, str], list[int]]:
    """Return, for each candidate and class, the sorted distances from the candidate to the owners of that class."""
    distances = defaultdict(list)
    for owner, owner_neighbors in neighbors.items():
        for neighbor in owner_neighbors:
            distances[neighbor.candidate, owner.cls.name].append(neighbor.distances[0])
    return {key: sorted(values) for key, values in distances.items()}


def _get_distance(start: int, end: int, span: Span) -> int:
    """Return 0 if `span` overlaps the tokens from `start` to `end`, 1 if it is adjacent, and so on."""
    return span.start - end + 1 if span.start >= end else start - span.end + 1 if start >= span.end else 0
