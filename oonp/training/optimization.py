"""The update step and the learning rate schedule that every trainer uses."""

from typing import Any

import torch
from torch import Tensor, nn

WARMUP_FRACTION = 0.06


class ScheduledOptimizer:
    """Wraps `optimizer` with gradient clipping, and a linear warm-up and decay over `step_count` steps.

    Without a `step_count` the learning rate is constant. `max_gradient_norm` applies to each parameter group.
    """

    def __init__(
        self, optimizer: torch.optim.Optimizer, step_count: int | None = None, max_gradient_norm: float | None = None
    ) -> None:
        def compute_factor(step: int) -> float:
            if step_count is None:
                return 1.0
            progress = min(step + 0.5, step_count - 0.5) / step_count
            return min(progress / WARMUP_FRACTION, (1 - progress) / (1 - WARMUP_FRACTION))

        self._optimizer = optimizer
        self._scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, compute_factor)
        self._max_gradient_norm = max_gradient_norm

    def minimize(self, loss: Tensor) -> None:
        """Take one step against the gradient of `loss`."""
        self._optimizer.zero_grad()
        loss.backward()
        for group in self._optimizer.param_groups:
            if self._max_gradient_norm and group["params"]:
                nn.utils.clip_grad_norm_(group["params"], self._max_gradient_norm, foreach=True)
        self._optimizer.step()
        self._scheduler.step()

    def state_dict(self) -> dict[str, Any]:
        return {"optimizer": self._optimizer.state_dict(), "scheduler": self._scheduler.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._optimizer.load_state_dict(state["optimizer"])
        self._scheduler.load_state_dict(state["scheduler"])
