"""Converts YAML to plain data in which scalars stay strings, so that `no`, `on` and `007` mean what they say."""

from typing import Any

import yaml

type KeyPath = tuple[str | int, ...]
"""The mapping keys and sequence indices that lead from the root of the file to a node."""

# Aliases can expand a small file exponentially, or without end.
MAX_NODES = 500_000
MAX_DEPTH = 20

# The attributes of a spaCy token pattern whose values are booleans or integers.
_TYPED_ATTRIBUTE_PREFIXES = ("IS_", "LIKE_", "LENGTH", "SPACY", "SENT_START")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_MERGE_TAG = "tag:yaml.org,2002:merge"


class OntologyError(Exception):
    """An error at `key_path`, which the loader reports with its line number."""

    def __init__(self, key_path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.key_path = key_path


class YamlTree:
    """Converts the nodes of one YAML document, and records the line number of each."""

    def __init__(self) -> None:
        self._line_numbers: dict[KeyPath, int] = {}
        self._node_count = 0

    def get_line_number(self, key_path: KeyPath) -> int:
        """Return the line number of `key_path`, or of its longest prefix that the document has."""
        prefixes = (key_path[:length] for length in range(len(key_path), 0, -1))
        return next((self._line_numbers[prefix] for prefix in prefixes if prefix in self._line_numbers), 1)

    def convert_node(self, node: yaml.Node | None, key_path: KeyPath = ()) -> Any:
        """Return `node` as lists, dicts and strings. A key without a value has an empty dict."""
        self._node_count += 1
        if self._node_count > MAX_NODES or len(key_path) > MAX_DEPTH:
            raise OntologyError(key_path[:1], "too large or too deep once aliases are expanded; simplify it")
        if isinstance(node, yaml.SequenceNode):
            self._line_numbers |= {
                (*key_path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)
            }
            return [self.convert_node(item, (*key_path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, key_path)
        if node is None or (node.value == "" and node.tag.endswith(":null")):
            return {}
        if _is_typed_pattern_value(key_path):
            return int(node.value) if node.value.isdecimal() else _BOOLEANS.get(node.value.lower(), node.value)
        return node.value

    def _convert_mapping(self, node: yaml.MappingNode, key_path: KeyPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if key.tag == _MERGE_TAG:
                sources = value.value if isinstance(value, yaml.SequenceNode) else [value]
                if not all(isinstance(source, yaml.MappingNode) for source in sources):
                    self._line_numbers[*key_path, key.value] = key.start_mark.line + 1
                    raise OntologyError((*key_path, key.value), "a merge key takes a mapping or a list of mappings")
                for source in reversed(sources):  # an earlier source overrides a later one
                    merged |= self.convert_node(source, key_path)
        explicit: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise OntologyError(key_path, "a key is not plain text; quote text that contains '?' or brackets")
            if key.tag != _MERGE_TAG:
                self._line_numbers[*key_path, key.value] = key.start_mark.line + 1
                if key.value in explicit:
                    raise OntologyError((*key_path, key.value), "this key is given twice; merge or rename one")
                explicit[key.value] = self.convert_node(value, (*key_path, key.value))
        return merged | explicit


def _is_typed_pattern_value(key_path: KeyPath) -> bool:
    """Return whether `key_path` passes through `patterns`, two indices and a boolean or integer token attribute."""
    return any(
        key_path[index] == "patterns"
        and isinstance(key_path[index + 1], int)
        and str(attribute).upper().startswith(_TYPED_ATTRIBUTE_PREFIXES)
        for index, attribute in enumerate(key_path[3:])
    )
