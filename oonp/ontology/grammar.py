"""An ontology as a grammar in ASDL: a class is a constructor, and its properties and links are fields."""

import re

from oonp.ontology.model import Field, ObjectClass, Ontology

CARDINALITY_SUFFIXES = {"one": "", "optional": "?", "many": "*"}


def format_asdl(ontology: Ontology) -> str:
    """Return `ontology` as an ASDL module.

    The primitive types are those of span properties, `mention`, and `reference`, which names another object.
    """
    roots = [cls for cls in ontology.classes.values() if cls.name not in ontology.nested]
    types = {"document": ["Document(object* objects)"], "object": list(map(_format_constructor, roots))}
    for field in ontology.fields.values():
        if field.nested:
            types[_get_type_name(field)] = [_format_constructor(ontology.classes[target]) for target in field.targets]
        elif field.kind == "category":
            types[_get_type_name(field)] = [_to_identifier(str(value)).capitalize() for value in field.values]
    rules = (f"    {name} = " + f"\n    {' ' * len(name)} | ".join(options) for name, options in types.items())
    return "\n".join([f"module {_to_identifier(ontology.name)} {{", *rules, "}"])


def _format_constructor(cls: ObjectClass) -> str:
    fields = [
        f"{_get_type_name(field)}{CARDINALITY_SUFFIXES[field.cardinality]} {_to_identifier(name)}"
        for name, field in cls.fields.items()
    ]
    return f"{_to_identifier(cls.name)}({', '.join(fields if cls.implicit else ['mention* mentions', *fields])})"


def _get_type_name(field: Field) -> str:
    if field.nested or field.kind == "category":
        return _to_identifier(field.key).lower()
    return "reference" if field.kind == "link" else field.type


def _to_identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)
