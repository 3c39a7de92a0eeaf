"""The programs that NPI learns from: with loops (Reed and de Freitas, 2016), or recursive (Cai et al., 2017)."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from oonp.reproduce.environments import Addition, BubbleSort, Observation, TaskEnvironment

NO_ARGUMENT = 10


class Call(NamedTuple):
    program: str
    argument: int = NO_ARGUMENT


Step = tuple[Observation, Call | None]
"""An observation and the call that follows it; None ends the program."""


class Frame(NamedTuple):
    """One run of one program. The core starts each from a zero state, so frames are trained independently."""

    environment_type: type[TaskEnvironment]
    program: str
    steps: tuple[Step, ...]


ProgramBody = Callable[[Any, bool], Iterator[Call]]


def _create_loop(name: str, condition: Callable[[Any], bool], *calls: str) -> ProgramBody:
    def body(environment: TaskEnvironment, recursive: bool) -> Iterator[Call]:
        while condition(environment):
            yield from map(Call, calls)
            if recursive:
                yield Call(name)
                return

    return body


def _add_column(environment: Addition, recursive: bool) -> Iterator[Call]:
    yield Call("write", environment.sum_column() % 10)
    if environment.has_overflow():
        yield Call("carry")


def _order_pair(environment: BubbleSort, recursive: bool) -> Iterator[Call]:
    if environment.is_out_of_order():
        yield Call("swap")


PROGRAM_BODIES: dict[str, ProgramBody] = {
    "add": _create_loop("add", Addition.has_digits, "add_column", "shift"),
    "add_column": _add_column,
    "sort": _create_loop("sort", BubbleSort.has_passes_left, "bubble", "reset", "count_pass"),
    "bubble": _create_loop("bubble", BubbleSort.has_next, "order_pair", "move_right"),
    "order_pair": _order_pair,
    "reset": _create_loop("reset", BubbleSort.has_previous, "move_left"),
}
PRIMITIVES = ("write", "carry", "shift", "swap", "move_right", "move_left", "count_pass")
ENTRY_PROGRAMS: dict[type[TaskEnvironment], str] = {Addition: "add", BubbleSort: "sort"}


def apply_primitive(environment: TaskEnvironment, call: Call) -> None:
    """Apply `call` to `environment`. Another environment's primitive, or a write without a digit, is a no-op."""
    if call.program == "write":
        if isinstance(environment, Addition) and call.argument != NO_ARGUMENT:
            environment.write(call.argument)
    elif hasattr(environment, call.program):
        getattr(environment, call.program)()


def iter_frames(environment: TaskEnvironment, program: str, *, recursive: bool) -> Iterator[Frame]:
    """Run the reference `program` on `environment`, and yield each frame as it completes."""
    steps: list[Step] = []
    for call in PROGRAM_BODIES[program](environment, recursive):
        steps.append((environment.observe(), call))
        if call.program in PROGRAM_BODIES:
            yield from iter_frames(environment, call.program, recursive=recursive)
        else:
            apply_primitive(environment, call)
    yield Frame(type(environment), program, (*steps, (environment.observe(), None)))
