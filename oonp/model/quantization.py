"""The stored form of weights: each large matrix is int8, with one scale for each row."""

from collections.abc import Mapping

import numpy as np

type Weights = Mapping[str, np.ndarray]

SCALE_SUFFIX = "_scale"
# With 8 bits, the int8 kernels of x86 processors without VNNI overflow, and the kernels that avoid it are slower.
WEIGHT_BITS = 7
_MIN_QUANTIZED_SIZE = 16_384


def quantize_weights(weights: Weights) -> dict[str, np.ndarray]:
    """Return the stored form of float `weights`. Only the encoder's matrix products are limited to `WEIGHT_BITS`."""
    stored = dict(weights)
    for name, weight in weights.items():
        if weight.ndim == 2 and weight.size >= _MIN_QUANTIZED_SIZE:
            bits = WEIGHT_BITS if name.startswith("encoder.transformer.") and "embeddings" not in name else 8
            scale = np.maximum(np.abs(weight).max(1), 1e-12) / (2 ** (bits - 1) - 1)
            stored[name], stored[name + SCALE_SUFFIX] = (weight / scale[:, None]).round().astype(np.int8), scale
    return stored


def dequantize_weight(stored: Weights, name: str) -> np.ndarray:
    """Return the weight `name` as floats."""
    return stored[name] * stored[name + SCALE_SUFFIX][:, None] if name + SCALE_SUFFIX in stored else stored[name]


def dequantize_weights(stored: Weights) -> dict[str, np.ndarray]:
    """Return all weights as floats, without the scales."""
    scale_names = {name + SCALE_SUFFIX for name in stored}
    return {name: dequantize_weight(stored, name) for name in stored if name not in scale_names}
