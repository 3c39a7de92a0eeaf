"""The tokens that an object attends to when its fields are predicted, and each token's relation to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.object_memory import ObjectState

# The signed distances from the nearest mention that separate 8 buckets, one of which is the mention itself.
_DISTANCE_BUCKET_EDGES = np.array([-3, -1, 0, 1, 2, 4, 9])
RELATION_COUNT = 8 * 2 * 2
"""Distance buckets, by whether the token is in a mention's sentence, by whether the object is in focus."""


class ContextWindow(NamedTuple):
    owner: ObjectState
    embedding_index: int
    """The owner's `embedding_index` when the window was built."""
    spans: Sequence[Span]
    tokens: NDArray[np.int64]
    relations: NDArray[np.int64]
    """For each of `tokens`, an index below `RELATION_COUNT`."""


def build_mention_context(
    document: TokenizedDocument,
    owner: ObjectState,
    spans: Sequence[Span],
    tokens: NDArray[np.int64],
    class_mention_starts: NDArray[np.int64],
) -> ContextWindow:
    """Relate `tokens` to the mentions `spans` of an anchored object.

    `class_mention_starts` holds the first token of every mention of the object's class, in order. The object is in
    focus at a token if no other of them was mentioned since, so that a pronoun there probably refers to it.
    """
    starts, lasts = np.array([(span.start, span.end - 1) for span in spans]).T[:, :, None]
    distances = np.maximum(tokens - lasts, 0) - np.maximum(starts - tokens, 0)  # (mentions, tokens)
    nearest_distances = distances[np.abs(distances).argmin(0), np.arange(len(tokens))]
    buckets = _DISTANCE_BUCKET_EDGES.searchsorted(nearest_distances, side="right")
    in_sentence = (document.sentence_ids[starts] == document.sentence_ids[tokens]).any(0)
    latest_starts = class_mention_starts[np.maximum(class_mention_starts.searchsorted(tokens, side="right") - 1, 0)]
    relations = buckets * 4 + in_sentence * 2 + (starts == latest_starts).any(0)
    return ContextWindow(owner, owner.embedding_index, spans, tokens, relations)


def build_scope_context(document: TokenizedDocument, owner: ObjectState, start: int, end: int) -> ContextWindow:
    """Relate the tokens from `start` to `end` to an implicit object, by their distance in clauses from its opening."""
    distances = np.array(document.clause_ids[start:end]) - owner.spans[0].index
    return ContextWindow(owner, owner.embedding_index, owner.spans, np.arange(start, end), distances.clip(-2, 5) + 2)


def find_surrounding_tokens(
    document: TokenizedDocument, spans: Sequence[Span], sentences_before: int, sentences_after: int
) -> NDArray[np.int64]:
    """Return the sorted tokens of each span's sentence and of the sentences around it. `spans` is in reading order."""
    boundaries, ranges, end = document.sentence_boundaries, [], 0
    for sentence in document.sentence_ids[[span.start for span in spans]].tolist():
        start = max(boundaries[max(sentence - sentences_before, 0)], end)
        end = boundaries[min(sentence + sentences_after + 1, len(boundaries) - 1)]
        ranges.append(np.arange(start, end))
    return np.concatenate(ranges)
