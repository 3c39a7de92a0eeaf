"""The neural policy: answers a batch's requests with a model, and holds the batch's continuous memories."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from oonp.inference.batching import iter_batches
from oonp.inference.runtime import Runtime
from oonp.model.inputs import Array, InputBuilder
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.config import DecodingConfig
from oonp.transitions.object_memory import ObjectState
from oonp.transitions.proposals import SpanGrid
from oonp.transitions.requests import Choice, FieldProbabilities, NewAssign, Propose, SelectUpdate


def propose_spans(
    runtime: Runtime, config: DecodingConfig, documents: Sequence[TokenizedDocument], tokens: Array
) -> list[list[Span]]:
    """Return each document's proposed spans. The pooled encoder output `tokens` becomes the token vectors, in place."""
    max_span, chunk_size = runtime.config.max_span, runtime.chunk_size
    grid = SpanGrid(
        runtime.config.labels.spans, max_span, documents, [document.matched_spans for document in documents]
    )
    tags, required = np.concatenate([document.tags for document in documents]), np.sort(grid.required_indices)
    indices, logits = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for start in range(0, len(tokens), chunk_size):
        rows = slice(start, start + chunk_size + max_span - 1)
        vectors, chunk_logits = runtime.run("score_spans", tokens[rows], tags[rows], grid.remaining_tokens[rows])
        tokens[start : start + chunk_size] = vectors[:chunk_size]
        flat_logits, offset = runtime.to_numpy(chunk_logits[:chunk_size]).ravel(), start * grid.token_stride
        is_proposed = flat_logits > config.proposal_logit
        is_proposed[required[slice(*required.searchsorted([offset, offset + len(flat_logits)]))] - offset] = True
        indices.append(offset + is_proposed.nonzero()[0])
        logits.append(flat_logits[indices[-1] - offset])
    return grid.propose_spans(np.concatenate(indices), np.concatenate(logits), config.proposal_logit)


class NeuralPolicy:
    """Decides for `documents`, given their token vectors and their proposed spans."""

    def __init__(
        self,
        runtime: Runtime,
        config: DecodingConfig,
        documents: Sequence[TokenizedDocument],
        tokens: Array,
        proposals: Sequence[list[Span]],
    ) -> None:
        self._runtime = runtime
        self._config = config
        self._tokens = tokens
        self._proposals = proposals
        self._builder = builder = InputBuilder(runtime.config.labels, documents, proposals)
        self._spans = runtime.create_zeros(builder.span_count, runtime.config.width)
        for start in range(0, builder.span_count, runtime.chunk_size):
            rows = slice(start, start + runtime.chunk_size)
            self._spans[rows] = runtime.run("embed_spans", tokens, builder.build_span_inputs(rows))
        self._initial_state, class_embeddings = runtime.run("get_initial_memories")
        self._states = runtime.create_zeros(len(documents), len(self._initial_state)) + self._initial_state
        self._step_counts = np.zeros(len(documents), np.int64)
        # The class embeddings come first. Each New or Assign appends a row, and the rest is never touched.
        self._embedding_count = len(class_embeddings)
        opening_limit = config.max_openings_per_clause * sum(len(document.clauses) for document in documents)
        self._objects = runtime.create_zeros(
            len(class_embeddings) + builder.span_count + opening_limit, runtime.config.width
        )
        self._objects[: len(class_embeddings)] = class_embeddings

    def propose(self, requests: Sequence[Propose]) -> list[list[Span]]:
        return [self._proposals[request.document_index] for request in requests]

    def new_assign(self, requests: Sequence[NewAssign], forced: Sequence[Choice] | None = None) -> list[Choice]:
        """Advance each document's controller, and take the most probable options or else the `forced` ones."""
        inputs = self._builder.build_step_inputs(requests)
        documents = np.array([request.document_index for request in requests])
        probabilities, self._states[documents], temporary = self._runtime.run(
            "step", self._tokens, self._spans, self._objects, self._states[documents], inputs
        )
        self._step_counts[documents] += 1
        if interval := self._config.controller_reset_interval:
            self._states[documents[self._step_counts[documents] % interval == 0]] = self._initial_state
        rows = self._runtime.to_numpy(probabilities).tolist()
        choices = [*(forced or map(self._choose_option, requests, rows, strict=True))]
        return self._update_objects(choices, temporary, inputs.spans)

    def select_update(self, requests: Sequence[SelectUpdate]) -> list[FieldProbabilities]:
        def count_entries(request: SelectUpdate) -> int:
            return sum(len(context.tokens) for context in request.contexts) + 8 * len(request.pairs)

        answers = []
        for chunk in iter_batches(requests, count_entries, len(requests), 8 * self._runtime.chunk_size):
            inputs = self._builder.build_field_inputs(chunk, self._config.max_tokens_between)
            probabilities = self._runtime.run("score_fields", self._tokens, self._spans, self._objects, inputs)
            values = iter(self._runtime.to_numpy(probabilities)[inputs.masks[:, 1:] == 0].tolist())
            answers += [[[*islice(values, len(query.options))] for query in request.queries] for request in chunk]
        return answers

    def _choose_option(self, request: NewAssign, probabilities: list[float]) -> Choice:
        none, *others = probabilities
        # Uncertainty about which object a span mentions does not count against its being a mention. An implicit
        # object can be opened at any later clause, so a threshold below 0.5 would open it repeatedly.
        if 1 - none <= (0.5 if request.features.at_clause_end else self._config.threshold):
            return Choice(None, none)
        option = self._builder.list_options(request)[1 + others.index(max(others))]
        return Choice(option, round(max(others) if isinstance(option, ObjectState) else 1 - none, 4))

    def _update_objects(self, choices: list[Choice], temporary: Array, span_rows: np.ndarray) -> list[Choice]:
        """Store a new embedding for each created or mentioned object, and return `choices` with their indices."""
        updates: list[tuple[int, int, int]] = []
        for row, (option, probability, _) in enumerate(choices):
            if option is not None:
                choices[row] = Choice(option, probability, self._embedding_count + len(updates))
                if isinstance(option, ObjectState):
                    updates.append((row, option.embedding_index, len(option.spans)))
                else:
                    updates.append((row, self._builder.class_rows[option], 0))
        if updates:
            rows, sources, mention_counts = np.array(updates).T.copy()
            arguments = self._objects[sources], temporary[rows], self._spans[span_rows[rows]], mention_counts
            start, self._embedding_count = self._embedding_count, self._embedding_count + len(updates)
            self._objects[start : self._embedding_count] = self._runtime.run("update_objects", *arguments)
        return choices
