"""The decisions that a document's program requests, and the interface of the policies that make them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from oonp.ontology import Field
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.context import ContextWindow
from oonp.transitions.features import AssignFeatures, PairFeatures, StepFeatures
from oonp.transitions.object_memory import ObjectState


class Propose(NamedTuple):
    """Which spans may be mentions or values? This decides None for all other tokens at once."""

    document_index: int
    document: TokenizedDocument


class AssignCandidate(NamedTuple):
    """A stored object, with its embedding index and latest mention at the time of the request."""

    state: ObjectState
    embedding_index: int
    last_span: Span
    features: AssignFeatures


class NewAssign(NamedTuple):
    """Does this span or clause start an object, mention a stored one, or neither?"""

    document_index: int
    span: Span
    features: StepFeatures
    classes: Sequence[str]
    """The classes for which New is legal."""
    candidates: Sequence[AssignCandidate] = ()


type StepOption = str | ObjectState | None
"""New (a class name), Assign (an object) or None."""


class Choice(NamedTuple):
    option: StepOption
    probability: float = 1.0
    embedding_index: int = 0
    """Where the policy has stored the embedding of the created or mentioned object."""


class MentionPair(NamedTuple):
    """An object and a candidate value or link target, with the two spans at which they are closest."""

    owner: ObjectState
    candidate: Span | ObjectState
    owner_span: Span
    candidate_span: Span
    features: PairFeatures
    prior: float
    """The span scorer's logit for a candidate value, and 0 for a link target."""

    @property
    def token_range(self) -> tuple[int, int]:
        """The tokens that the two spans cover together."""
        return min(self.owner_span.start, self.candidate_span.start), max(self.owner_span.end, self.candidate_span.end)


class FieldQuery(NamedTuple):
    owner: ObjectState
    field: Field
    options: Sequence[Span | ObjectState | str | bool]
    first_pair_index: int = 0
    """Unless the options are categories, the index in `SelectUpdate.pairs` of the first option's pair."""


@dataclass(slots=True)
class SelectUpdate:
    """Which fields of these objects are updated, and with what?"""

    document_index: int
    clause: Span | None = None
    """For mutable links, the clause after which the answers hold."""
    queries: list[FieldQuery] = field(default_factory=list)
    pairs: list[MentionPair] = field(default_factory=list)
    contexts: list[ContextWindow] = field(default_factory=list)
    """One for each object in `queries` or `pairs`."""

    def get_pairs(self, query: FieldQuery) -> list[MentionPair]:
        """Return the pair of each option of `query`."""
        return self.pairs[query.first_pair_index : query.first_pair_index + len(query.options)]


type FieldProbabilities = list[list[float]]
"""For each query of a request, the probability of each option."""


class Policy(Protocol):
    """Answers one kind of request for many documents at a time, with one answer for each request."""

    def propose(self, requests: Sequence[Propose]) -> list[list[Span]]: ...

    def new_assign(self, requests: Sequence[NewAssign]) -> list[Choice]: ...

    def select_update(self, requests: Sequence[SelectUpdate]) -> list[FieldProbabilities]: ...
