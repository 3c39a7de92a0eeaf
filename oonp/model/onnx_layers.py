"""Encoder layers that export as ONNX Runtime's fused and int8 operators. They are only traced, never run."""

import re
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from oonp.model.encoder import GLOBAL_ATTENTION_TYPES
from oonp.model.network import OonpModel
from oonp.model.quantization import SCALE_SUFFIX, Weights

_FUSED_ATTENTION = "onnx_runtime"
_ATTENTION_PATH = re.compile(r"\.(attention|attn)\.")


class _QuantizedLayer(nn.Module):
    weight: Tensor
    weight_scale: Tensor

    def __init__(self, layer: nn.Module, weight: Tensor, scale: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight)
        self.register_buffer("weight" + SCALE_SUFFIX, scale)
        self.bias = getattr(layer, "bias", None)


class QuantizedEmbedding(_QuantizedLayer):
    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float() * nn.functional.embedding(
            ids, self.weight_scale[:, None]
        )


class QuantizedLinear(_QuantizedLayer):
    def forward(self, inputs: Tensor) -> Tensor:
        return self._multiply(inputs, self.bias)

    def _multiply(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        arguments = (inputs, self.weight.T, self.weight_scale, None, bias)
        operator, shape = "com.microsoft::DynamicQuantizeMatMul", (*inputs.shape[:-1], self.weight.shape[0])
        return torch.onnx.ops.symbolic(operator, arguments, dtype=torch.float32, shape=shape, version=1)


class QuantizedFeedForward(QuantizedLinear):
    """Scales each row, because a few subwords have huge activations that would coarsen the others' int8 steps."""

    def forward(self, inputs: Tensor) -> Tensor:
        peaks = inputs.amax(-1, keepdim=True).clamp(min=1.0)
        products = self._multiply(inputs / peaks, None) * peaks
        return products if self.bias is None else products + self.bias


def replace_quantized_layers(model: OonpModel, stored: Weights) -> None:
    """Replace the encoder's attention, and each of its layers that has an int8 matrix in `stored`."""
    transformer = model.encoder.transformer
    for path, layer in list(transformer.named_modules(prefix="encoder.transformer")):
        if (scale := stored.get(f"{path}.weight{SCALE_SUFFIX}")) is not None and type(layer) in (
            nn.Linear,
            nn.Embedding,
        ):
            linear_type = QuantizedLinear if _ATTENTION_PATH.search(path) else QuantizedFeedForward
            layer_type = linear_type if isinstance(layer, nn.Linear) else QuantizedEmbedding
            model.set_submodule(path, layer_type(layer, torch.tensor(stored[f"{path}.weight"]), torch.tensor(scale)))
    transformers.AttentionInterface.register(_FUSED_ATTENTION, _attend)
    is_fused = transformer.config.model_type in GLOBAL_ATTENTION_TYPES
    transformer.set_attn_implementation(_FUSED_ATTENTION if is_fused else "eager")


def _attend(module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
    """query, key, value: (1, heads, subwords, head width) -> (1, subwords, width). A window has no padding."""
    head_count = query.shape[1]
    query, key, value = (tensor.transpose(1, 2).flatten(2) for tensor in (query, key, value))
    return torch.onnx.ops.attention(query, key, value, q_num_heads=head_count, kv_num_heads=head_count)[0], None
