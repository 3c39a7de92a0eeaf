"""Builds the table of objects that may recur across documents."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from oonp.errors import OonpError
from oonp.graph import Graph, Object
from oonp.matching.comparisons import Age, BlockingKeys, ComparableValue, ExactValue, Identifier
from oonp.matching.grouping import MAX_GROUPS_PER_PROFILE, Profile, cluster_profiles, compare_profile, compute_score
from oonp.matching.names import PersonName
from oonp.ontology import Ontology
from oonp.ontology.model import Matching
from oonp.ontology.schema import Comparison

_VALUE_TYPES: dict[Comparison, type[ComparableValue]] = {
    "exact": ExactValue,
    "identifier": Identifier,
    "person_name": PersonName,
    "age": Age,
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_COLUMN_TYPES = {
    "group": "int64",
    "class": "string",
    "key": "string",
    "documents": "int64",
    "document": "string",
    "id": "string",
    "score": "float64",
    "reasons": "string",
    "roles": "string",
    "role_dates": "string",
    "date": "datetime64[s]",
}


class _Occurrence(NamedTuple):
    """What the table needs of an object, so that its graph need not stay in memory."""

    position: int
    profile: Profile
    key: str
    document_id: str
    object_id: str
    roles: str | None
    role_dates: str | None
    date: datetime.date | None


class _Candidate(NamedTuple):
    occurrence: _Occurrence
    score: float
    reasons: str


class _ClassMatcher:
    """Collects and groups the objects of one class."""

    def __init__(self, matching: Matching) -> None:
        self._key_names = list(matching.keys)
        comparisons = {**matching.keys, **matching.checks}
        self._value_types = {name: _VALUE_TYPES[comparison] for name, comparison in comparisons.items()}
        self._occurrences: dict[Profile, list[_Occurrence]] = defaultdict(list)

    def has_keys(self, obj: Object) -> bool:
        return all(obj.get_facts(name) for name in self._key_names)

    def add(self, obj: Object, graph: Graph, roles: list[str], role_dates: list[str], position: int) -> None:
        """Store `obj`, which has a fact for every key, unless one of those facts is a placeholder."""
        # A document states an age as of its own date or as of the events that it narrates.
        years = [int(date[:4]) for date in role_dates] + ([graph.date.year] if graph.date else [])
        year_range = (min(years), max(years)) if years else None
        profile = tuple(
            value_type.parse(facts[0], year_range) if (facts := obj.get_facts(name)) else None
            for name, value_type in self._value_types.items()
        )
        if all(profile[: len(self._key_names)]):
            key_facts = (obj.get_facts(name)[0] for name in self._key_names)
            key = ", ".join(graph.get_source_text(fact) or str(fact.value) for fact in key_facts)
            role_cells = "; ".join(roles) or None, "; ".join(role_dates) or None
            self._occurrences[profile].append(
                _Occurrence(position, profile, key, graph.id, obj.id, *role_cells, graph.date)
            )

    def find_groups(self) -> Iterator[list[_Candidate]]:
        """Yield the members of each group that spans two or more documents, in input order."""
        clustering = cluster_profiles({profile: self._get_blocking_keys(profile) for profile in self._occurrences})
        for group in clustering.groups:
            members = sorted(occurrence for profile in group.profiles for occurrence in self._occurrences[profile])
            if len({member.document_id for member in members}) > 1:
                yield list(self._score_members(members, clustering.group_counts))

    def _get_blocking_keys(self, profile: Profile) -> BlockingKeys:
        typed_values = zip(self._value_types.values(), profile, strict=True)
        return tuple(level for value_type, value in typed_values for level in value_type.get_blocking_keys(value))

    def _score_members(self, members: list[_Occurrence], group_counts: dict[Profile, int]) -> Iterator[_Candidate]:
        """Score each member against the values that the group has in other documents."""
        names = list(self._value_types)
        documents_by_value: list[dict[ComparableValue, set[str]]] = [defaultdict(set) for _ in names]
        for member in members:
            for value, documents in zip(member.profile, documents_by_value, strict=True):
                if value is not None:
                    documents[value].add(member.document_id)
        for member in members:
            own_document = {member.document_id}
            other_values = [
                [value for value, document_ids in documents.items() if document_ids != own_document]
                for documents in documents_by_value
            ]
            agreements = compare_profile(member.profile, other_values) or {}
            reasons = [f"{names[index]}: {agreement.reason}" for index, agreement in agreements.items()]
            if (group_count := group_counts[member.profile]) > 1:
                reasons.append(f"fits {group_count}{' or more' * (group_count > MAX_GROUPS_PER_PROFILE)} groups")
            yield _Candidate(member, round(compute_score(agreements.values()) / group_count, 2), "; ".join(reasons))


def find_recurring_objects(graphs: Iterable[Graph], ontology: Ontology) -> pd.DataFrame:
    """Return one row for each object of `graphs` and each group of objects from other documents that it may equal.

    `ontology` says what identifies the objects of each class: its `matching`, or else its `identity`. A graph that
    has `duplicate_of` is skipped. Raises `OonpError` if a graph has a class or property that `ontology` lacks.
    """
    matchers = {
        name: _ClassMatcher(cls.matching or Matching(dict.fromkeys(cls.identity, "exact"), {}))
        for name, cls in ontology.classes.items()
        if cls.matching or cls.identity
    }
    if not matchers:
        raise OonpError(f"no class of the ontology {ontology.name} has an identity key; give one a 'matching' key")
    _collect_occurrences(graphs, ontology, matchers)
    groups = [
        (len({candidate.occurrence.document_id for candidate in candidates}), class_name, candidates)
        for class_name, matcher in matchers.items()
        for candidates in matcher.find_groups()
    ]
    groups.sort(key=lambda group: (-group[0], [candidate.occurrence.position for candidate in group[2]]))
    rows = (
        (
            number,
            class_name,
            member.key,
            document_count,
            member.document_id,
            member.object_id,
            score,
            reasons,
            member.roles,
            member.role_dates,
            member.date,
        )
        for number, (document_count, class_name, candidates) in enumerate(groups, 1)
        for member, score, reasons in candidates
    )
    return pd.DataFrame(rows, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)


def _collect_occurrences(graphs: Iterable[Graph], ontology: Ontology, matchers: dict[str, _ClassMatcher]) -> None:
    visited_documents = set()
    position = 0
    for graph in graphs:
        if graph.duplicate_of is not None or (document := (graph.id, hash(graph.text))) in visited_documents:
            continue
        visited_documents.add(document)
        dates = {obj.id: _list_iso_dates(obj, graph, ontology) for obj in graph.objects}
        incoming_links = defaultdict(list)
        for link in graph.links:
            incoming_links[link.target].append(link)
        for obj in graph.objects:
            if (matcher := matchers.get(obj.cls)) and matcher.has_keys(obj):
                roles = sorted({link.type for link in incoming_links[obj.id]})
                role_dates = sorted({date for link in incoming_links[obj.id] for date in dates[link.source]})
                matcher.add(obj, graph, roles, role_dates, position := position + 1)


def _list_iso_dates(obj: Object, graph: Graph, ontology: Ontology) -> list[str]:
    """Return the resolved values of the `date` properties of `obj`, after checking that it fits `ontology`."""
    cls = ontology.classes.get(obj.cls)
    if cls is None or not obj.properties.keys() <= cls.properties.keys():
        raise OonpError(f"{graph.id}: {obj.id} does not fit the ontology {ontology.name}; pass the graphs' ontology")
    facts = (fact for name in obj.properties if cls.fields[name].type == "date" for fact in obj.get_facts(name))
    return [match[0] for fact in facts if (match := _ISO_DATE.match(str(fact.value)))]
