"""The four combinators of CNPI (Xiao, Liao and Yuan, 2018), and the appliers that bind them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Any, NamedTuple


class Slot(IntEnum):
    """What a combinator can call: the arguments in its frame, itself, and the built-ins of tree recursion."""

    A1 = 0
    A2 = 1
    A3 = 2
    SELF = 3
    PUSH_SENTINEL = 4
    MAP_SELF = 5


class Combinator(Enum):
    """Each is defined by the slots that it calls when its detector returns false, and when it returns true."""

    SEQ = ((Slot.A1, Slot.A2, Slot.A3), (Slot.A1, Slot.A2, Slot.A3))
    COND = ((Slot.A3,), (Slot.A1, Slot.A2))
    LINREC = ((Slot.A3,), (Slot.A1, Slot.A2, Slot.SELF))
    TREEREC = ((), (Slot.A1, Slot.PUSH_SENTINEL, Slot.A2, Slot.MAP_SELF, Slot.A3))

    def __init__(self, on_false: tuple[Slot, ...], on_true: tuple[Slot, ...]) -> None:
        self.slots = (on_false, on_true)


type Core = Callable[[Combinator, bool], tuple[Slot, ...]]
"""Returns the slots that a combinator calls, once its detector has given a bit."""


def select_slots(combinator: Combinator, bit: bool) -> tuple[Slot, ...]:
    """The symbolic core: return the slots that `combinator` calls when its detector returns `bit`."""
    return combinator.slots[bit]


class Applier(NamedTuple):
    """A combinator with the keys of its detector and of its arguments. None is the argument that does nothing."""

    combinator: Combinator
    detector: str | None
    arguments: tuple[str | None, str | None, str | None]


@dataclass(frozen=True)
class Program:
    """Key-value memories of appliers, detectors and primitives.

    Detectors and primitives take the environment. One that needs a decision is a generator: it yields
    a request and is sent the answer.
    """

    entry: str
    appliers: Mapping[str, Applier]
    detectors: Mapping[str, Callable[[Any], Any]]
    primitives: Mapping[str, Callable[[Any], Any]]

    def __str__(self) -> str:
        lines = []
        for name, (combinator, detector, arguments) in self.appliers.items():
            condition = f"{detector}? " if detector else ""
            calls = "; ".join(argument or "-" for argument in arguments)
            lines.append(f"{name} = {combinator.name.lower()}({condition}{calls})")
        return "\n".join(lines)
