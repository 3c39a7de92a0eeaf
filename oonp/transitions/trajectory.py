"""Records the requests of an oracle-guided parse with their targets, so that a model can score them all at once."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from oonp.ontology import Ontology
from oonp.text.spans import Span
from oonp.transitions.oracle import Oracle
from oonp.transitions.requests import Choice, FieldProbabilities, NewAssign, Propose, SelectUpdate, StepOption

# The recorded parse deviates from the oracle at random, so that the policy learns to recover from its own errors.
EARLY_OPENING_PROBABILITY = 0.1
LATE_OPENING_PROBABILITY = 0.15
FALSE_POSITIVE_SAMPLING_FACTOR = 2.0
"""A false mention starts an object with this multiple of the span scorer's probability; that object gets no links."""


class Step(NamedTuple):
    request: NewAssign
    correct_options: list[StepOption]
    choice: Choice
    """The option that was taken, which need not be correct."""


@dataclass
class Trajectory:
    """The decisions of one parse of a batch of documents, in order."""

    spans: Sequence[list[Span]]
    """The proposals of each document."""
    steps: list[Step] = field(default_factory=list)
    field_requests: list[SelectUpdate] = field(default_factory=list)
    field_targets: list[FieldProbabilities] = field(default_factory=list)
    advantages: dict[int, list[float]] = field(default_factory=dict)
    """By index in `field_requests`, the advantage of each query whose targets were sampled rather than gold."""


class TrajectoryRecorder:
    """A policy that proposes `spans`, follows `oracles` with deviations drawn from `generator`, and records it all."""

    def __init__(
        self, ontology: Ontology, oracles: Sequence[Oracle], spans: Sequence[list[Span]], generator: random.Random
    ) -> None:
        self.trajectory = Trajectory(spans)
        self._ontology = ontology
        self._oracles = oracles
        self._generator = generator
        self._embedding_count = len(ontology.classes)

    def propose(self, requests: Sequence[Propose]) -> list[list[Span]]:
        return [self.trajectory.spans[request.document_index] for request in requests]

    def new_assign(self, requests: Sequence[NewAssign]) -> list[Choice]:
        choices = []
        for request in requests:
            oracle = self._oracles[request.document_index]
            correct_options = oracle.list_correct_options(request)
            if request.features.at_clause_end:
                option = self._sample_opening(request, correct_options)
            else:
                option = correct_options[0] or self._sample_false_positive(request, oracle)
            oracle.observe(request, option)
            choices.append(Choice(option, embedding_index=self._embedding_count))
            self._embedding_count += option is not None
            self.trajectory.steps.append(Step(request, correct_options, choices[-1]))
        return choices

    def select_update(self, requests: Sequence[SelectUpdate]) -> list[FieldProbabilities]:
        answers = [self._oracles[request.document_index].answer_queries(request) for request in requests]
        self.trajectory.field_requests += requests
        self.trajectory.field_targets += answers
        return answers

    def _sample_opening(self, request: NewAssign, correct_options: list[StepOption]) -> StepOption:
        is_due = correct_options[0] is not None
        probability = LATE_OPENING_PROBABILITY if is_due else EARLY_OPENING_PROBABILITY
        if not request.features.in_last_clause and self._generator.random() < probability:
            return None if is_due else correct_options[-1]
        return correct_options[0]

    def _sample_false_positive(self, request: NewAssign, oracle: Oracle) -> str | None:
        """Only an object that must be linked can be withdrawn later, by giving it no link."""
        names = [name for name in request.classes if self._ontology.classes[name].must_be_linked]
        if not names or oracle.overlaps_mention(request.span):
            return None
        name = max(names, key=request.span.scores.__getitem__)
        probability = 0.5 + 0.5 * math.tanh(request.span.scores[name] / 2)
        return name if self._generator.random() < min(FALSE_POSITIVE_SAMPLING_FACTOR * probability, 0.9) else None
