"""The action history: the order in which objects were created and mentioned."""

from bisect import bisect_right
from collections import defaultdict
from itertools import islice

from oonp.text.spans import Span
from oonp.transitions.object_memory import ObjectState


class ActionHistory:
    def __init__(self) -> None:
        self.implicit_objects: list[ObjectState] = []
        self.mentions: list[tuple[Span, ObjectState]] = []
        self.last_verb: str | None = None
        self._opening_tokens: list[int] = []
        self._by_recency: dict[str, dict[ObjectState, None]] = defaultdict(dict)

    def record(self, state: ObjectState, span: Span) -> None:
        """Record that the New-Assign step at `span` created or mentioned an object."""
        self.last_verb = "assign" if state.spans else "new"
        state.spans.append(span)
        if state.cls.implicit:
            self.implicit_objects.append(state)
            if self._opening_tokens[-1:] != [span.start]:
                self._opening_tokens.append(span.start)
        else:
            self.mentions.append((span, state))
            recent = self._by_recency[state.cls.name]
            recent.pop(state, None)
            recent[state] = None

    def list_recent(self, class_name: str, count: int) -> list[ObjectState]:
        """Return the `count` most recently mentioned objects of a class."""
        return list(islice(reversed(self._by_recency[class_name]), count))

    def count_openings(self, token: int) -> int:
        """Return how many clauses up to `token` opened an implicit object. The first counts from the start."""
        return bisect_right(self._opening_tokens, token) or 1

    def list_mentions_since(self, token: int) -> list[tuple[Span, ObjectState]]:
        """Return the mentions that start at or after `token`."""
        return self.mentions[bisect_right(self.mentions, token - 1, key=lambda mention: mention[0].start) :]
