"""The user-facing exception, and helpers that format its message."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class OonpError(Exception):
    """An error that the user can fix. The message is one line: the location, the cause and the fix."""


@contextmanager
def require_extra(extra: str, purpose: str) -> Iterator[None]:
    """Convert a failed import within the context to an `OonpError` saying that `purpose` needs the `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise OonpError(f"{purpose} needs {package}; install oonp with its extra [{extra}]") from None


def suggest_name(name: str, valid_names: Iterable[str]) -> str:
    """Return a hint for the unknown `name`: the closest of `valid_names`, or else all of them."""
    names = list(valid_names)
    names_by_casefold = {candidate.casefold(): candidate for candidate in names}
    if matches := difflib.get_close_matches(name.casefold(), names_by_casefold, n=1):
        return f"did you mean {names_by_casefold[matches[0]]!r}?"
    return f"choose from {', '.join(names)}" if names else "none is declared"


def format_validation_error(error: ValidationError) -> str:
    """Return the first item of `error` as one line, without the input value, which may be confidential."""
    first_error = error.errors()[0]
    path = ".".join(str(part) for part in first_error["loc"])
    message = first_error["msg"].removeprefix("Value error, ")
    return f"{path}: {message}" if path else message
