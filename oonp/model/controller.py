"""The controller: a recurrent cell with heads on the matrix memory and on a window of the inline memory."""

import torch
from torch import Tensor, nn

from oonp.model.config import INPUT_WINDOW
from oonp.model.ntm_heads import INITIAL_CONTENT, ReadHead, WriteHead

SLOT_COUNT = 8
SLOT_WIDTH = 32


class Controller(nn.Module):
    """A document's whole state is one row, so that any subset of a batch can take a step."""

    initial_state: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output_width = width + 2 * SLOT_WIDTH
        self.cell = nn.GRUCell(self.output_width, width)
        self.input_head = ReadHead(width, SLOT_WIDTH)
        self.read_head = ReadHead(width, SLOT_WIDTH)
        self.write_head = WriteHead(width, SLOT_WIDTH)
        first_slot = torch.eye(SLOT_COUNT)[0]
        parts = [
            torch.zeros(width),
            torch.zeros(2 * SLOT_WIDTH),
            torch.full((SLOT_COUNT * SLOT_WIDTH,), INITIAL_CONTENT),
            first_slot,
            first_slot,
            torch.eye(INPUT_WINDOW)[INPUT_WINDOW // 2],
        ]
        self._state_sizes = [len(part) for part in parts]
        self.register_buffer("initial_state", torch.cat(parts), persistent=False)

    def forward(self, state: Tensor, inputs: Tensor, window: Tensor) -> Tensor:
        """Return the next state, whose first `output_width` columns are the output.

        state: (batch, state width); inputs: (batch, width); window: (batch, INPUT_WINDOW, SLOT_WIDTH)
        """
        hidden, reads, matrix, read_weights, write_weights, input_weights = state.split_with_sizes(self._state_sizes, 1)
        hidden = self.cell(torch.cat([inputs, reads], dim=1), hidden)
        matrix = matrix.reshape(-1, SLOT_COUNT, SLOT_WIDTH)
        input_read, input_weights = self.input_head(hidden, window, input_weights)
        memory_read, read_weights = self.read_head(hidden, matrix, read_weights)
        matrix, write_weights = self.write_head(hidden, matrix, write_weights)
        parts = [hidden, input_read, memory_read, matrix.flatten(1), read_weights, write_weights, input_weights]
        return torch.cat(parts, dim=1)

    def unroll(self, state: Tensor, inputs: Tensor, windows: Tensor) -> Tensor:
        """Return the state after each step, (steps, batch, state width).

        state: (batch, state width); inputs: (steps, batch, width); windows: (steps, batch, INPUT_WINDOW, SLOT_WIDTH)
        """
        states = [state]
        for step_inputs, window in zip(inputs, windows, strict=True):
            states.append(self(states[-1], step_inputs, window))
        return torch.stack(states[1:])
