"""The neural core of CNPI (Xiao, Liao and Yuan, 2018): an LSTM that sees only a detector's bit and picks slots."""

from itertools import product
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.transitions.combinators import Combinator, Slot, select_slots

_WIDTH = 32
_RETURN = len(Slot)
_MAX_CALLS = 8
_CASES = list(product(Combinator, (False, True)))
_ROWS = {combinator: row for row, combinator in enumerate(Combinator)}


class NeuralCore(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.combinators = nn.Embedding(len(Combinator), 2 * _WIDTH)
        """Each combinator's initial LSTM state."""
        self.lstm = nn.LSTM(2, _WIDTH)
        self.classifier = nn.Linear(_WIDTH, len(Slot) + 1)

    @classmethod
    def create_trained(cls, seed: int = 0) -> Self:
        """Return a frozen core, trained from `seed` on the combinators' definitions until `verify` passes."""
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
            torch.manual_seed(seed)
            core = cls()
            optimizer = torch.optim.Adam(core.parameters(), lr=0.03)
            targets = torch.full((_MAX_CALLS, len(_CASES)), _RETURN)
            for column, case in enumerate(_CASES):
                targets[: len(select_slots(*case)), column] = torch.tensor(select_slots(*case))
            while not core.verify():
                for _ in range(20):
                    optimizer.zero_grad()
                    functional.cross_entropy(core.compute_logits(_CASES).flatten(0, 1), targets.flatten()).backward()
                    optimizer.step()
        return core.requires_grad_(False)

    def verify(self) -> bool:
        """Return whether the core is correct on all eight inputs: four combinators by two bits."""
        return all(self(*case) == select_slots(*case) for case in _CASES)

    def forward(self, combinator: Combinator, bit: bool) -> tuple[Slot, ...]:
        """Return the slots that `combinator` calls when its detector returns `bit`."""
        choices = [*self.compute_logits([(combinator, bit)]).argmax(2).flatten().tolist(), _RETURN]
        return tuple(map(Slot, choices[: choices.index(_RETURN)]))

    def compute_logits(self, cases: list[tuple[Combinator, bool]]) -> Tensor:
        """Return (steps, cases, slots + 1); the last column is the return instruction."""
        rows, bits = torch.tensor([(_ROWS[combinator], bit) for combinator, bit in cases]).T
        hidden, cell = self.combinators(rows)[None].chunk(2, dim=2)
        inputs = functional.one_hot(bits, 2).float().expand(_MAX_CALLS, -1, -1)
        return self.classifier(self.lstm(inputs, (hidden.contiguous(), cell.contiguous()))[0])
