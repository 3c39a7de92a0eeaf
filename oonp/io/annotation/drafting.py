"""Drafts an ontology from labelled documents, for the user to refine."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import yaml

from oonp.errors import OonpError
from oonp.io.annotation.markup import Markup, to_ontology_name
from oonp.ontology import parse_ontology

_HEADER = "# Drafted from labels. Set the name and the language, and add cardinalities and constraints.\n"


def draft_ontology(markups: Iterable[Markup], same_as: str) -> str:
    """Return YAML with a class per label, a category per attribute, and a link per relation other than `same_as`.

    Raises `OonpError` if the labels of `markups` give no valid ontology.
    """
    values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    targets: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    labels: set[str] = set()
    for markup in markups:
        labels_by_id = {region.id: region.label for region in markup.regions}
        labels.update(labels_by_id.values())
        for region in markup.regions:
            for name, value in region.attributes:
                values[region.label][name].add(value)
        for name, source, target in markup.relations:
            if name != same_as and source in labels_by_id and target in labels_by_id:
                targets[labels_by_id[source]][name].add(to_ontology_name(labels_by_id[target]))
    if not labels:
        raise OonpError("no document has a labelled region, so there is no class to draft")
    classes = {}
    for label in sorted(labels):
        properties = {name: _draft_category(category_values) for name, category_values in values[label].items()}
        links = {name: {"to": sorted(target_names)} for name, target_names in targets[label].items()}
        sections = {"properties": _convert_keys(properties), "links": _convert_keys(links)}
        classes[label] = {key: section for key, section in sections.items() if section}
    data = {"name": "draft", "language": "en", "classes": _convert_keys(classes)}
    source = _HEADER + yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
    return parse_ontology(source, "the draft").source


def _draft_category(values: set[str]) -> dict[str, Any]:
    return {"type": "boolean"} if values <= {"true", "false"} else {"type": "category", "values": sorted(values)}


def _convert_keys(entries: dict[str, Any]) -> dict[str, Any]:
    """Return `entries`, sorted, with valid ontology names as keys. Raises `OonpError` if two keys get one name."""
    keys_by_name: dict[str, str] = {}
    for key in sorted(entries):
        name = to_ontology_name(key)
        if (other_key := keys_by_name.setdefault(name, key)) != key:
            raise OonpError(f"the labels {other_key!r} and {key!r} would both be named {name}; rename one")
    return {name: entries[key] for name, key in keys_by_name.items()}
