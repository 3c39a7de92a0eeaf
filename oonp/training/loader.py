"""Converts examples to batches, in two stages around the model's span scorer.

A trajectory includes the current model's false span proposals, which the policy must learn to reject. So examples are
first tokenized, then scored by the model, and only then parsed by the oracle and collated.
"""

import pickle
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from oonp.graph import Graph
from oonp.inference.decoder import BatchDecoder
from oonp.inference.neural_policy import NeuralPolicy
from oonp.inference.reader import NeuralReader
from oonp.inference.torch_runtime import TorchRuntime
from oonp.model.batch import Batch, TokenBatch, TrajectoryBatch, collate_trajectory, collate_windows, to_device
from oonp.model.inputs import Array, InputBuilder
from oonp.model.network import Encoding, OonpModel
from oonp.runtime import disable_gc
from oonp.text.spans import Span
from oonp.training.augmentation import Augmenter
from oonp.training.editing import prepend_graph
from oonp.training.recipe import Recipe
from oonp.training.rollouts import RolloutRecorder
from oonp.training.sampling import Example
from oonp.transitions.oracle import Oracle
from oonp.transitions.proposals import SpanGrid
from oonp.transitions.trajectory import TrajectoryRecorder


class _Labels(NamedTuple):
    """What the second stage needs from the first."""

    oracles: list[Oracle]
    grid: SpanGrid
    generator: random.Random


class BatchBuilder:
    """The stages that need no weights, and so can run in worker processes."""

    def __init__(
        self, recipe: Recipe, reader: NeuralReader, augmenter: Augmenter, mask_id: int, device_type: str
    ) -> None:
        self._recipe = recipe
        self._config = reader.runtime.config
        self._ontology = reader.ontology
        self._preprocessor = reader.preprocessor
        self._window_splitter = reader.window_splitter
        self._decoding = reader.decoder.config
        self._augmenter = augmenter
        self._mask_id = mask_id
        self._device_type = device_type

    @disable_gc()
    def tokenize(self, task: tuple[Sequence[Example], int]) -> tuple[TokenBatch, np.ndarray, _Labels]:
        """Augment and tokenize examples with a seed. Also return the flat indices of the required spans."""
        examples, seed = task
        generator, copy_count = random.Random(seed), self._recipe.rollouts or 1
        graphs = [self._build_graph(example, generator) for example in examples]
        documents = [*map(self._preprocessor, graphs)]
        windows = self._window_splitter([document.tokens for document in documents])
        noise = np.random.default_rng(seed)
        for ids in windows.ids:
            ids[noise.random(len(ids)) < self._recipe.masking] = self._mask_id
        # The rollouts of a document share its encoder windows.
        windows = windows._replace(token_rows=np.tile(windows.token_rows, copy_count))
        graphs, documents = graphs * copy_count, documents * copy_count
        oracles = [Oracle(graph, document, self._ontology) for graph, document in zip(graphs, documents, strict=True)]
        max_span = self._config.max_span
        required_spans = [oracle.gold_spans + oracle.document.matched_spans for oracle in oracles]
        grid = SpanGrid(self._config.labels.spans, max_span, documents, required_spans)
        gold_spans = [[span for span in oracle.gold_spans if span.end - span.start <= max_span] for oracle in oracles]
        tokens = TokenBatch(
            subwords=collate_windows(windows, self._config.encoder.get("pad_token_id") or 0, self._device_type),
            tags=np.concatenate([document.tags for document in documents]),
            remaining_tokens=grid.remaining_tokens,
            gold_span_indices=grid.get_indices(gold_spans),
        )
        return tokens, grid.required_indices, _Labels(oracles, grid, generator)

    @disable_gc()
    def build_trajectory(
        self,
        labels: _Labels,
        scored_spans: tuple[np.ndarray, np.ndarray],
        create_policy: Callable[[list[list[Span]]], NeuralPolicy] | None = None,
    ) -> TrajectoryBatch | None:
        """Parse with the oracles and, if there is `create_policy`, sample rollouts. Return None if there is no step."""
        oracles, grid, generator = labels
        documents = [oracle.document for oracle in oracles]
        spans = grid.propose_spans(*scored_spans, self._decoding.proposal_logit)
        arguments = (self._ontology, oracles, spans, generator)
        recorder = (
            RolloutRecorder(*arguments, create_policy(spans)) if create_policy else TrajectoryRecorder(*arguments)
        )
        memories = BatchDecoder(self._ontology, self._decoding).decode(documents, recorder)
        if isinstance(recorder, RolloutRecorder):
            recorder.assign_advantages(memories)
        if not recorder.trajectory.steps:
            return None
        builder = InputBuilder(self._config.labels, documents, spans)
        return collate_trajectory(recorder.trajectory, builder, self._decoding.max_tokens_between)

    def tokenize_in_worker(self, task: tuple[Sequence[Example], int]) -> tuple[TokenBatch, np.ndarray, bytes]:
        """The labels stay pickled while they pass through the main process, which does not read them."""
        tokens, required_indices, labels = self.tokenize(task)
        return tokens, required_indices, pickle.dumps(labels)

    def build_batch_in_worker(self, task: tuple[TokenBatch, bytes, tuple[np.ndarray, np.ndarray]]) -> tuple[Any, Any]:
        tokens, labels, scored_spans = task
        return tokens, self.build_trajectory(pickle.loads(labels), scored_spans)

    def _build_graph(self, example: Example, generator: random.Random) -> Graph:
        graph, *others = map(Graph.model_validate_json, example.graphs)
        for following in others:
            prepend_graph(graph, following)
            graph = following
        self._augmenter.augment(graph, generator)
        return graph


class BatchLoader:
    """Yields each `Batch` on the model's device, with its `Encoding` if the training step can reuse that.

    Without workers, one encoder pass serves the proposals and the step. With them, the proposals come from an extra
    pass without gradients that runs a few batches ahead, so that the step never waits for the host.
    """

    def __init__(self, builder: BatchBuilder, model: OonpModel, recipe: Recipe, worker_count: int) -> None:
        self._builder = builder
        self._model = model
        self._recipe = recipe
        self._device = model.token_norm.weight.device
        self._is_parallel = worker_count > 0 and not recipe.rollouts  # rollouts sample from the model
        if self._is_parallel:
            self._tokenize = _WorkerMap(builder.tokenize_in_worker, max(worker_count // 3, 1))
            self._build = _WorkerMap(builder.build_batch_in_worker, max(worker_count - worker_count // 3, 1))

    def load(
        self, batches: Sequence[Sequence[Example]], generator: random.Random
    ) -> Iterator[tuple[Batch, Encoding | None]]:
        """Yield the batches of one epoch, with seeds drawn from `generator`."""
        tasks = [(examples, generator.getrandbits(63)) for examples in batches]
        if self._is_parallel:
            for tokens, trajectory in self._build(self._score_ahead(self._tokenize(tasks))):
                yield to_device(Batch(tokens, trajectory), self._device), None
            return
        for tokens, required_indices, labels in map(self._builder.tokenize, tasks):
            tokens = to_device(tokens, self._device)
            encoding = self._model.encode(tokens)
            create_policy = self._get_policy_factory(labels, encoding) if self._recipe.rollouts else None
            trajectory = self._builder.build_trajectory(
                labels, self._select_spans(encoding, required_indices), create_policy
            )
            yield Batch(tokens, to_device(trajectory, self._device)), encoding

    def _score_ahead(self, tokenized: Iterable[tuple[TokenBatch, np.ndarray, bytes]]) -> Iterator[Any]:
        for tokens, required_indices, labels in tokenized:
            with torch.no_grad():
                encoding = self._model.encode(to_device(tokens, self._device))
            yield tokens, labels, self._select_spans(encoding, required_indices)

    def _select_spans(self, encoding: Encoding, required_indices: Array) -> tuple[np.ndarray, np.ndarray]:
        """Return the flat indices and the logits of the likely and the required spans, on the host."""
        logits = encoding.span_logits.detach().flatten()
        is_proposed = logits > self._recipe.decoding.proposal_logit
        indices = is_proposed.index_fill_(0, to_device(required_indices, self._device), True).nonzero().squeeze(1)
        return indices.cpu().numpy(), logits[indices].cpu().numpy()

    def _get_policy_factory(self, labels: _Labels, encoding: Encoding) -> Callable[[list[list[Span]]], NeuralPolicy]:
        documents, runtime = [oracle.document for oracle in labels.oracles], TorchRuntime(self._model)
        return lambda spans: NeuralPolicy(runtime, self._recipe.decoding, documents, encoding.tokens.detach(), spans)


class _IdentityDataset(Dataset[Any]):
    def __getitem__(self, index: Any) -> Any:
        return index


class _WorkerMap:
    """An ordered, lazy `map` of `function` on a `DataLoader`'s persistent workers. It is that loader's sampler."""

    def __init__(self, function: Callable[[Any], Any], worker_count: int) -> None:
        self._tasks: Iterable[Any] = ()
        self._loader = DataLoader(
            _IdentityDataset(),
            batch_size=None,
            sampler=self,
            collate_fn=function,
            num_workers=worker_count,
            persistent_workers=True,
            generator=torch.Generator(),  # leaves the global generator, which dropout uses, unchanged
        )

    def __iter__(self) -> Iterator[Any]:
        return iter(self._tasks)

    def __call__(self, tasks: Iterable[Any]) -> Iterator[Any]:
        self._tasks = tasks
        return iter(self._loader)
