"""The analyzer: computes the features of a New-Assign step from the action history."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from oonp.ontology import Ontology
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.action_history import ActionHistory
from oonp.transitions.features import BUCKET_COUNT, AssignFeatures, StepFeatures, get_log_bucket
from oonp.transitions.matcher import Matcher, StringMatch
from oonp.transitions.object_memory import ObjectState

_VERB_BUCKETS = {None: 0, "new": 1, "assign": 2}


class Analyzer:
    def __init__(
        self,
        document: TokenizedDocument,
        proposals: Sequence[Span],
        history: ActionHistory,
        matcher: Matcher,
        ontology: Ontology,
    ) -> None:
        self._document = document
        self._history = history
        self._matcher = matcher
        # Likely values of implicit objects are counted by clause: a second date suggests a second object.
        keys = {field.key for name in ontology.implicit for field in ontology.classes[name].properties.values()}
        counts = Counter(
            document.clause_ids[span.start]
            for span in proposals
            if any(score > 0 and label in keys for label, score in span.scores.items())
        )
        self._values_before = [0, *accumulate(counts[clause.index] for clause in document.clauses)]

    def compute_span_features(self, span: Span) -> StepFeatures:
        """Return the features of the step at a proposed mention."""
        history = self._history
        return StepFeatures(
            at_clause_end=0,
            last_verb=_VERB_BUCKETS[history.last_verb],
            overlaps_last_mention=bool(history.mentions) and history.mentions[-1][0].end > span.start,
            is_suppressed=span.suppressed_labels.issuperset(span.scores),
        )

    def compute_clause_features(self, clause: Span) -> StepFeatures:
        """Return the features of the step at the end of `clause`."""
        history, opened, values_before = self._history, self._history.implicit_objects, self._values_before
        last_opening = opened[-1].spans[0].index if opened else 0
        new_object_count = sum(span is state.spans[0] for span, state in history.list_mentions_since(clause.start))
        return StepFeatures(
            at_clause_end=1,
            last_verb=_VERB_BUCKETS[history.last_verb],
            in_last_clause=clause is self._document.clauses[-1],
            opening_count=min(len(opened), 3),
            openings_in_clause=sum(state.spans[0] is clause for state in opened[-(BUCKET_COUNT - 1) :]),
            clauses_since_opening=min(get_log_bucket(clause.index - last_opening), 4),
            new_objects_in_clause=get_log_bucket(new_object_count),
            values_in_clause=min(values_before[clause.index + 1] - values_before[clause.index], 7),
            values_since_opening=min(values_before[clause.index] - values_before[last_opening], 4),
        )

    def compute_assign_features(self, span: Span, candidates: Sequence[ObjectState]) -> list[AssignFeatures]:
        """Return the features of each of `candidates`, which are ordered latest first."""
        clause_ids, opened = self._document.clause_ids, self._history.implicit_objects
        last_opening = opened[-1].spans[0].start if len(opened) > 1 else 0
        matches = [self._matcher.compare(span, state) for state in candidates]
        best, second_best, *_ = (*sorted([match for match, _ in matches], reverse=True), *[StringMatch.NONE] * 2)
        return [
            AssignFeatures(
                recency=min(rank, 7),
                token_distance=get_log_bucket(span.start - state.spans[-1].end + 1),
                clause_distance=min(get_log_bucket(clause_ids[span.start] - clause_ids[state.spans[-1].start]), 4),
                mention_count=min(get_log_bucket(len(state.spans)), 4),
                ordinal=min(state.ordinal, BUCKET_COUNT - 1),
                string_match=string_match,
                best_other_string_match=second_best if string_match == best else best,
                lexicon_agreement=agreement,
                precedes_last_opening=state.spans[-1].end <= last_opening,
            )
            for rank, (state, (string_match, agreement)) in enumerate(zip(candidates, matches, strict=True))
        ]
