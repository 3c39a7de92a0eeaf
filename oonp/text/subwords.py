"""Splits tokenized texts into overlapping windows of an encoder's subwords."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from oonp.text.tokens import TokenizedText

# A tokenizer needs about 200 bytes a character, so a longer text is encoded in chunks.
_CHUNK_CHARACTERS = 50_000


class Windows(NamedTuple):
    ids: list[NDArray[np.int64]]
    """The subword ids of each window, with the encoder's special tokens."""
    token_rows: NDArray[np.int64]
    """(2, tokens): the row of each token's first and last subword in the concatenated windows."""


class WindowSplitter:
    """Splits texts into windows of at most `window_size` subwords of `tokenizer`."""

    def __init__(self, tokenizer: Tokenizer, window_size: int) -> None:
        self._tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        example = tokenizer.encode("a")
        start = example.special_tokens_mask.index(0)
        end = len(example) - example.special_tokens_mask[::-1].index(0)
        self._prefix, self._filler_id, self._suffix = example.ids[:start], example.ids[start], example.ids[end:]
        self._capacity = window_size - len(self._prefix) - len(self._suffix)

    def __call__(self, texts: Sequence[TokenizedText]) -> Windows:
        """Return the windows of all `texts`, in order."""
        # "[SEP]" in a report is text. Pickling resets this option, so it is set on each call.
        self._tokenizer.encode_special_tokens = True
        windows, token_rows, row_count = [], [], 0
        overlap = self._capacity // 6
        for tokens in texts:
            ids, offsets = self._encode(tokens.normalized_text)
            window_count = max(1, -(-(len(ids) - overlap) // (self._capacity - overlap)))
            size = -(-(len(ids) + (window_count - 1) * overlap) // window_count)
            rows = np.empty(len(ids), dtype=np.int64)
            for index in range(window_count):
                start = index * (size - overlap)
                subwords = ids[start : start + size]
                # A subword in two windows is read from the one in which it has more context.
                positions = np.arange(overlap // 2 if index else 0, len(subwords))
                rows[start + positions] = row_count + len(self._prefix) + positions
                windows.append(np.array([*self._prefix, *subwords, *self._suffix], dtype=np.int64))
                row_count += len(windows[-1])
            firsts = offsets[:, 1].searchsorted(tokens.normalized_starts, side="right")
            lasts = offsets[:, 0].searchsorted(tokens.normalized_ends) - 1
            token_rows.append(rows[np.stack([firsts, lasts]).clip(0, len(ids) - 1)])
        return Windows(windows, np.concatenate(token_rows, axis=1))

    def _encode(self, text: str) -> tuple[list[int], NDArray[np.int64]]:
        """Return the subword ids of `text`, and their character offsets as (subwords, 2)."""
        ids, offsets, start = [], [], 0
        while start < len(text):
            space = text.find(" ", start + _CHUNK_CHARACTERS, start + 2 * _CHUNK_CHARACTERS)
            end = space if space > 0 else start + 2 * _CHUNK_CHARACTERS
            encoding = self._tokenizer.encode(text[start:end], add_special_tokens=False)
            ids += encoding.ids
            offsets.append(start + np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2))
            start = end
        # A tokenizer can drop every character, and the encoder still needs an input.
        return (ids, np.concatenate(offsets)) if ids else ([self._filler_id], np.array([(0, 1)]))
