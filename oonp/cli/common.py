"""Options and messages that the subcommands share."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Device = Annotated[str, typer.Option(help="cpu or cuda.")]

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    """Return `text` with control characters and surrogates escaped, so that it is safe to print to a terminal."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def report_error(message: str) -> None:
    """Print `message` to standard error, with the program name as a prefix."""
    print(f"oonp: {escape_control_characters(message)}", file=sys.stderr)


def create_console(*, stderr: bool = False) -> Console:
    """Return a Rich console that prints text verbatim, without interpreting markup or emoji codes."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=stderr)


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, pluralized with "s" unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
