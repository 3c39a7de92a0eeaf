"""Ranges of tokens."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(slots=True, eq=False)
class Span:
    """A clause, or a proposed mention or value. `start` and `end` are a half-open range of tokens."""

    start: int
    end: int
    index: int
    """Its index among the document's spans: clauses first, then proposals."""
    scores: dict[str, float] = field(default_factory=dict)
    """The logit of each label for which the span is proposed."""
    suppressed_labels: set[str] = field(default_factory=set)
    """The labels for which an overlapping span has a higher logit."""


class LabeledSpan(NamedTuple):
    """A half-open range of tokens, with a class or a property's key."""

    start: int
    end: int
    label: str
