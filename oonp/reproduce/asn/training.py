"""Trains one network, and evaluates an ensemble."""

import copy
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from oonp.reproduce.asn.derivation import Choice
from oonp.reproduce.asn.examples import Example
from oonp.reproduce.asn.grammar import Node, get_leaves, get_symbol
from oonp.reproduce.asn.network import Asn, index_words
from oonp.reproduce.asn.search import run_beam_search
from oonp.reproduce.asn.vocabulary import Position, Vocabulary
from oonp.training.optimization import ScheduledOptimizer
from oonp.training.sampling import bucket_by_length

_LEARNING_RATE = 7e-3
_ATTENTION_WEIGHT = 0.2
# The dev set selects among the checkpoints at these fractions of training.
_CHECKPOINT_FRACTIONS = (0.8, 0.9, 1.0)


class _TrainingExample(NamedTuple):
    words: Tensor
    positions: list[Position]
    columns: Tensor
    aligned: Tensor
    """(steps, words): the words aligned with a leaf of the step's gold value."""


class Trainer:
    def __init__(self, vocabulary: Vocabulary, canonicalize: Callable[[Node], Node]) -> None:
        self._vocabulary = vocabulary
        self._canonicalize = canonicalize
        self._get_training_example = cache(self._prepare_example)  # an ensemble's networks share most of their examples

    def train_network(
        self, train: Sequence[Example], dev: Sequence[Example], epochs: int, batch_size: int, generator: random.Random
    ) -> tuple[float, Asn]:
        """Train on `train`, and return the best accuracy on `dev` with the checkpoint that reached it."""
        network, items = Asn(self._vocabulary), list(map(self._get_training_example, train))
        epoch_batches = [
            bucket_by_length(items, batch_size, lambda item: len(item.positions), generator) for _ in range(epochs)
        ]
        adam = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
        optimizer = ScheduledOptimizer(adam, sum(map(len, epoch_batches)), max_gradient_norm=5.0)
        checkpoints = []
        for epoch, batches in enumerate(epoch_batches, 1):
            network.train()
            for batch in batches:
                optimizer.minimize(_compute_loss(network, batch))
            if epoch in [round(fraction * epochs) for fraction in _CHECKPOINT_FRACTIONS]:
                trees = self.parse([network.eval()], dev, beam_size=1)
                checkpoints.append((self.compute_accuracy(trees, dev), copy.deepcopy(network)))
        return max(reversed(checkpoints), key=lambda checkpoint: checkpoint[0])

    def parse(self, networks: Sequence[Asn], examples: Sequence[Example], beam_size: int) -> list[Node | None]:
        """Return the most probable tree for each of `examples`, summing the probabilities of equivalent trees."""
        trees = []
        for tree_probabilities in run_beam_search(
            networks, self._vocabulary, [example.words for example in examples], beam_size
        ):
            totals: dict[Node, float] = defaultdict(float)
            for tree, probability in tree_probabilities.items():
                totals[self._canonicalize(tree)] += probability
            trees.append(max(totals, key=totals.__getitem__, default=None))
        return trees

    def compute_accuracy(self, trees: Sequence[Node | None], examples: Sequence[Example]) -> float:
        """Return the fraction of `trees` that equal the canonical gold trees of `examples`."""
        return sum(tree == self._canonicalize(gold) for tree, (_, gold) in zip(trees, examples, strict=True)) / len(
            trees
        )

    def _prepare_example(self, example: Example) -> _TrainingExample:
        vocabulary, (words, tree) = self._vocabulary, example
        aligned_words = {
            leaf: [index for index, word in enumerate(words) if word.is_aligned_with(leaf)] for leaf in tree.leaves
        }
        positions, columns, aligned = [], [], []
        choice: Choice = None
        for frame, value in vocabulary.tree_builder.iter_choices(tree):
            positions.append(vocabulary.encode_position(frame, choice, words))
            choice = None if value is None else get_symbol(frame.field, value)
            columns.append(vocabulary.get_column(choice, words))
            word_indices = {
                index
                for leaf in (() if value is None else get_leaves(frame.field, value))
                for index in aligned_words[leaf]
            }
            aligned.append([index in word_indices for index in range(len(words))])
        return _TrainingExample(index_words(vocabulary, words), positions, torch.tensor(columns), torch.tensor(aligned))


def _compute_loss(network: Asn, batch: Sequence[_TrainingExample]) -> Tensor:
    inputs = network.encode([item.words for item in batch])
    states, attention, copy_scores, _ = network.decode(inputs, [item.positions for item in batch])
    step_mask = torch.arange(states.shape[1]) < torch.tensor([[len(item.positions)] for item in batch])
    fields = [position.field for item in batch for position in item.positions]
    columns = torch.cat([item.columns for item in batch]).unsqueeze(1)
    by_type = network.iter_probabilities(
        fields, states[step_mask], copy_scores[step_mask], inputs.copy_columns[step_mask.nonzero()[:, 0]]
    )
    gold_probabilities = torch.cat([probabilities.gather(1, columns[rows]) for rows, probabilities in by_type])
    aligned = torch.zeros_like(attention)
    for row, item in enumerate(batch):
        aligned[row, : len(item.positions), : len(item.words)] = item.aligned
    attended = (attention * aligned).sum(2)[aligned.any(2)]
    return -((gold_probabilities + 1e-9).log().sum() + _ATTENTION_WEIGHT * (attended + 1e-9).log().sum()) / len(batch)
