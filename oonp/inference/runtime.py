"""The interface through which a policy executes a model."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from oonp.model.config import ModelConfig
from oonp.model.inputs import Array
from oonp.text.subwords import Windows


class Runtime(Protocol):
    """Its arrays, which may be on a device, support NumPy's indexing and assignment."""

    config: ModelConfig
    chunk_size: int
    """The number of tokens or spans that one call processes most efficiently."""

    def start_encoding(self, windows: Windows) -> Callable[[], Array]:
        """Start the encoder. The returned function waits for the pooled token vectors, (tokens, width)."""

    def run(self, function: str, *arguments: Any) -> Any:
        """Return the result of the exported method `function` of `OonpModel`."""

    def create_zeros(self, row_count: int, width: int) -> Array:
        """Return a float table."""

    def to_numpy(self, array: Array) -> np.ndarray:
        """Return `array` on the host."""
