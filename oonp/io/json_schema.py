"""A JSON Schema for the graphs of one ontology."""

from typing import Any

from oonp.graph import Graph
from oonp.ontology import Field, ObjectClass, Ontology

_VALUE_TYPES = {"integer": ["integer", "string"], "number": ["number", "string"], "money": ["number", "string"]}


def json_schema(ontology: Ontology) -> dict[str, Any]:
    """Return a JSON Schema for the graphs of `ontology`.

    It covers classes, properties and link types. Constraints that involve several objects need `oonp check`.
    """
    schema = Graph.model_json_schema(by_alias=True)
    definitions = schema["$defs"]
    definitions["Object"]["oneOf"] = [_build_class_schema(cls) for cls in ontology.classes.values()]
    link_types = sorted({field.name for field in ontology.fields.values() if field.kind == "link"})
    definitions["Link"]["properties"]["type"] = {"enum": link_types} if link_types else False
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema | {"title": ontology.name}


def _build_class_schema(cls: ObjectClass) -> dict[str, Any]:
    required = [name for name, field in cls.properties.items() if field.required and not field.when]
    properties = {
        "properties": {name: _build_property_schema(field) for name, field in cls.properties.items()},
        "required": required,
        "additionalProperties": False,
    }
    mentions = {"maxItems": 0} if cls.implicit else {"minItems": 1}
    return {
        "title": cls.name,
        "description": cls.description,
        "properties": {"class": {"const": cls.name}, "mentions": mentions, "properties": properties},
        "required": [*([] if cls.implicit else ["mentions"]), *(["properties"] if required else [])],
    }


def _build_property_schema(field: Field) -> dict[str, Any]:
    fact: dict[str, Any] = {"type": "object", "description": field.description}
    if field.kind == "category":
        fact["properties"] = {"value": {"enum": list(field.values)}}
    else:
        fact |= {
            "properties": {"value": {"type": _VALUE_TYPES.get(field.type, "string")}},
            "required": ["start", "end"],
        }
    return {"type": "array", "items": fact} if field.many else fact
