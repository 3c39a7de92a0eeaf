"""Executes a model in torch: on a GPU, during training, and for a model directory without exported graphs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from oonp.errors import OonpError
from oonp.model.batch import collate_windows, to_device
from oonp.model.network import OonpModel
from oonp.text.subwords import Windows


class TorchRuntime:
    def __init__(self, model: OonpModel) -> None:
        self.config = model.config
        self._model = model
        self._device = model.token_norm.weight.device
        self.chunk_size = 512 if self._device.type == "cpu" else 32768

    def start_encoding(self, windows: Windows) -> Callable[[], Tensor]:
        batch = collate_windows(windows, self.config.encoder.get("pad_token_id") or 0, self._device.type)
        return [self.run("encode_subwords", batch)].pop  # keeps no reference to a long document's vectors

    @torch.no_grad()
    def run(self, function: str, *arguments: Any) -> Any:
        return getattr(self._model, function)(*to_device(arguments, self._device))

    def create_zeros(self, row_count: int, width: int) -> Tensor:
        return torch.zeros(row_count, width, device=self._device)

    def to_numpy(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()


def find_device(name: str) -> torch.device:
    """Return the device `name`, which is cpu, cuda or cuda:N. Raises `OonpError` if it is not available."""
    if name not in ("cpu", "cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))):
        raise OonpError(f"unknown device {name!r}; use cpu or cuda")
    if name != "cpu" and not torch.cuda.is_available():
        raise OonpError("torch finds no CUDA device; use cpu, or install a CUDA build of torch")
    return torch.device(name)
