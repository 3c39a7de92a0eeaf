"""Beam search with an ensemble of networks, batched over inputs."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from oonp.reproduce.asn.derivation import Choice, Frame
from oonp.reproduce.asn.examples import Word
from oonp.reproduce.asn.grammar import Node
from oonp.reproduce.asn.network import Asn, EncoderOutput, index_words
from oonp.reproduce.asn.vocabulary import Vocabulary

_MAX_CHOICES = 400
# A hypothesis this many times less probable than a finished tree is pruned.
_PRUNING_RATIO = 20


class _Hypothesis(NamedTuple):
    input_index: int
    probability: float
    frame: Frame
    previous: Choice
    row: int
    """The row of its decoder state in the previous step."""


@torch.inference_mode()
def run_beam_search(
    networks: Sequence[Asn], vocabulary: Vocabulary, inputs: Sequence[Sequence[Word]], beam_size: int
) -> list[dict[Node, float]]:
    """Return, for each of `inputs`, the probability of each tree that was finished within `_MAX_CHOICES` steps."""
    word_indices = [index_words(vocabulary, words) for words in inputs]
    encoded = [network.encode(word_indices) for network in networks]
    memories: list[Tensor | None] = [None] * len(networks)
    finished: list[dict[Node, float]] = [{} for _ in inputs]
    hypotheses = [_Hypothesis(index, 1.0, vocabulary.tree_builder.start, None, index) for index in range(len(inputs))]
    for _ in range(_MAX_CHOICES):
        steps = [
            [vocabulary.encode_position(hypothesis.frame, hypothesis.previous, inputs[hypothesis.input_index])]
            for hypothesis in hypotheses
        ]
        fields = [hypothesis.frame.field for hypothesis in hypotheses]
        input_indices, rows = torch.tensor([(hypothesis.input_index, hypothesis.row) for hypothesis in hypotheses]).T
        distributions = []
        for index, (network, memory) in enumerate(zip(networks, memories, strict=True)):
            encoder_output = EncoderOutput(*(part[input_indices] for part in encoded[index]))
            states, _, copy_scores, memories[index] = network.decode(
                encoder_output, steps, None if memory is None else memory[:, rows]
            )
            distributions.append(
                network.iter_probabilities(fields, states[:, 0], copy_scores[:, 0], encoder_output.copy_columns)
            )
        options = defaultdict(list)
        for row, column, probability in _iter_top_columns(distributions, beam_size):
            options[hypotheses[row].input_index].append((hypotheses[row].probability * probability, row, column))
        previous_hypotheses, hypotheses = hypotheses, []
        for index, expansions in options.items():
            for probability, row, column in heapq.nlargest(beam_size, expansions):
                if probability * _PRUNING_RATIO <= max(finished[index].values(), default=0):
                    break
                choice = vocabulary.decode_choice(previous_hypotheses[row].frame.field.type, column, inputs[index])
                next_state = vocabulary.tree_builder.advance(previous_hypotheses[row].frame, choice)
                if isinstance(next_state, Node):
                    finished[index][next_state] = probability
                else:
                    hypotheses.append(_Hypothesis(index, probability, next_state, choice, row))
        if not hypotheses:
            break
    return finished


def _iter_top_columns(
    distributions: Sequence[Iterator[tuple[Tensor, Tensor]]], count: int
) -> Iterator[tuple[int, int, float]]:
    """Yield each row's `count` most probable columns, with their mean probabilities over the networks."""
    for type_distributions in zip(*distributions, strict=True):
        rows, mean = (
            type_distributions[0][0],
            torch.stack([probabilities for _, probabilities in type_distributions]).mean(0),
        )
        top_probabilities, columns = mean.topk(min(count, mean.shape[1]))
        yield from zip(
            rows.repeat_interleave(top_probabilities.shape[1]).tolist(),
            columns.flatten().tolist(),
            top_probabilities.flatten().tolist(),
            strict=True,
        )
