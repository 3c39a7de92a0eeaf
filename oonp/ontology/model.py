"""A resolved ontology: inheritance is flattened, and every name is known to refer to something."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from oonp.ontology.schema import Cardinality, Comparison

FieldKind = Literal["category", "span", "link"]


@dataclass(frozen=True, eq=False)
class Field:
    """A property or a link. A nested property is a link that owns its targets."""

    owner: str
    """The class that declares the field; its subclasses share the same `Field` instance."""
    name: str
    kind: FieldKind
    type: str
    cardinality: Cardinality
    operations: frozenset[str]
    when: Mapping[str, tuple[str | bool, ...]]
    """The field is allowed only while each of these category properties has one of the given values."""
    description: str = ""
    values: tuple[str | bool, ...] = ()
    value_descriptions: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The description of each category value that has one."""
    targets: tuple[str, ...] = ()
    """The concrete classes that a link may point at."""
    symmetric: bool = False
    evidence: bool = False
    """The link is predicted between one mention of each end, and stores the span that covers both."""
    nested: bool = False
    derived: bool = False
    """The value is the object's first mention."""
    inferred: bool = False
    """Only the ontology's rules write it."""

    @cached_property
    def key(self) -> str:
        return f"{self.owner}.{self.name}"

    @cached_property
    def many(self) -> bool:
        return self.cardinality == "many"

    @cached_property
    def required(self) -> bool:
        return self.cardinality == "one"

    @cached_property
    def is_mutable(self) -> bool:
        """Whether this is a link that can be overwritten or removed later in the text."""
        return self.kind == "link" and not self.operations.isdisjoint({"overwrite", "remove"})

    @cached_property
    def is_predicted(self) -> bool:
        """Whether the policy fills it, as opposed to a derivation or a rule."""
        return not self.derived and not self.inferred

    @cached_property
    def is_queried_per_target(self) -> bool:
        """Whether each target is a separate query for the pair of mentions, if any, that states the link."""
        return self.evidence and self.many and not self.is_mutable

    @property
    def has_evidence(self) -> bool:
        return self.evidence or self.is_mutable


class Matching(NamedTuple):
    """How objects of a class are matched across documents. Each mapping is from property name to comparison."""

    keys: Mapping[str, Comparison]
    """Both objects must have all of these properties, with values that agree."""
    checks: Mapping[str, Comparison]
    """If both objects have one of these properties, its values must agree."""


@dataclass(frozen=True, eq=False)
class ObjectClass:
    """A concrete class, with its inherited fields and constraints."""

    name: str
    ancestors: tuple[str, ...]
    implicit: bool
    fields: Mapping[str, Field]
    exclusive: tuple[frozenset[str], ...]
    identity: tuple[str, ...]
    must_be_linked: bool
    description: str = ""
    matching: Matching | None = None

    @cached_property
    def properties(self) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if field.kind != "link"}

    @cached_property
    def links(self) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if field.kind == "link"}

    @cached_property
    def is_identified_by_mention(self) -> bool:
        """Whether the first mention alone identifies an object, so that equal mentions are one object."""
        return bool(self.identity) and all(self.fields[name].derived for name in self.identity)


@dataclass(frozen=True)
class Lexicon:
    """Words and spaCy token patterns. Their matches are features, and propose spans for the labels in `proposes`."""

    name: str
    words: tuple[str, ...]
    patterns: tuple[list[dict[str, Any]], ...]
    proposes: tuple[str, ...]


class Triple(NamedTuple):
    """`?variable field value`, where the value is a variable for a link and a constant for a category."""

    subject: str
    field: str
    value: str | bool

    @property
    def is_link(self) -> bool:
        return isinstance(self.value, str) and self.value.startswith("?")


class Rule(NamedTuple):
    """Adds `conclusion` for each binding of the variables that satisfies all `conditions`."""

    conditions: tuple[Triple, ...]
    conclusion: Triple


@dataclass(frozen=True, eq=False)
class Ontology:
    """The classes, lexicons and rules of a domain."""

    name: str
    language: str
    classes: Mapping[str, ObjectClass]
    """The concrete classes; abstract ones appear only as `ancestors` and as owners of fields."""
    lexicons: tuple[Lexicon, ...]
    rules: tuple[Rule, ...]
    source: str
    """The YAML text of the ontology, which a model directory stores."""
    description: str = ""

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Every field once, by key."""
        return {field.key: field for cls in self.classes.values() for field in cls.fields.values()}

    @cached_property
    def anchored(self) -> tuple[str, ...]:
        """The names of the classes whose objects have mentions."""
        return tuple(name for name, cls in self.classes.items() if not cls.implicit)

    @cached_property
    def implicit(self) -> tuple[str, ...]:
        """The names of the classes whose objects have no mentions."""
        return tuple(name for name, cls in self.classes.items() if cls.implicit)

    @cached_property
    def nested(self) -> frozenset[str]:
        """The classes whose objects are each owned by exactly one link."""
        return frozenset(target for field in self.fields.values() if field.nested for target in field.targets)

    @cached_property
    def span_labels(self) -> tuple[str, ...]:
        """The labels of spans: the anchored classes, then the keys of the span properties that are not derived."""
        property_keys = (key for key, field in self.fields.items() if field.kind == "span" and not field.derived)
        return (*self.anchored, *property_keys)
