"""The graph format, which labels and predictions share."""

import datetime
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from oonp.errors import OonpError, format_validation_error
from oonp.graph.actions import Action

if TYPE_CHECKING:
    import networkx as nx

FORMAT = 1
MAX_CHARACTERS = 2_000_000
# Ctrl-C can interrupt a serializer that is written in Python, and Pydantic would report that as an invalid value.
_ISO_DATE = PlainSerializer(datetime.date.isoformat, return_type=str | None, when_used="unless-none")


def check_text(text: str) -> None:
    """Raise `OonpError` if `text` is longer than `MAX_CHARACTERS` or holds a lone surrogate."""
    if len(text) > MAX_CHARACTERS:
        raise OonpError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise OonpError(f"the text is not valid Unicode at offset {error.start}; check its encoding") from None


class _Record(BaseModel):
    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class Fragment(_Record):
    """One piece of a discontinuous mention."""

    start: int
    end: int


class SuppliedSpan(_Record):
    """A labelled span that another tool supplies with a document."""

    start: int
    end: int
    label: str


class Mention(_Record):
    """A span of the text that refers to an object."""

    text: str
    start: int
    end: int
    fragments: list[Fragment] | None = None

    @property
    def fragment_offsets(self) -> list[tuple[int, int]]:
        """The offsets of each fragment, or of the whole mention if it is continuous."""
        return [(fragment.start, fragment.end) for fragment in self.fragments or ()] or [(self.start, self.end)]


class Fact(_Record):
    """One value of a property. It has offsets if it was taken from the text, and none if it is a category."""

    value: bool | int | float | str
    start: int | None = None
    end: int | None = None
    currency: str | None = None
    unit: str | None = None
    approximate: bool | None = None
    confidence: float | None = None


class Object(_Record):
    """An instance of an ontology class, with its mentions and property values."""

    id: str
    cls: str = Field(alias="class")
    mentions: list[Mention] = Field(default_factory=list)
    properties: dict[str, Fact | list[Fact]] = Field(default_factory=dict)
    confidence: float | None = None

    @property
    def name(self) -> str | None:
        """The display name: the first mention that is also one of its values, or else its first mention."""
        value_offsets = {(fact.start, fact.end) for _, fact in self.list_facts()}
        naming_mentions = [mention for mention in self.mentions if (mention.start, mention.end) in value_offsets]
        return (naming_mentions or self.mentions)[0].text if self.mentions else None

    def get_facts(self, name: str) -> list[Fact]:
        """Return the facts of the property `name` as a list, whatever its cardinality."""
        facts = self.properties.get(name, [])
        return facts if isinstance(facts, list) else [facts]

    def list_facts(self) -> list[tuple[str, Fact]]:
        """Return every fact, with the name of its property."""
        return [
            (name, fact)
            for name, facts in self.properties.items()
            for fact in (facts if isinstance(facts, list) else (facts,))
        ]

    def list_offsets(self) -> list[tuple[int, int]]:
        """Return the offsets of the mentions, followed by those of the span values."""
        values = [
            (fact.start, fact.end) for _, fact in self.list_facts() if fact.start is not None and fact.end is not None
        ]
        return [*((mention.start, mention.end) for mention in self.mentions), *values]


class Link(_Record):
    """A typed edge. `start` and `end` span its evidence, and `until` is the offset at which it ended."""

    source: str
    type: str
    target: str
    start: int | None = None
    end: int | None = None
    until: int | None = None
    confidence: float | None = None


class Document(_Record):
    """A text to parse. `date` and `meta` are copied to its graph.

    Attributes:
        date: The report's date, against which `Tuesday` or `last night` is resolved.
        meta: Any JSON values, such as the other columns of a table.
        spans: Spans from another tool, which the reader adds to its candidates.
    """

    id: str
    text: str
    date: Annotated[datetime.date | None, _ISO_DATE] = None
    meta: dict[str, Any] | None = None
    spans: list[SuppliedSpan] | None = None

    @field_validator("date", mode="before")
    @classmethod
    def _parse_date(cls, date: object) -> object:
        """Accept a date, a datetime or an ISO 8601 string of either. Pydantic would read a number as a timestamp."""
        if isinstance(date, str):
            date = datetime.datetime.fromisoformat(date)
        if date is not None and not isinstance(date, datetime.date):
            raise ValueError(f"expected a date or an ISO 8601 string, not {type(date).__name__}")
        return date.date() if isinstance(date, datetime.datetime) else date

    @model_validator(mode="after")
    def _check_spans(self) -> Self:
        for span in self.spans or ():
            self._check_offsets(span, "the span {!r}", span.label)
        return self

    def _check_offsets(self, record: SuppliedSpan | Mention | Fact | Link, description: str, *names: str) -> None:
        start, end = record.start, record.end
        if start is None and end is None:
            return
        if start is None or end is None or not 0 <= start < end <= len(self.text):
            rule = f"give 0 <= start < end <= {len(self.text)}, in code points"
            raise ValueError(f"{description.format(*names)} has the offsets {start}-{end}; {rule}")


class ParserRecord(_Record):
    """The model (or, without one, the ontology) and the options with which `oonp parse` made a graph."""

    model: str
    sha256: str
    options: dict[str, bool | float | str] | None = None


class Graph(Document):
    """A document with its objects and links."""

    objects: list[Object] = Field(default_factory=list)
    links: list[Link] = Field(default_factory=list)
    trace: list[Action] | None = None
    format: int | None = None
    parsed_by: ParserRecord | None = None
    duplicate_of: str | None = None
    """The id of the first graph in the same output that has the same text."""

    @field_validator("date", mode="wrap")
    @classmethod
    def _ignore_foreign_date(cls, date: object, handler: ValidatorFunctionWrapHandler) -> datetime.date | None:
        """Format 1 allows unknown keys, so a stored graph may have a `date` of its own in any notation."""
        try:
            return handler(date)
        except ValidationError:
            return None

    @field_validator("format")
    @classmethod
    def _check_format(cls, version: int | None) -> int | None:
        if version is not None and version > FORMAT:
            raise ValueError(f"written in format {version}, and this release reads {FORMAT}; upgrade oonp")
        return version

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        ids: set[str] = set()
        for obj in self.objects:
            if obj.id in ids:
                raise ValueError(f"two objects have the id {obj.id!r}; ids must be unique")
            ids.add(obj.id)
            for mention in obj.mentions:
                self._check_offsets(mention, "a mention of {!r}", obj.id)
                if mention.fragments and not all(
                    mention.start <= start < end <= mention.end for start, end in mention.fragment_offsets
                ):
                    raise ValueError(f"a mention of {obj.id!r} has a fragment outside its start and end")
            for name, fact in obj.list_facts():
                self._check_offsets(fact, "{!r} of {!r}", name, obj.id)
        for link in self.links:
            self._check_offsets(link, "the link {!r}", link.type)
            for object_id in (link.source, link.target):
                if object_id not in ids:
                    raise ValueError(f"the link {link.type!r} names {object_id!r}; add that object or correct the id")
        return self

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Return the graph that `data` describes, the inverse of `to_dict`. Raises `OonpError` if it is malformed."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise OonpError(format_validation_error(error)) from None

    def to_dict(self) -> dict[str, Any]:
        """Return the graph as JSON-compatible data, without absent keys."""
        return self.model_dump(exclude_none=True)

    def to_json(self) -> str:
        """Return the graph as one line of JSON, without a line terminator."""
        return self.model_dump_json(exclude_none=True)

    def to_networkx(self) -> nx.MultiDiGraph:
        """Return a node for each object and an edge for each link, with their JSON entries as attributes."""
        import networkx as nx  # slow to import, and most commands do not need it

        data = self.to_dict()
        objects, links = data.pop("objects"), data.pop("links")
        network = nx.MultiDiGraph(**data)
        network.add_nodes_from((obj.pop("id"), obj) for obj in objects)
        network.add_edges_from((link.pop("source"), link.pop("target"), link) for link in links)
        return network

    def get_source_text(self, fact: Fact) -> str | None:
        """Return the text at the offsets of `fact`, or None if it is a category."""
        return None if fact.start is None else self.text[fact.start : fact.end]
