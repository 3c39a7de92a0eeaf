"""Runs a combinator program on an explicit stack, so that no loop or recursion grows Python's."""

from collections.abc import Generator
from types import GeneratorType
from typing import Any

from oonp.transitions.combinators import Core, Program, Slot, select_slots

_SENTINEL = object()


class Environment:
    """What a program works on. `treerec` moves `state` from problem to sub-problem and back."""

    def __init__(self, state: Any = None) -> None:
        self.state = state
        self.pushed: list[Any] = []
        """Where a `divide` argument appends one state for each sub-problem."""


class _LoadState:
    def __init__(self, state: Any) -> None:
        self.state = state


def run_program(program: Program, environment: Environment, core: Core = select_slots) -> Generator[Any, Any]:
    """Yield the requests of detectors and primitives, and pass each answer back."""
    pending: list[str | tuple[Slot, str] | _LoadState | None] = [program.entry]
    while pending:
        call = pending.pop()
        if call is None:
            continue
        if isinstance(call, _LoadState):
            environment.state = call.state
        elif isinstance(call, tuple):
            slot, name = call
            if slot is Slot.PUSH_SENTINEL:
                environment.pushed.append(_SENTINEL)
            else:
                pending.append(_LoadState(environment.state))
                while (state := environment.pushed.pop()) is not _SENTINEL:
                    pending += [name, _LoadState(state)]
        elif (applier := program.appliers.get(call)) is None:
            if isinstance(result := program.primitives[call](environment), GeneratorType):
                yield from result
        else:
            bit = applier.detector is None or program.detectors[applier.detector](environment)
            if isinstance(bit, GeneratorType):
                bit = yield from bit
            frame = (*applier.arguments, call, (Slot.PUSH_SENTINEL, call), (Slot.MAP_SELF, call))
            pending += [frame[slot] for slot in reversed(core(applier.combinator, bool(bit)))]
