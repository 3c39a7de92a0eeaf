"""Loads an ontology from YAML, and reports an error with its file, line and key path."""

from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from oonp.bundled import ONTOLOGY, find_model, list_bundled_models
from oonp.errors import OonpError, suggest_name
from oonp.files import read_text
from oonp.ontology.model import Ontology
from oonp.ontology.resolution import resolve_ontology
from oonp.ontology.schema import OntologySpec
from oonp.ontology.yaml_tree import KeyPath, OntologyError, YamlTree


def find_ontology_file(path: str | Path) -> Path:
    """Return the YAML file for `path`: an ontology file, a model directory or a bundled model's name."""
    if Path(path).is_dir():
        return find_model(path) / ONTOLOGY
    if Path(path).exists() or not str(path).isidentifier():
        return Path(path)
    if str(path) not in list_bundled_models():
        suggestion = suggest_name(str(path), list_bundled_models())
        raise OonpError(f"{path}: not an ontology file, a model directory or a bundled model; {suggestion}")
    return find_model(str(path)) / ONTOLOGY


def load_ontology(path: str | Path) -> Ontology:
    """Load the ontology of `path`: an ontology file, a model directory or a bundled model's name.

    Raises `OonpError`, with the file and line, if the ontology is invalid.
    """
    file = find_ontology_file(path)
    return parse_ontology(read_text(file), str(file))


def parse_ontology(source: str, origin: str = "ontology") -> Ontology:
    """Parse the YAML text `source`. An `OonpError` for invalid input starts with `origin`."""
    tree = YamlTree()
    try:
        # Text pasted from a web page has no-break spaces where YAML needs plain ones.
        data = tree.convert_node(yaml.compose(source.replace("\u00a0", " "), yaml.SafeLoader))
        return resolve_ontology(_validate_schema(data), source)
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "check the indentation (spaces only), and quote text that contains ':', '?' or '#'"
        raise OonpError(f"{origin}:{line_number}: not valid YAML: {error.problem}; {hint}") from None
    except yaml.YAMLError, RecursionError:
        raise OonpError(f"{origin}: not valid YAML; remove control characters and deep nesting") from None
    except OntologyError as error:
        location = ".".join(" ".join(str(key).split()) for key in error.key_path) or "top level"
        raise OonpError(f"{origin}:{tree.get_line_number(error.key_path)}: {location}: {error}") from None


def _validate_schema(data: Any) -> OntologySpec:
    try:
        return OntologySpec.model_validate(data)
    except ValidationError as error:
        # A misspelt key is the likeliest cause of a missing one, so it is reported first.
        details = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        key_path = tuple(key for key in details["loc"] if key != "[key]")
        match details["type"]:
            case "extra_forbidden":
                message = f"unknown key; {suggest_name(str(key_path[-1]), _list_allowed_keys(key_path[:-1]))}"
            case "missing":
                message = "this key is required; add it"
            case "model_type" | "dict_type":
                message = "expected 'key: value' entries here"
            case "string_pattern_mismatch":
                message = "a name starts with a letter, and contains only letters, digits, '_' and '-'"
            case _:
                message = details["msg"].removeprefix("Value error, ")
        raise OntologyError(key_path, message) from None


def _list_allowed_keys(key_path: KeyPath) -> list[str]:
    """Return the keys that the schema allows in the mapping at `key_path`."""
    model: type[BaseModel] = OntologySpec
    # A section is followed by a name or an index, unless it is the last key and holds a single entry.
    for section in key_path[::2]:
        type_arguments = get_args(model.model_fields[str(section)].annotation)
        model = next(type_ for type_ in type_arguments if isinstance(type_, type) and issubclass(type_, BaseModel))
    return [field.alias or name for name, field in model.model_fields.items()]
