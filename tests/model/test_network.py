"""Training scores a whole trajectory at once, and parsing scores it step by step. Both must compute one function."""

import random
from itertools import chain

import numpy as np
import pytest
import torch

from oonp import Document
from oonp.inference.neural_policy import NeuralPolicy, propose_spans
from oonp.model.batch import Batch, TokenBatch, collate_trajectory, collate_windows, to_device
from oonp.model.field_modules import compute_field_losses, compute_field_probabilities
from oonp.model.inputs import CARDINALITIES, MASK_VALUE, InputBuilder
from oonp.transitions.proposals import SpanGrid
from oonp.transitions.trajectory import Step, Trajectory
from tests.random_graphs import generate_ontology
from tests.random_models import create_torch_reader, generate_model, generate_text


class RecordingPolicy(NeuralPolicy):
    """Records its own decisions as a trajectory, with the probabilities of each step's options."""

    def __init__(self, runtime, config, documents, tokens, proposals):
        super().__init__(runtime, config, documents, tokens, proposals)
        self.trajectory, self.step_probabilities = Trajectory(proposals), []

    def new_assign(self, requests):
        choices = super().new_assign(requests)
        self.trajectory.steps += [Step(request, [], choice) for request, choice in zip(requests, choices, strict=True)]
        return choices

    def select_update(self, requests):
        answers = super().select_update(requests)
        self.trajectory.field_requests += requests
        self.trajectory.field_targets += answers
        return answers

    def _choose_option(self, request, probabilities):
        self.step_probabilities.append(probabilities)
        return super()._choose_option(request, probabilities)


def assert_rows_equal(padded, rows):
    expected = np.zeros(padded.shape)
    for index, row in enumerate(rows):
        expected[index, : len(row)] = row
    np.testing.assert_allclose(padded.detach(), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_forward_gives_the_probabilities_of_stepwise_decoding(seed, tiny_encoder):
    generator = random.Random(seed)
    ontology = generate_ontology(generator, with_rules=True)
    model = generate_model(ontology, seed)
    reader = create_torch_reader(ontology, model, tiny_encoder)
    runtime, config, labels = reader.runtime, reader.decoder.config, model.config.labels
    runtime.chunk_size = 7  # so that spans cross chunk boundaries
    texts = [f"ada {generate_text(generator, word_count)}" for word_count in (20, 0, 30)]
    documents = [reader.preprocessor(Document(id="doc", text=text)) for text in texts]
    windows = reader.window_splitter([document.tokens for document in documents])

    tokens = runtime.start_encoding(windows)()
    proposals = propose_spans(runtime, config, documents, tokens)
    policy = RecordingPolicy(runtime, config, documents, tokens, proposals)
    reader.decoder.decode(documents, policy)

    grid = SpanGrid(labels.spans, model.config.max_span, documents, [[]] * len(documents))
    tags = np.concatenate([document.tags for document in documents])
    token_batch = TokenBatch(collate_windows(windows, 0, "cpu"), tags, grid.remaining_tokens, grid.required_indices)
    builder = InputBuilder(labels, documents, proposals)
    trajectory = collate_trajectory(policy.trajectory, builder, config.max_tokens_between)
    batch = to_device(Batch(token_batch, trajectory), torch.device("cpu"))
    output = model(batch)

    spans = [[(span.start, span.end, label) for span in spans for label in span.scores] for spans in proposals]
    span_logits = [logit for span in chain(*proposals) for logit in span.scores.values()]
    assert output.span_logits.flatten()[grid.get_indices(spans)].tolist() == pytest.approx(span_logits, abs=1e-4)
    assert_rows_equal(output.step_logits.softmax(1), policy.step_probabilities)
    if policy.trajectory.field_requests:
        probabilities = compute_field_probabilities(output.field_logits, batch.trajectory.fields.cardinalities)
        assert_rows_equal(probabilities, chain(*policy.trajectory.field_targets))

    stepped = sorted({step.request.document_index for step in policy.trajectory.steps})
    torch.testing.assert_close(output.final_states[stepped], policy._states[stepped], atol=1e-4, rtol=0)
    continued = model(batch, previous_states=output.final_states.roll(1, 0))
    assert (continued.final_states != output.final_states).any(1).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("cardinality", "targets", "likelihood"),
    [
        ("one", [True, False], 1 / 4),
        ("one", [False, False], 1),
        ("optional", [False, True], 3 / 5),
        ("optional", [True, True], 4 / 5),
        ("optional", [False, False], 1 / 5),
        ("many", [True, True], 1 / 2 * 3 / 4),
        ("many", [False, False], 1 / 2 * 1 / 4),
    ],
)
def test_a_field_loss_is_the_negative_log_likelihood_and_ignores_padding(cardinality, targets, likelihood):
    logits = torch.tensor([[0, 0, np.log(3), MASK_VALUE]])
    cardinalities = torch.tensor([CARDINALITIES.index(cardinality)])
    loss = compute_field_losses(logits, torch.tensor([[*targets, False]]), cardinalities)
    assert loss.neg().exp().item() == pytest.approx(likelihood)
