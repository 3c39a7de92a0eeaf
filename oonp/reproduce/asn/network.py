"""The encoder, and a decoder around the reader's field modules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from oonp.model.field_modules import FIELD_MODULES
from oonp.model.inputs import MASK_VALUE
from oonp.model.layers import EMBEDDING_SCALE, LabelClassifier
from oonp.reproduce.asn.examples import Word
from oonp.reproduce.asn.grammar import Field
from oonp.reproduce.asn.vocabulary import UNKNOWN, Position, Vocabulary

_WIDTH, _EMBEDDING_WIDTH = 128, 48
_DROPOUT, _WORD_DROPOUT = 0.25, 0.05


class EncoderOutput(NamedTuple):
    """Each is (inputs, words, ...)."""

    vectors: Tensor
    padding: Tensor
    copy_columns: Tensor


class DecoderOutput(NamedTuple):
    """The first three are (inputs, steps, ...)."""

    states: Tensor
    attention: Tensor
    copy_scores: Tensor
    memory: Tensor
    """The horizontal LSTMs after the last step, (4, inputs, width)."""


def index_words(vocabulary: Vocabulary, words: Sequence[Word]) -> Tensor:
    """(words, 2 + types): each word's index, its part's index and its copy columns"""
    rows = zip(words, vocabulary.get_copy_columns(words), strict=True)
    return torch.tensor([[vocabulary.words[word.text], vocabulary.parts[word.part], *row] for word, row in rows])


class Asn(nn.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.dropout = nn.Dropout(_DROPOUT)
        self.words = nn.Embedding(1 + len(vocabulary.words), _WIDTH)
        self.parts = nn.Embedding(1 + len(vocabulary.parts), _WIDTH)
        self.encoder = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.fields = nn.Embedding(1 + len(vocabulary.fields), _EMBEDDING_WIDTH)
        self.symbols = nn.Embedding(1 + len(vocabulary.symbols), _EMBEDDING_WIDTH)
        for table in (self.words, self.parts, self.fields, self.symbols):
            nn.init.normal_(table.weight, std=0.3)
        self.vertical = nn.LSTM(2 * _EMBEDDING_WIDTH, _EMBEDDING_WIDTH, batch_first=True)
        # The second LSTM reads the first one's attention output, which lets it track coverage.
        self.horizontal = nn.ModuleList(
            nn.LSTM(size, _WIDTH, batch_first=True) for size in (3 * _EMBEDDING_WIDTH, 2 * _WIDTH)
        )
        self.queries = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH, bias=False) for _ in range(3))
        # For each of the three attentions, a bias toward the words that have not been copied yet.
        self.pending_biases = nn.Linear(_WIDTH, len(self.queries))
        self.state = nn.Linear(4 * _WIDTH, _WIDTH)
        # For each cardinality, the logits of ending the field and of adding a value to it.
        self.continuation_scorers = nn.ModuleDict({cardinality: nn.Linear(_WIDTH, 2) for cardinality in FIELD_MODULES})
        self.option_scorers = nn.ModuleList(LabelClassifier(options, _WIDTH) for options in vocabulary.options.values())
        self._vocabulary = vocabulary

    def encode(self, inputs: Sequence[Tensor]) -> EncoderOutput:
        """Return the word vectors of `inputs`, each of which is a result of `index_words`."""
        rows = pad_sequence(list(inputs), batch_first=True)
        words, parts = rows[:, :, 0], rows[:, :, 1]
        if self.training:
            words = words.masked_fill(torch.rand(words.shape) < _WORD_DROPOUT, UNKNOWN)
        embedded = self.dropout(self.words(words) + self.parts(parts))
        lengths = torch.tensor(list(map(len, inputs)))
        packed, _ = self.encoder(pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False))
        vectors = embedded + self.dropout(pad_packed_sequence(packed, batch_first=True)[0])
        return EncoderOutput(
            vectors, MASK_VALUE * (torch.arange(rows.shape[1]) >= lengths.unsqueeze(1)), rows[:, :, 2:]
        )

    def decode(
        self, inputs: EncoderOutput, steps: Sequence[Sequence[Position]], memory: Tensor | None = None
    ) -> DecoderOutput:
        """Run the decoder over each input's `steps`, from a zero state or from `memory`."""
        if memory is None:
            memory = torch.zeros(4, len(steps), _WIDTH)
        paths: dict[tuple[tuple[int, int], ...], int] = {}
        step_indices = [
            [(paths.setdefault(position.path, len(paths)), position.path[-1][0], position.previous) for position in row]
            for row in steps
        ]
        path, field, previous = _pad_rows(step_indices).unbind(2)
        step_inputs = torch.cat(
            [self._encode_paths(list(paths))[path], self.fields(field), self.symbols(previous)], dim=2
        )
        first, first_memory = self.horizontal[0](self.dropout(step_inputs), (memory[0:1], memory[1:2]))
        pending = _build_pending_mask(steps, inputs.vectors.shape[1])

        def score_words(query: int, states: Tensor) -> Tensor:
            scores = self.queries[query](states) @ inputs.vectors.transpose(1, 2) + inputs.padding.unsqueeze(1)
            return scores + EMBEDDING_SCALE * self.pending_biases(states)[:, :, query : query + 1] * pending

        attention = score_words(0, first).softmax(2)
        glimpse = attention @ inputs.vectors
        second, second_memory = self.horizontal[1](
            self.dropout(torch.cat([first, glimpse], dim=2)), (memory[2:3], memory[3:4])
        )
        second = first + second
        context, pending_context = score_words(1, second).softmax(2) @ inputs.vectors, pending @ inputs.vectors
        states = self.dropout(
            self.state(self.dropout(torch.cat([second, glimpse, context, pending_context], dim=2))).tanh()
        )
        return DecoderOutput(states, attention, score_words(2, states), torch.cat([*first_memory, *second_memory]))

    def iter_probabilities(
        self, fields: Sequence[Field], states: Tensor, copy_scores: Tensor, copy_columns: Tensor
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield, for each type, the rows whose field has that type, and their probabilities over its columns.

        states: (rows, width); copy_scores: (rows, words); copy_columns: (rows, words, types)
        """
        continue_probabilities = states.new_zeros(len(states), 1)
        for cardinality, rows in _group_rows(field.cardinality for field in fields):
            logits = self.continuation_scorers[cardinality](states[rows])
            continue_probabilities[rows] = FIELD_MODULES[cardinality](logits)
        type_names = list(self._vocabulary.options)
        for type_name, rows in _group_rows(field.type for field in fields):
            type_index = type_names.index(type_name)
            columns = copy_columns[rows, :, type_index]
            option_logits = self.option_scorers[type_index](states[rows])
            copy_logits = copy_scores[rows].masked_fill(columns == 0, MASK_VALUE)
            # A field module's column 0 is "no value", which `continue_probabilities` already accounts for.
            logits = functional.pad(torch.cat([option_logits, copy_logits], dim=1), (1, 0), value=MASK_VALUE)
            probabilities = continue_probabilities[rows] * FIELD_MODULES["one"](logits)
            generated, copied = probabilities.tensor_split([option_logits.shape[1]], 1)
            # A value's probability is that of generating it plus that of copying it from any word.
            merged = torch.cat([1 - continue_probabilities[rows], generated, torch.zeros_like(copied)], dim=1)
            yield rows, merged.scatter_add(1, columns, copied * (columns > 0))

    def _encode_paths(self, paths: Sequence[Sequence[tuple[int, int]]]) -> Tensor:
        """Return the vertical LSTM's state at the end of each of `paths`."""
        fields, leaves = _pad_rows(paths).unbind(2)
        states, _ = self.vertical(torch.cat([self.fields(fields), self.symbols(leaves)], dim=2))
        return states[torch.arange(len(paths)), [len(path) - 1 for path in paths]]


def _build_pending_mask(steps: Sequence[Sequence[Position]], word_count: int) -> Tensor:
    mask = np.zeros((len(steps), max(map(len, steps)), word_count), "float32")
    for row, positions in enumerate(steps):
        for step, position in enumerate(positions):
            mask[row, step, position.pending] = 1
    return torch.from_numpy(mask)


def _pad_rows(rows: Sequence[Sequence[tuple[int, ...]]]) -> Tensor:
    max_length = max(map(len, rows))
    return torch.from_numpy(np.array([[*row, *[row[-1]] * (max_length - len(row))] for row in rows]))


def _group_rows(keys: Iterable[str]) -> Iterator[tuple[str, Tensor]]:
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return ((key, torch.tensor(rows)) for key, rows in groups.items())
