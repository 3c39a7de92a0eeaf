"""The schema of an ontology file. `resolution` checks what the names in it refer to."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

Cardinality = Literal["one", "optional", "many"]
Operation = Literal["write_once", "overwrite", "append", "remove"]
Comparison = Literal["exact", "identifier", "person_name", "age"]
Name = Annotated[str, StringConstraints(pattern=r"^[^\W\d][\w-]*$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# The loader reads a key without a value as an empty mapping.
Description = Annotated[str, BeforeValidator(lambda value: "" if value == {} else value)]


def _convert_to_list(value: Any) -> Any:
    """Let `to: Person` stand for `to: [Person]`, and a key without a value for an empty list."""
    return [value] if isinstance(value, str) else value or []


type OneOrMore[T] = Annotated[list[T], BeforeValidator(_convert_to_list)]


def _add_empty_descriptions(values: Any) -> Any:
    """Convert a list of category values, or a single value, to a mapping from value to description."""
    if isinstance(values, dict):
        return values
    values = _convert_to_list(values)
    if not all(isinstance(value, str) for value in values):
        raise ValueError("expected a list of values, or 'value: description' entries without dashes")
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice; remove one")
    return dict.fromkeys(values, "")


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    description: Description = ""

    @model_validator(mode="before")
    @classmethod
    def _convert_null(cls, data: Any) -> Any:
        """Let `Person: null`, as YAML libraries write an entry without settings, stand for `Person: {}`."""
        return {} if data in ("null", "~") else data


class LexiconSpec(Spec):
    words: OneOrMore[Text] = []
    patterns: list[list[dict[str, Any]]] = []


class FieldSpec(Spec):
    operations: OneOrMore[Operation] | None = None
    when: dict[Name, OneOrMore[Text]] = {}
    inferred: bool = False


class PropertySpec(FieldSpec, LexiconSpec):
    type: Name
    cardinality: Cardinality = "optional"
    values: Annotated[dict[Text, Description], BeforeValidator(_add_empty_descriptions)] = {}
    cues: dict[Text, OneOrMore[Text]] = {}
    derive: Literal["first_mention"] | None = None


class LinkSpec(FieldSpec):
    to: OneOrMore[Name] = Field(min_length=1)
    cardinality: Cardinality = "many"
    symmetric: bool = False
    evidence: bool = False
    cues: OneOrMore[Text] = []


class MatchingSpec(Spec):
    keys: dict[Name, Comparison] = Field(min_length=1)
    checks: dict[Name, Comparison] = {}


class ClassSpec(LexiconSpec):
    extends: Name | None = None
    abstract: bool = False
    implicit: bool | None = None
    properties: dict[Name, PropertySpec] = {}
    links: dict[Name, LinkSpec] = {}
    operations: OneOrMore[Operation] | None = None
    exclusive: list[list[Name]] = []
    identity: OneOrMore[Name] | None = None
    matching: MatchingSpec | None = None
    must_be_linked: bool | None = None


class RuleSpec(Spec):
    conditions: OneOrMore[Text] = Field(alias="if", min_length=1)
    conclusion: Text = Field(alias="then")


class OntologySpec(Spec):
    name: Text
    language: Text = "en"
    classes: dict[Name, ClassSpec] = Field(min_length=1)
    features: dict[Name, LexiconSpec] = {}
    rules: list[RuleSpec] = []
