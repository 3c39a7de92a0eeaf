"""Converts the text of a reply to a graph with offsets."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from oonp.errors import OonpError, format_validation_error
from oonp.graph import Graph, Object
from oonp.io.span_alignment import AlignmentWarning, align_draft, match_name
from oonp.ontology import Ontology

type _Value = bool | int | float | str | None


class MalformedReplyError(Exception):
    """A reply is not JSON with the structure that the prompt asks for."""


class ParsedReply(NamedTuple):
    """A reply's text and its graph, which may violate the ontology."""

    text: str
    graph: Graph
    warnings: list[AlignmentWarning]
    reference_errors: list[str]
    """The repeated ids and the links to unknown ids, which `graph` omits."""


class _Record(BaseModel):
    """Other keys are ignored, so a reply cannot set a confidence or offsets that the text does not support."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Mention(_Record):
    text: str
    context: str | None = None
    start: int | None = None


class _Fact(_Record):
    value: _Value
    context: str | None = None
    start: int | None = None


class _Object(_Record):
    id: str
    cls: str = Field(alias="class")
    mentions: list[str | _Mention] | str | _Mention | None = None
    properties: dict[str, list[_Value | _Fact] | _Value | _Fact] | None = None


class _Link(_Record):
    source: str
    type: str
    target: str


class _Reply(_Record):
    objects: list[_Object]
    links: list[_Link] | None = None


def parse_reply(reply: str, text: str, ontology: Ontology, known_objects: Mapping[str, Object]) -> ParsedReply:
    """Parse `reply` and align its quotes to `text`. Links may name `known_objects`, from earlier chunks.

    Raises `MalformedReplyError` if `reply` contains no JSON object of the expected structure.
    """
    draft = _decode_reply(reply)
    objects: dict[str, dict[str, Any]] = {}
    errors, links = [], []
    id_counts = Counter(obj["id"] for obj in draft["objects"])
    for obj in draft["objects"]:
        if id_counts[obj["id"]] == 1:
            objects[obj["id"]] = obj
        else:  # a link to this id could mean either object
            errors.append(f"{obj['id']}: the id is not unique")
    link_types = {field.name for field in ontology.fields.values() if field.kind == "link"}
    for link in draft.get("links", []):
        object_ids = (link["source"], link["target"])
        for object_id in object_ids:
            if object_id in known_objects:
                objects.setdefault(object_id, {"id": object_id, "class": known_objects[object_id].cls})
        if all(object_id in objects for object_id in object_ids):
            links.append(link | {"type": match_name(link["type"], link_types)})
        else:
            errors.append(f"the link {link['type']} from {link['source']} to {link['target']} names an unknown id")
    try:
        graph, _, warnings = align_draft(
            {"id": "", "text": text, "objects": list(objects.values()), "links": links}, ontology, fuzzy=False
        )
    except OonpError as error:
        raise MalformedReplyError(str(error)) from None
    return ParsedReply(reply, graph, warnings, errors)


def _decode_reply(reply: str) -> dict[str, Any]:
    """Decode the JSON object in `reply`, ignoring a reasoning block, a code fence or prose around it."""
    answer = reply.partition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    try:
        decoded, _ = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))
        return _Reply.model_validate(decoded).model_dump(by_alias=True, exclude_none=True)
    except ValidationError as error:
        raise MalformedReplyError(f"it is not a graph ({format_validation_error(error)})") from None
    except ValueError, RecursionError:
        raise MalformedReplyError("it is not valid JSON") from None
