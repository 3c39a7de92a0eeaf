"""Chooses the examples of an epoch, and groups them into batches that need little padding."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from oonp.graph import Graph
from oonp.inference.batching import iter_batches
from oonp.training.editing import split_passages
from oonp.training.recipe import Recipe

# Items are sorted by length only within this many batches, so that batches differ between epochs.
_BATCHES_PER_BUCKET = 16
# A batch of long items closes at this multiple of the mean batch's total length, which bounds its memory.
_MAX_LENGTH_FACTOR = 3


class Example(NamedTuple):
    """Labelled graphs that are trained on as one document. They are JSON, which is cheap to send to a worker."""

    graphs: tuple[str, ...]
    length: int


class EpochSampler:
    """Draws from `labelled` and, by `recipe.teacher_ratio`, from the teacher's graphs `distilled`."""

    def __init__(self, recipe: Recipe, labelled: Sequence[Graph], distilled: Sequence[Graph]) -> None:
        self._recipe = recipe
        self._labelled = _serialize_graphs(labelled)
        self._distilled = _serialize_graphs(distilled)
        self._fillers = _serialize_graphs([graph for graph in (*labelled, *distilled) if not graph.objects])

    def sample_batches(self, generator: random.Random) -> list[list[Example]]:
        """Return one epoch. A small corpus is repeated until there are `recipe.min_batches` batches."""
        recipe, batches = self._recipe, list[list[Example]]()
        while len(batches) < recipe.min_batches:
            count = min(round(recipe.teacher_ratio * len(self._labelled)), len(self._distilled))
            examples = self._labelled + generator.sample(self._distilled, count)
            if recipe.passage_length:
                graphs = (Graph.model_validate_json(example.graphs[0]) for example in examples)
                passages = (split_passages(graph, recipe.passage_length, generator) for graph in graphs)
                examples = _serialize_graphs([passage for group in passages for passage in group])
            examples = [self._extend_example(example, examples, generator) for example in examples]
            batches += bucket_by_length(examples, recipe.batch_size, lambda example: example.length, generator)
        return batches

    def _extend_example(self, example: Example, others: Sequence[Example], generator: random.Random) -> Example:
        parts, augmentation = [example], self._recipe.augmentation
        if generator.random() < augmentation.join:
            parts += generator.choices(others, k=generator.randint(1, augmentation.max_joined))
        if self._fillers and generator.random() < augmentation.pad:
            parts.insert(generator.choice([0, len(parts)]), generator.choice(self._fillers))
        return Example(tuple(part.graphs[0] for part in parts), sum(part.length for part in parts))


def bucket_by_length[Item](
    items: Sequence[Item], batch_size: int, get_length: Callable[[Item], int], generator: random.Random
) -> list[list[Item]]:
    """Return shuffled batches of at most `batch_size` items of similar lengths."""
    shuffled, bucket_size = generator.sample(items, len(items)), batch_size * _BATCHES_PER_BUCKET
    max_length = _MAX_LENGTH_FACTOR * batch_size * fmean(map(get_length, items))
    batches: list[list[Item]] = []
    for start in range(0, len(items), bucket_size):
        bucket = sorted(shuffled[start : start + bucket_size], key=get_length)
        batches += iter_batches(bucket, get_length, batch_size, max_length)
    generator.shuffle(batches)
    return batches


def _serialize_graphs(graphs: Sequence[Graph]) -> list[Example]:
    return [Example((graph.to_json(),), len(graph.text)) for graph in graphs if graph.text.strip()]
