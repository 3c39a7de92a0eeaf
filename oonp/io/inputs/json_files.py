"""Reads JSON and JSON Lines files."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, tee
from typing import Any

import jsonlines

from oonp.errors import OonpError
from oonp.files import iter_lines
from oonp.io.inputs.base import Diagnostic, Failure, InputFile, InputItem, Record
from oonp.io.inputs.columns import MIN_NARRATIVE_LENGTH, NameMatch, match_text_name
from oonp.io.inputs.records import convert_records

_load_json = partial(json.loads, strict=False)  # exports leave tabs and line breaks in strings unescaped


def read_json_lines(file: InputFile) -> Iterator[InputItem]:
    """Yield a document for each line. A file that starts as a JSON array or an indented object is read as JSON."""
    # With surrogateescape, undecodable bytes fail their own line and not the file.
    with file.open_text(errors="surrogateescape") as stream:
        lines = iter_lines(stream, str(file.path))
        first_line = next(lines, "")
        if first_line.strip() in ("[", "{") or first_line.startswith("[{"):
            yield from read_json(file)
        else:
            records = parse_json_lines(chain([first_line], lines), str(file.path))
            yield from convert_records(records, str(file.path), file.stem, file.options)


def parse_json_lines(lines: Iterable[str], name: str) -> Iterator[Record | Diagnostic]:
    """Yield a record or a failure for each line that is not blank. `name` identifies the source in messages."""
    numbered_lines, copies = tee(pair for pair in enumerate(lines, 1) if pair[1].lstrip("\ufeff").strip())
    reader = jsonlines.Reader((line for _, line in copies), loads=_load_json)
    for number, _ in numbered_lines:
        try:
            yield _create_record(name, number, reader.read(allow_none=True))
        except (jsonlines.InvalidLineError, RecursionError) as error:
            cause = error.__cause__
            detail = f" ({cause.msg}, column {cause.colno})" if isinstance(cause, json.JSONDecodeError) else ""
            yield Failure(f"{name}:{number}: not valid JSON{detail}; write one object on each line")


def read_json(file: InputFile) -> Iterator[InputItem]:
    """Yield a document for each object that holds a narrative, at any depth of the file."""
    name, text = str(file.path), file.read_text()
    records: Iterable[Record | Diagnostic]
    try:
        values = _find_records(_load_json(text), name, file.options.text_column)
        records = (_create_record(name, number, value) for number, value in enumerate(values, 1))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise OonpError(f"{name}:{error.lineno}: not valid JSON ({error.msg}); fix that line") from None
        records = parse_json_lines(text.split("\n"), name)
    except ValueError, RecursionError:
        raise OonpError(f"{name}: not valid JSON; a number is too long or the nesting is too deep") from None
    yield from convert_records(records, name, file.stem, file.options)


def _create_record(name: str, number: int, value: Any) -> Record | Failure:
    if isinstance(value, dict):
        return Record(number, value)
    return Failure(f'{name}:{number}: not a JSON object; write {{"id": "...", "text": "..."}}')


def _find_records(root: Any, name: str, text_column: str | None) -> list[Any]:
    if not isinstance(root, dict):
        return _expand_array(root, text_column) if isinstance(root, list) else [root]
    if _has_text_key(root, text_column):
        return [root]
    children = _find_text_children(root, text_column)
    if len(children) > 1 and all(isinstance(child, dict) for child in children.values()):
        if all(_has_text_key(child, text_column) for child in children.values()):  # an object keyed by id
            return [{"id": key} | child for key, child in children.items()]
    elif len(children) == 1 and not _contains_array(*children.values()):
        return [root]
    if not children:
        children = {key: value for key, value in root.items() if _contains_array(value)}
        if len(children) != 1:
            return [root]
    if not text_column and _has_long_string(root) and _rank_keys(root, None) is not NameMatch.NARRATIVE:
        keys = ", ".join(map(repr, children))
        raise OonpError(f"{name}: the narrative may be in the top-level object or under {keys}; pass --text-column")
    return [record for child in children.values() for record in _find_records(child, name, text_column)]


def _expand_array(array: list[Any], text_column: str | None) -> list[Any]:
    """Replace each object whose narratives are in an array of its own with that array's objects."""
    records = []
    for value in array:
        if isinstance(value, dict) and not _has_text_key(value, text_column):
            arrays = {
                key: child for key, child in _find_text_children(value, text_column).items() if type(child) is list
            }
            is_named = text_column or _rank_keys(arrays, None) is NameMatch.NARRATIVE
            if arrays and (is_named or not _has_long_string(value)):
                parent = {key: child for key, child in value.items() if key not in arrays}
                children = _expand_array(list(chain.from_iterable(arrays.values())), text_column)
                records += [parent | child if isinstance(child, dict) else child for child in children]
                continue
        records.append(value)
    return records


def _has_text_key(value: dict[str, Any], text_column: str | None) -> bool:
    return any(match_text_name(key, text_column) for key, child in value.items() if isinstance(child, str | None))


def _find_text_children(value: dict[str, Any], text_column: str | None) -> dict[str, Any]:
    return {key: child for key, child in value.items() if _rank_keys(child, text_column)}


def _rank_keys(value: Any, text_column: str | None) -> NameMatch:
    """Return the best match among the keys of strings at any depth. A nested `text` is only a generic match."""
    if isinstance(value, list):
        return max((_rank_keys(child, text_column) for child in value), default=NameMatch.NONE)
    if not isinstance(value, dict):
        return NameMatch.NONE
    matches = {
        match_text_name(key, text_column) if isinstance(child, str) else _rank_keys(child, text_column)
        for key, child in value.items()
    }
    return max((NameMatch.GENERIC if match is NameMatch.TEXT else match for match in matches), default=NameMatch.NONE)


def _contains_array(value: Any) -> bool:
    """Return whether `value` is an array of objects, or an object with one at any depth."""
    if isinstance(value, dict):
        return any(map(_contains_array, value.values()))
    return isinstance(value, list) and any(isinstance(child, dict) for child in value)


def _has_long_string(value: dict[str, Any]) -> bool:
    """Return whether a field of `value` could be a narrative: a long string that is not a URL, timestamp or token."""
    strings = (child for child in value.values() if isinstance(child, str) and len(child) >= MIN_NARRATIVE_LENGTH)
    return any(string.count(" ") > 3 or not string.isascii() for string in strings)
