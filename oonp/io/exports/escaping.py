"""Encodes users' text for XML, file names and case-insensitive identifiers."""

import re
from collections.abc import Iterable, Mapping

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_PICTURES_OFFSET = 0x2400


def replace_invalid_xml_characters(text: str) -> str:
    """Replace each character that XML cannot hold with one visible character, so that offsets stay valid."""
    return _INVALID_XML_CHARACTER.sub(
        lambda match: chr(_CONTROL_PICTURES_OFFSET + ord(match[0])) if match[0] < " " else "\ufffd", text
    )


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Return `names` with `_2`, `_3` and so on appended to each one that equals an earlier one, ignoring case."""
    unique_names: dict[str, str] = {}
    for name in names:
        candidate, count = name, 1
        while candidate.casefold() in unique_names:
            count += 1
            candidate = f"{name}_{count}"
        unique_names[candidate.casefold()] = candidate
    return list(unique_names.values())


def sanitize_keys[T](mapping: Mapping[str, T], max_length: int = 100) -> dict[str, T]:
    """Return `mapping` with keys that are valid, distinct file and sheet names of at most `max_length` characters."""
    stems = (re.sub(r"^\.|[^\w.-]", "_", key)[: max_length - len("_999")] or "_" for key in mapping)
    return dict(zip(deduplicate_names(stems), mapping.values(), strict=True))
