"""The configuration and the results of an experiment."""

from pathlib import Path
from typing import NamedTuple


class ExperimentConfig(NamedTuple):
    seed: int
    quick: bool
    data: Path | None
    corpora: list[str]
    plot: Path


class Metric(NamedTuple):
    name: str
    value: float | int | None
    """A fraction, a count, or None for a count that was never reached."""
    published: str = ""
    key: str | None = None
    """The key in the results file, if this is a headline metric."""
