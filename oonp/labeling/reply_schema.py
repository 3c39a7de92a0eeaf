"""The JSON Schema of a reply, which constrains decoding on endpoints with structured output."""

from collections.abc import Container
from typing import Any

from oonp.ontology import Field, ObjectClass, Ontology

type Schema = dict[str, Any]

_STRING = {"type": "string"}


def build_reply_schema(ontology: Ontology) -> Schema:
    """Return the schema of a reply with the classes, properties, category values and link types of `ontology`."""
    link_types = [field.name for field in ontology.fields.values() if field.kind == "link" and field.is_predicted]
    link = _build_object({"source": _STRING, "type": {"enum": sorted(set(link_types))}, "target": _STRING})
    objects = _build_array({"anyOf": [_build_class(cls) for cls in ontology.classes.values()]})
    links = _build_array(link) if link_types else _build_array(_STRING) | {"maxItems": 0}
    return _build_object({"objects": objects, "links": links})


def _build_class(cls: ObjectClass) -> Schema:
    fields = [field for field in cls.properties.values() if field.is_predicted]
    optional_names = [field.name for field in fields if not field.required or field.when]
    entries = {
        "id": _STRING,
        "class": {"enum": [cls.name]},
        "mentions": _build_array(_build_quote("text")) | ({"maxItems": 0} if cls.implicit else {}),
        "properties": _build_object({field.name: _build_property(field) for field in fields}, optional_names),
    }
    optional_keys = ["mentions"] if cls.implicit else []
    if len(optional_names) == len(fields):
        optional_keys.append("properties")
    return _build_object(entries, optional_keys) | {"description": cls.description}


def _build_property(field: Field) -> Schema:
    value = {"enum": list(field.values)} if field.kind == "category" else _build_quote("value")
    descriptions = [field.description, *(f"{name}: {text}" for name, text in field.value_descriptions.items())]
    schema = {"anyOf": [_build_array(value), value]} if field.many else value
    return schema | {"description": "\n".join(filter(None, descriptions))}


def _build_quote(text_key: str) -> Schema:
    return {"anyOf": [_STRING, _build_object({text_key: _STRING, "context": _STRING})]}


def _build_array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _build_object(entries: dict[str, Any], optional_keys: Container[str] = ()) -> Schema:
    required = [key for key in entries if key not in optional_keys]
    return {"type": "object", "properties": entries, "required": required, "additionalProperties": False}
