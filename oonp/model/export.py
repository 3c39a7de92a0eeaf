"""Exports the network's parsing functions as ONNX graphs that refer to the stored weights by name."""

import logging
import warnings
from dataclasses import replace
from typing import Any

import onnx_ir
import onnxscript.optimizer
import torch
from onnx_ir.passes import common as passes
from torch import Tensor, nn

from oonp.model.artifacts import WEIGHTS, ModelArtifacts
from oonp.model.config import INPUT_WINDOW
from oonp.model.inputs import ContextInputs, FieldInputs, PairInputs, Segments, SpanInputs, StepInputs
from oonp.model.network import OonpModel
from oonp.model.onnx_layers import replace_quantized_layers
from oonp.model.quantization import Weights, dequantize_weights
from oonp.transitions.features import AssignFeatures, PairFeatures, StepFeatures

_OPSET = 23
_WEIGHT_PREFIX = "model."


class _Function(nn.Module):
    """Presents one method of `model` as `forward`."""

    def __init__(self, model: OonpModel, name: str) -> None:
        super().__init__()
        self.model = model
        self._name = name

    def forward(self, *arguments: Any) -> Any:
        return getattr(self.model, self._name)(*arguments)


def export_graphs(artifacts: ModelArtifacts) -> ModelArtifacts:
    """Return `artifacts` with a graph for each function that parsing calls."""
    model = OonpModel.from_weights(artifacts.manifest.model, dequantize_weights(artifacts.weights))
    replace_quantized_layers(model, artifacts.weights)
    for logger_name in ("torch.onnx", "onnx_ir", "onnxscript"):
        logging.getLogger(logger_name).setLevel(logging.ERROR)
    graphs, graph_weights = {}, {}
    for name, (arguments, shapes) in _build_examples(model).items():
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            function = _Function(model, name).eval()
            program = torch.onnx.export(
                function, arguments, dynamic_shapes=shapes, opset_version=_OPSET, optimize=False, verbose=False
            )
        assert program is not None
        graph_weights[name] = _optimize_without_weights(program.model, artifacts.weights)
        graphs[name] = onnx_ir.to_proto(program.model).SerializeToString()
    manifest = artifacts.manifest.model_copy(update={"graph_weights": graph_weights})
    return replace(artifacts, manifest=manifest, graphs=graphs)


def _optimize_without_weights(model: onnx_ir.Model, stored: Weights) -> list[str]:
    """Optimize `model`, replace each `stored` weight that it uses with an external reference, and return the names."""
    graph, input_count = model.graph, len(model.graph.inputs)
    # The weights are inputs meanwhile, so that the optimizer cannot fold them into the graph.
    for name in list(graph.initializers):
        if name.removeprefix(_WEIGHT_PREFIX) in stored:
            value = graph.initializers.pop(name)
            value.name, value.const_value = name.removeprefix(_WEIGHT_PREFIX), None
            graph.inputs.append(value)
    # The optimizer's rewrite rules are left out, because they produce reshapes that fail on empty tensors.
    onnxscript.optimizer.fold_constants(model, onnx_shape_inference=True)
    onnx_ir.passes.Sequential(
        passes.RemoveUnusedNodesPass(),
        passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0),
        passes.DeduplicateInitializersPass(),
        passes.CommonSubexpressionEliminationPass(),
        passes.OutputFixPass(),
        passes.NameFixPass(),
        passes.ClearMetadataAndDocStringPass(),  # the metadata holds stack traces, with this machine's paths
    )(model)
    names = []
    while len(graph.inputs) > input_count:
        if (value := graph.inputs.pop()).uses():
            names.append(name := str(value.name))
            assert value.dtype is not None
            shape = onnx_ir.Shape(stored[name].shape)
            value.const_value = onnx_ir.ExternalTensor(WEIGHTS, None, None, value.dtype, shape=shape, name=name)
            graph.register_initializer(value)
    return names


def _build_examples(model: OonpModel) -> dict[str, tuple[tuple[Any, ...], Any]]:
    """Return each function's example arguments and dynamic shapes. Only the shapes of the examples matter."""
    config, dynamic_axis_counts = model.config, dict[Tensor, int]()

    def create(*shape: int, dtype: torch.dtype = torch.int64, dynamic_axes: int = 1) -> Tensor:
        tensor = torch.ones(shape, dtype=dtype)
        dynamic_axis_counts[tensor] = dynamic_axes
        return tensor

    def get_shapes(value: Any) -> Any:
        if isinstance(value, Tensor):
            return dict.fromkeys(range(dynamic_axis_counts[value]), torch.export.Dim.DYNAMIC)
        return getattr(value, "_make", tuple)(map(get_shapes, value))

    def create_table(row_count: int, width: int = config.width) -> Tensor:
        return create(row_count, width, dtype=torch.float32)

    def create_segments(segment_count: int) -> Segments:
        return Segments(create(23), create(23), create(segment_count))

    steps, candidates, objects, entries, pairs, queries = 3, 5, 7, 11, 13, 17
    tables = create_table(29), create_table(31), create_table(37)
    step_inputs = StepInputs(
        spans=create(steps),
        features=create(steps, len(StepFeatures._fields)),
        window_tokens=create(steps, INPUT_WINDOW),
        priors=create(steps, 1 + len(config.labels.classes) + 4, dtype=torch.float32, dynamic_axes=2),
        candidate_rows=create(steps, 4, dynamic_axes=2),
        candidate_steps=create(candidates),
        candidate_objects=create(candidates),
        candidate_last_spans=create(candidates),
        candidate_features=create(candidates, len(AssignFeatures._fields)),
    )
    field_inputs = FieldInputs(
        contexts=ContextInputs(
            create(objects), create_segments(objects), create(9), *(create(entries) for _ in range(3))
        ),
        pairs=PairInputs(
            value_spans=create(6),
            owners=create(pairs),
            candidates=create(pairs),
            owner_spans=create(pairs),
            candidate_spans=create(pairs),
            between_tokens=create_segments(pairs),
            features=create(pairs, len(PairFeatures._fields)),
            priors=create(pairs, dtype=torch.float32),
        ),
        score_indices=create(queries, 19, dynamic_axes=2),
        masks=create(queries, 19, dtype=torch.float32, dynamic_axes=2),
        cardinalities=create(queries),
    )
    states = create_table(steps, len(model.new_assign.controller.initial_state))
    examples: dict[str, tuple[Any, ...]] = {
        "encode_window": (create(14),),
        "score_spans": (create_table(53), create(53, len(config.labels.lexicons), dtype=torch.bool), create(53)),
        "embed_spans": (tables[0], SpanInputs(create(steps), create(steps), create_segments(steps))),
        "get_initial_memories": (),
        "step": (*tables, states, step_inputs),
        "update_objects": (*(create_table(steps) for _ in range(3)), create(steps)),
    }
    if config.labels.object_outputs:  # without a predicted field it is never called, and has no scores to export
        examples["score_fields"] = (*tables, field_inputs)
    return {name: (arguments, (get_shapes(arguments),) if arguments else None) for name, arguments in examples.items()}
