"""The inputs of `OonpModel.forward`: padded subword windows, and a collated trajectory."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from oonp.model.inputs import Array, FieldInputs, InputBuilder, SpanInputs, StepInputs
from oonp.text.subwords import Windows
from oonp.transitions.object_memory import ObjectState
from oonp.transitions.trajectory import Step, Trajectory

# Each new tensor shape makes oneDNN and cuDNN select kernels, so lengths are rounded up to a multiple of this.
LENGTH_MULTIPLE = 8


class SubwordBatch(NamedTuple):
    groups: list[tuple[Array, Array]]
    """Ids and masks, each (windows, subwords), of windows with similar lengths."""
    token_rows: Array  # (2, tokens): each token's first and last subword in the flattened groups


class TokenBatch(NamedTuple):
    subwords: SubwordBatch
    tags: Array  # (tokens, lexicons)
    remaining_tokens: Array  # (tokens,)
    gold_span_indices: Array  # (gold spans,): flat indices into the span logits


class ObjectUpdates(NamedTuple):
    """The steps that create or mention an object, in levels: all first mentions, all second mentions, and so on."""

    steps: Array  # (updates,)
    sources: Array  # (updates,): the object's row in the previous level, or its class's row
    level_sizes: list[int]
    embedding_rows: Array  # (classes + updates,): by embedding index, the row in the class embeddings and the levels


class TrajectoryBatch(NamedTuple):
    spans: SpanInputs
    steps: StepInputs
    step_grid: Array  # (most steps, documents): indices into `steps`, padded with 0
    step_positions: Array  # (steps,): flat indices into `step_grid`
    last_positions: Array  # (documents,): the same for each document's last step
    step_targets: Array  # like `steps.priors`, boolean
    updates: ObjectUpdates
    fields: FieldInputs | None
    field_targets: Array  # (queries, most options), boolean
    is_sampled: Array  # (queries,): whether the targets were sampled rather than gold
    advantages: Array  # (queries,)


class Batch(NamedTuple):
    tokens: TokenBatch
    trajectory: TrajectoryBatch | None
    """None if no document has a New-Assign step."""


def to_device[T](value: T, device: torch.device) -> T:
    """Return `value` with each NumPy array in its nested tuples and lists copied to `device`, asynchronously."""
    result: Any = value
    if isinstance(value, np.ndarray):
        tensor = torch.from_numpy(value)
        result = tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor
    elif isinstance(value, tuple | list):
        result = getattr(value, "_make", type(value))([to_device(item, device) for item in value])
    return result


def collate_windows(windows: Windows, padding_id: int, device_type: str) -> SubwordBatch:
    """Group `windows` by length, and pad each group with `padding_id`."""
    # On a CPU a call is fastest while its activations fit in the cache; on a GPU, fewer calls are faster.
    max_subwords, min_length_ratio = (1024, 0.7) if device_type == "cpu" else (65536, 0.3)
    lengths = np.array([len(ids) for ids in windows.ids])
    index_groups: list[list[int]] = []
    for index in np.argsort(-lengths, kind="stable").tolist():
        longest = lengths[index_groups[-1][0]] if index_groups else 0
        if (
            not longest
            or longest * len(index_groups[-1]) >= max_subwords
            or lengths[index] < min_length_ratio * longest
        ):
            index_groups.append([])
        index_groups[-1].append(index)
    groups, padded_offsets, row_count = [], np.empty_like(lengths), 0
    for indices in index_groups:
        length = -(-lengths[indices[0]] // LENGTH_MULTIPLE) * LENGTH_MULTIPLE
        mask = np.arange(length) < lengths[indices, None]
        ids = np.full(mask.shape, padding_id)
        ids[mask] = np.concatenate([windows.ids[index] for index in indices])
        groups.append((ids, mask))
        padded_offsets[indices] = row_count + length * np.arange(len(indices))
        row_count += mask.size
    shifts = np.repeat(padded_offsets - (lengths.cumsum() - lengths), lengths)
    return SubwordBatch(groups, windows.token_rows + shifts[windows.token_rows])


def collate_trajectory(trajectory: Trajectory, builder: InputBuilder, max_tokens_between: int) -> TrajectoryBatch:
    """Convert `trajectory` to arrays. It must have at least one step."""
    steps = builder.build_step_inputs([step.request for step in trajectory.steps])
    step_targets = np.zeros(steps.priors.shape, dtype=bool)
    document_count, step_counts, positions = len(trajectory.spans), Counter[int](), []
    for row, (request, correct_options, _) in enumerate(trajectory.steps):
        options = builder.list_options(request)
        for option in correct_options:
            step_targets[row, options.index(option)] = True
        positions.append(step_counts[request.document_index] * document_count + request.document_index)
        step_counts[request.document_index] += 1
    step_grid = np.zeros((max(step_counts.values()), document_count), dtype=np.int64)
    step_grid.flat[positions] = np.arange(len(positions))
    requests = trajectory.field_requests
    advantages = [trajectory.advantages.get(index) or [np.nan] * len(r.queries) for index, r in enumerate(requests)]
    query_advantages = np.fromiter(chain(*advantages), np.float32)
    return TrajectoryBatch(
        spans=builder.build_span_inputs(),
        steps=steps,
        step_grid=step_grid,
        step_positions=np.array(positions),
        last_positions=np.array([max(step_counts[i] - 1, 0) * document_count + i for i in range(document_count)]),
        step_targets=step_targets,
        updates=_collate_updates(trajectory.steps, builder.class_rows),
        fields=builder.build_field_inputs(requests, max_tokens_between) if requests else None,
        field_targets=_pad_targets([*chain(*trajectory.field_targets)]),
        is_sampled=~np.isnan(query_advantages),
        advantages=np.nan_to_num(query_advantages),
    )


def _collate_updates(steps: Sequence[Step], class_rows: dict[str, int]) -> ObjectUpdates:
    levels: list[list[tuple[int, int, int]]] = []
    locations = {row: (-1, row) for row in class_rows.values()}  # by embedding index, the level and the row in it
    for index, (request, _, (option, _, embedding_index)) in enumerate(steps):
        if isinstance(option, ObjectState):
            level, source = locations[next(c.embedding_index for c in request.candidates if c.state is option)]
        elif option is not None:
            level, source = locations[class_rows[option]]
        else:
            continue
        if level + 1 == len(levels):
            levels.append([])
        locations[embedding_index] = (level + 1, len(levels[level + 1]))
        levels[level + 1].append((index, source, embedding_index))
    update_steps, sources, embedding_indices = np.array([*chain(*levels)], dtype=np.int64).reshape(-1, 3).T.copy()
    embedding_rows = np.concatenate([np.arange(len(class_rows)), len(class_rows) + embedding_indices.argsort()])
    return ObjectUpdates(update_steps, sources, [*map(len, levels)], embedding_rows)


def _pad_targets(rows: Sequence[Sequence[float]]) -> NDArray[np.bool_]:
    lengths = np.array([*map(len, rows)], dtype=np.int64)
    targets = np.arange(lengths.max(initial=0)) < lengths[:, None]
    targets[targets.nonzero()] = np.fromiter(chain(*rows), np.float32) > 0
    return targets
