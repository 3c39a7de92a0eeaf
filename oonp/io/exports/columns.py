"""Turns objects into table cells.

The columns of a class depend on all its objects. So each object is first encoded as a record while a `ClassProfile`
observes it, and an `ObjectLayout` decodes the records into rows once the last graph has been read.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, NamedTuple

from oonp.graph import Fact, Graph, Object
from oonp.io.exports.table import CellType, Column, cast_cell, classify_value, infer_cell_type
from oonp.ontology import Field, ObjectClass

type FactRecord = tuple[Any, ...]
"""One cell for each of `_SUFFIXES`."""
type ObjectRecord = tuple[str, str | None, dict[str, list[FactRecord]], float | None]
"""An object's id, name, facts by property, and confidence."""

_SUFFIXES = ("", "_currency", "_unit", "_approximate", "_text", "_date", "_time")
_VALUE, _CURRENCY, _UNIT, _APPROXIMATE, _TEXT, _DATE, _TIME = range(len(_SUFFIXES))
_RESERVED_NAMES = ("document", "class", "id", "confidence")
_NUMERIC_TYPES = (CellType.INTEGER, CellType.FLOAT)
_ISO_DATE_TIME = re.compile(r"(?P<date>\d{4}-\d\d-\d\d)?(?:(?(date)T)(?P<time>\d\d:\d\d(?::\d\d)?))?")
# For each span type of an ontology, the types of its cells besides the source text.
_DECLARED_TYPES: dict[str, dict[int, type]] = {
    "text": {_VALUE: str},
    "integer": {_VALUE: int, _APPROXIMATE: bool},
    "number": {_VALUE: float, _UNIT: str, _APPROXIMATE: bool},
    "money": {_VALUE: float, _CURRENCY: str, _APPROXIMATE: bool},
    "date": {_VALUE: str, _DATE: datetime.date, _TIME: datetime.time},
}


def _encode_fact(graph: Graph, fact: Fact) -> FactRecord:
    text = graph.get_source_text(fact)
    approximate = bool(fact.approximate) if text is not None and _is_number(fact.value) else None
    return fact.value, fact.currency, fact.unit, approximate, text, *_parse_date_and_time(fact.value)


def _is_number(value: object) -> bool:
    return not isinstance(value, str | bool) and classify_value(value) is not str


def _parse_date_and_time(value: object) -> tuple[datetime.date | None, datetime.time | None]:
    if isinstance(value, str) and (match := _ISO_DATE_TIME.fullmatch(value)):
        with suppress(ValueError):
            return (
                datetime.date.fromisoformat(match["date"]) if match["date"] else None,
                datetime.time.fromisoformat(match["time"]) if match["time"] else None,
            )
    return None, None


def _select_date_and_time(facts: list[FactRecord]) -> tuple[datetime.date | None, datetime.time | None]:
    """Return the first date, and the first time that does not belong to another date."""
    date = next((fact[_DATE] for fact in facts if fact[_DATE]), None)
    return date, next((fact[_TIME] for fact in facts if fact[_TIME] and fact[_DATE] in (None, date)), None)


@dataclass
class _PropertyProfile:
    is_list: bool = False
    signatures: set[tuple[type, ...]] = field(default_factory=set)
    """The distinct cell types of the property's fact records."""

    def declare(self, declared: Field) -> None:
        self.is_list |= declared.many
        if declared.kind == "span":
            cell_types = _DECLARED_TYPES[declared.type] | {_TEXT: str}
        else:
            cell_types = {_VALUE: type(declared.values[0])}
        self.signatures.add(tuple(cell_types.get(index, NoneType) for index in range(len(_SUFFIXES))))

    def iter_cell_types(self) -> Iterator[tuple[int, CellType]]:
        """Yield the record index and the type of each cell that is not always null."""
        numbers = [signature for signature in self.signatures if signature[_APPROXIMATE] is bool]
        for index in range(len(_SUFFIXES)):
            if index == _VALUE and numbers:
                # A copied value that is not a number becomes null, so that the column can be summed.
                is_float = any(signature[_VALUE] is float for signature in numbers)
                yield index, CellType.FLOAT if is_float else CellType.INTEGER
            elif (value_types := {signature[index] for signature in self.signatures} - {NoneType}) or index == _VALUE:
                yield index, infer_cell_type(value_types)


class ClassProfile:
    """The properties, cell types and link types of one class, as declared or as observed in its objects."""

    def __init__(self) -> None:
        self.has_mentions = False
        self.properties: dict[str, _PropertyProfile] = defaultdict(_PropertyProfile)
        self.link_targets: dict[str, dict[str, None]] = defaultdict(dict)
        """For each link type, the classes of its targets, as an ordered set."""

    def declare(self, cls: ObjectClass) -> None:
        """Add every field of `cls`, so that it has its columns even if no object has a value for it."""
        self.has_mentions |= not cls.implicit
        for name, declared in cls.properties.items():
            self.properties[name].declare(declared)
        for name, declared in cls.links.items():
            self.link_targets[name] |= dict.fromkeys(declared.targets)

    def encode_object(self, graph: Graph, obj: Object) -> ObjectRecord:
        """Observe `obj`, an object of `graph`, and return its record."""
        self.has_mentions |= bool(obj.mentions)
        facts = {}
        for name, value in obj.properties.items():
            facts[name] = [_encode_fact(graph, fact) for fact in obj.get_facts(name)]
            profile = self.properties[name]
            profile.is_list |= isinstance(value, list)
            profile.signatures.update(tuple(map(classify_value, fact)) for fact in facts[name])
        return obj.id, obj.name, facts, obj.confidence


class _PropertyColumn(NamedTuple):
    column: Column
    property_name: str
    record_index: int
    is_money: bool

    def decode_cell(self, facts: list[FactRecord], is_repeated: bool) -> Any:
        column, _, index, is_money = self
        if not facts or (is_money and is_repeated):
            return [] if column.is_list else None
        if index in (_DATE, _TIME):
            return _select_date_and_time(facts)[index - _DATE]
        values = [fact[index] for fact in facts]
        if index == _VALUE and column.type in _NUMERIC_TYPES:
            values = [value if _is_number(value) else None for value in values]
        elif index == _VALUE:
            return cast_cell(values, column)
        return values if column.is_list else values[0]


class ObjectLayout:
    """The columns for the objects of one or more classes."""

    def __init__(self, profiles: Collection[ClassProfile]) -> None:
        self._has_mentions = any(profile.has_mentions for profile in profiles)
        id_columns = [Column("id"), Column("mention")] if self._has_mentions else [Column("id")]
        reserved_names = {*_RESERVED_NAMES, *(column.name for column in id_columns)}
        self._property_columns = list(_build_property_columns(_merge_properties(profiles), reserved_names))
        self.columns = [
            *id_columns,
            *(entry.column for entry in self._property_columns),
            Column("confidence", CellType.FLOAT),
        ]

    def decode_object(self, record: ObjectRecord, *, is_repeated: bool = False) -> list[Any]:
        """Return one cell for each column. If `is_repeated`, money is left out, so that a sum counts it once."""
        object_id, name, facts, confidence = record
        cells = [entry.decode_cell(facts.get(entry.property_name, []), is_repeated) for entry in self._property_columns]
        return [object_id, name, *cells, confidence] if self._has_mentions else [object_id, *cells, confidence]


def _merge_properties(profiles: Iterable[ClassProfile]) -> dict[str, _PropertyProfile]:
    merged: dict[str, _PropertyProfile] = defaultdict(_PropertyProfile)
    for profile in profiles:
        for name, property_profile in profile.properties.items():
            merged[name].is_list |= property_profile.is_list
            merged[name].signatures |= property_profile.signatures
    return merged


def _build_property_columns(
    properties: dict[str, _PropertyProfile], reserved_names: Iterable[str]
) -> Iterator[_PropertyColumn]:
    """Yield the columns of `properties`. A name that is reserved, or is another property's, gets a trailing `_`."""
    used_names = set(reserved_names)
    for name, profile in properties.items():
        cell_types = dict(profile.iter_cell_types())
        for index, cell_type in cell_types.items():
            column_name = name + _SUFFIXES[index]
            while column_name in used_names or (column_name != name and column_name in properties):
                column_name += "_"
            used_names.add(column_name)
            column = Column(column_name, cell_type, profile.is_list and index not in (_DATE, _TIME))
            yield _PropertyColumn(column, name, index, is_money=index == _VALUE and _CURRENCY in cell_types)
