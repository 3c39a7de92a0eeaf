"""The actions of a trace. A graph under construction changes only through them."""

from dataclasses import dataclass
from typing import Literal

Verb = Literal["new", "assign", "update", "link", "unlink", "merge", "remove"]
Cause = Literal["policy", "rule", "repair"]


@dataclass(slots=True)
class Action:
    """One change to the object `object`. The other attributes depend on the verb:

    new     an object of the class `value`, first mentioned at `start`-`end` unless the class is implicit
    assign  a further mention, at `start`-`end`
    update  the property `field` takes the category `value`, or the text at `start`-`end`
    link    a link of the type `field` to the object `value`, with its evidence at `start`-`end`, if any
    unlink  that link ends, at the offset `end`
    merge   the object's mentions move to the object `value`, and it is removed
    remove  the object is removed, with its links
    """

    verb: Verb
    object: str
    field: str | None = None
    value: str | bool | None = None
    start: int | None = None
    end: int | None = None
    confidence: float | None = None
    by: Cause = "policy"
