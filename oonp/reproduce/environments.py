"""The environments of the program-learning papers. A program reads only `observe`, and calls methods."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Self

from oonp.transitions.interpreter import Environment

BLANK = 10
SYMBOL_COUNT = 11
"""Each entry of an observation is a digit, a blank, or a flag."""

Observation = tuple[int, ...]


class StepLimitError(Exception):
    """A learned program exceeded the number of steps that a correct one needs."""


class TaskEnvironment(Environment, ABC):
    OBSERVATION_SIZE: ClassVar[int]

    def __init__(self, max_steps: int) -> None:
        super().__init__()
        self.remaining_steps = max_steps

    @classmethod
    @abstractmethod
    def sample(cls, size: int, generator: random.Random) -> Self: ...

    @abstractmethod
    def is_solved(self) -> bool: ...

    @abstractmethod
    def _get_observation(self) -> Observation: ...

    def observe(self) -> Observation:
        """Return the current observation. Raise `StepLimitError` if no step remains."""
        self.remaining_steps -= 1
        if self.remaining_steps < 0:
            raise StepLimitError
        return self._get_observation()

    def is_solved_by(self, solver: Callable[[Self], object]) -> bool:
        """Run `solver` on this environment, and return whether it solves it within the step limit."""
        try:
            solver(self)
        except StepLimitError:
            return False
        return self.is_solved()


class Addition(TaskEnvironment):
    """A scratch pad with two numbers, a row of carries and the sum, and a pointer that starts at the units."""

    OBSERVATION_SIZE = 3

    def __init__(self, first: list[int], second: list[int]) -> None:
        super().__init__(max_steps=30 * (max(len(first), len(second)) + 2))
        self._numbers = dict(enumerate(first)), dict(enumerate(second))
        self._carries: set[int] = set()
        self._sum: dict[int, int] = {}
        self._column = 0

    @classmethod
    def sample(cls, size: int, generator: random.Random) -> Self:
        lengths = generator.sample([size, generator.randint(1, size)], 2)
        return cls(*(generator.choices(range(10), k=length) for length in lengths))

    def is_solved(self) -> bool:
        first, second, total = (
            sum(digit * 10**position for position, digit in row.items()) for row in (*self._numbers, self._sum)
        )
        return first + second == total

    def _get_observation(self) -> Observation:
        return *(number.get(self._column, BLANK) for number in self._numbers), self._column in self._carries

    def has_digits(self) -> bool:
        return self._get_observation() != (BLANK, BLANK, False)

    def sum_column(self) -> int:
        return sum(entry for entry in self._get_observation() if entry != BLANK)

    def has_overflow(self) -> bool:
        return self.sum_column() > 9

    def write(self, digit: int) -> None:
        self._sum[self._column] = digit

    def write_sum(self) -> None:
        self.write(self.sum_column() % 10)

    def carry(self) -> None:
        self._carries.add(self._column + 1)

    def shift(self) -> None:
        self._column += 1


class Sorting(TaskEnvironment, ABC):
    def __init__(self, digits: list[int]) -> None:
        super().__init__(max_steps=20 * (len(digits) + 1) ** 2)
        self.digits = digits
        self.expected = sorted(digits)

    @classmethod
    def sample(cls, size: int, generator: random.Random) -> Self:
        return cls(generator.choices(range(10), k=size))

    def is_solved(self) -> bool:
        return self.digits == self.expected

    def _swap_digits(self, first: int, second: int) -> None:
        self.digits[first], self.digits[second] = self.digits[second], self.digits[first]


class BubbleSort(Sorting):
    """The observation is the digit at the pointer and the next, and flags for the start and for remaining passes."""

    OBSERVATION_SIZE = 4

    def __init__(self, digits: list[int]) -> None:
        super().__init__(digits)
        self.pointer = self._passes = 0

    def _get_observation(self) -> Observation:
        next_digit = self.digits[self.pointer + 1] if self.has_next() else BLANK
        return self.digits[self.pointer], next_digit, self.has_previous(), self.has_passes_left()

    def has_next(self) -> bool:
        return self.pointer + 1 < len(self.digits)

    def has_previous(self) -> bool:
        return self.pointer > 0

    def has_passes_left(self) -> bool:
        return self._passes + 1 < len(self.digits)

    def is_out_of_order(self) -> bool:
        return self.has_next() and self.digits[self.pointer] > self.digits[self.pointer + 1]

    def swap(self) -> None:
        self._swap_digits(self.pointer, self.pointer + self.has_next())

    def move_right(self) -> None:
        self.pointer += self.has_next()

    def move_left(self) -> None:
        self.pointer -= self.has_previous()

    def count_pass(self) -> None:
        self._passes += 1


class QuickSort(Sorting):
    """The `state` is the range being sorted, whose last digit is the pivot."""

    OBSERVATION_SIZE = 4
    state: range

    def __init__(self, digits: list[int]) -> None:
        super().__init__(digits)
        self.state = range(len(digits))
        self._store_index = self._scan_index = 0

    def _get_observation(self) -> Observation:
        return (
            self.digits[self._scan_index],
            self.digits[self.state.stop - 1],
            self.is_before_pivot(),
            self.has_multiple_digits(),
        )

    def has_multiple_digits(self) -> bool:
        return len(self.state) > 1

    def is_before_pivot(self) -> bool:
        return self._scan_index < self.state.stop - 1

    def is_below_pivot(self) -> bool:
        return self.digits[self._scan_index] < self.digits[self.state.stop - 1]

    def rewind(self) -> None:
        self._store_index = self._scan_index = min(self.state.start, len(self.digits) - 1)

    def advance(self) -> None:
        self._scan_index += self.is_before_pivot()

    def swap_smaller(self) -> None:
        self._swap_digits(self._store_index, self._scan_index)
        self._store_index += self.is_before_pivot()

    def swap_pivot(self) -> None:
        self._swap_digits(self._store_index, self.state.stop - 1)

    def push_sides(self) -> None:
        self.pushed += [range(self.state.start, self._store_index), range(self._store_index + 1, self.state.stop)]


class TopologicalSort(TaskEnvironment):
    """The `state` is the current vertex; one past the last means none."""

    OBSERVATION_SIZE = 2
    state: int

    def __init__(self, successors: list[list[int]]) -> None:
        super().__init__(max_steps=4 * (len(successors) + 1) ** 2)
        self.state = 0
        self._successors = [*successors, []]
        self._visited: set[int] = set()
        self._finished: list[int] = []

    @classmethod
    def sample(cls, size: int, generator: random.Random) -> Self:
        ranks = generator.sample(range(size), size)
        successor_candidates = ([other for other in range(size) if ranks[other] > rank] for rank in ranks)
        return cls([[other for other in others if generator.random() < 0.3] for others in successor_candidates])

    def is_solved(self) -> bool:
        positions = {vertex: position for position, vertex in enumerate(reversed(self._finished))}
        edges = ((vertex, other) for vertex, others in enumerate(self._successors) for other in others)
        is_complete = sorted(self._finished) == list(range(len(self._successors) - 1))
        return is_complete and all(positions[vertex] < positions[other] for vertex, other in edges)

    def _get_observation(self) -> Observation:
        return self.has_vertex(), self.is_unvisited()

    def has_vertex(self) -> bool:
        return self.state < len(self._successors) - 1

    def is_unvisited(self) -> bool:
        return self.state not in self._visited

    def mark(self) -> None:
        self._visited.add(self.state)

    def push_successors(self) -> None:
        self.pushed += self._successors[self.state]

    def finish(self) -> None:
        self._finished.append(self.state)

    def next_vertex(self) -> None:
        self.state += self.has_vertex()
