"""A policy without a model: it decides from the ontology's words, patterns and cues."""

from collections.abc import Sequence

import numpy as np

from oonp.ontology import Field, Ontology
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.context import ContextWindow
from oonp.transitions.object_memory import ObjectState
from oonp.transitions.proposals import build_spans
from oonp.transitions.requests import (
    Choice,
    FieldProbabilities,
    FieldQuery,
    MentionPair,
    NewAssign,
    Propose,
    SelectUpdate,
    StepOption,
)


class RulePolicy:
    def __init__(self, ontology: Ontology, documents: Sequence[TokenizedDocument]) -> None:
        self._ontology = ontology
        self._documents = documents
        self._columns = {lexicon.name: column for column, lexicon in enumerate(ontology.lexicons)}
        self._opened_classes: set[tuple[int, str]] = set()

    def propose(self, requests: Sequence[Propose]) -> list[list[Span]]:
        # Scoring by length makes the longest of overlapping matches suppress the others.
        return [
            build_spans(
                document, {span: span.end - span.start for span in document.matched_spans + document.supplied_spans}
            )
            for _, document in requests
        ]

    def new_assign(self, requests: Sequence[NewAssign]) -> list[Choice]:
        return [
            Choice(self._choose_opening(request) if request.features.at_clause_end else _choose_mention(request))
            for request in requests
        ]

    def select_update(self, requests: Sequence[SelectUpdate]) -> list[FieldProbabilities]:
        return [self._answer_queries(request) for request in requests]

    def _choose_opening(self, request: NewAssign) -> str | None:
        """Open one object of each implicit class, at the first clause in which a lexicon of that class matches."""
        tags = self._documents[request.document_index].tags[request.span.start : request.span.end]
        keys = {name.partition("=")[0] for name, column in self._columns.items() if tags[:, column].any()}
        for name in request.classes:
            is_matched = any(field.key in keys for field in self._ontology.classes[name].fields.values())
            if is_matched and (request.document_index, name) not in self._opened_classes:
                self._opened_classes.add((request.document_index, name))
                return name
        return None

    def _answer_queries(self, request: SelectUpdate) -> FieldProbabilities:
        document = self._documents[request.document_index]
        contexts = {context.owner: context for context in request.contexts}
        answers = []
        for query in request.queries:
            if query.field.kind == "category":
                costs = self._compute_cue_distances(document, query, contexts[query.owner])
            else:
                costs = [self._rank_pair(document, query.field, pair) for pair in request.get_pairs(query)]
            selected = [index for index, cost in enumerate(costs) if cost is not None]
            if not query.field.many:
                selected = sorted(selected, key=lambda index: costs[index] or 0)[:1]
            answers.append([float(index in selected) for index in range(len(costs))])
        return answers

    def _compute_cue_distances(
        self, document: TokenizedDocument, query: FieldQuery, context: ContextWindow
    ) -> list[int | None]:
        """Return the distance from each value's nearest cue to a mention in its sentence, or to an implicit object."""
        distances: list[int | None] = []
        for value in query.options:
            column = self._columns.get(f"{query.field.key}={value}")
            cues = context.tokens[document.tags[context.tokens, column]].tolist() if column is not None else []
            cue_distances = [
                max(span.start - cue, cue - span.end + 1, 0)
                for span in context.spans
                for cue in cues
                if query.owner.cls.implicit or document.sentence_ids[cue] == document.sentence_ids[span.start]
            ]
            distances.append(min(cue_distances, default=None))
        return distances

    def _rank_pair(self, document: TokenizedDocument, field: Field, pair: MentionPair) -> int | None:
        """Return the rank of a value or nested object beside its nearest owner, or of a target beside a cue."""
        features, sentence_ids, is_implicit = pair.features, document.sentence_ids, pair.owner.cls.implicit
        is_near = is_implicit or sentence_ids[pair.owner_span.start] == sentence_ids[pair.candidate_span.start]
        if not isinstance(pair.candidate, ObjectState) or field.nested:
            return features.rank if is_near and not features.nearer_owners and not features.is_suppressed else None
        if is_near and (column := self._columns.get(field.key)) is not None:
            for span in pair.candidate.spans if is_implicit else [pair.candidate_span]:
                start, end = pair.owner_span.end, span.start
                if is_implicit:
                    start, end = np.searchsorted(sentence_ids, [sentence_ids[span.start], sentence_ids[span.start] + 1])
                if document.tags[start:end, column].any():
                    return features.rank
        return len(document.tokens) if features.is_linked else None


def _choose_mention(request: NewAssign) -> StepOption:
    """A match starts an object, unless an identity key forces it to join one."""
    if request.features.is_suppressed or request.features.overlaps_last_mention:
        return None
    return request.classes[0] if request.classes else request.candidates[0].state
