"""Label Studio's JSON tasks, and the labelling config that goes with them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

import networkx as nx
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from oonp.errors import OonpError, format_validation_error, suggest_name
from oonp.files import read_text
from oonp.io.annotation.markup import (
    SAME_AS,
    SOURCE,
    TARGET,
    UNTIL,
    Markup,
    Region,
    Relation,
    format_category_value,
    get_region_label,
)
from oonp.io.annotation.offsets import align_regions, find_alignment
from oonp.ontology import Ontology

# A Label Studio region is contiguous, so this relation joins the fragments of a discontinuous mention.
_CONTINUED_BY = "continued_by"
_LABELS_CONTROL = "label"
_TEXT_KEY = "text"
# A task whose text is loaded from a URL is exported without that text.
_URL = re.compile(r"(?:[a-z][\w-]*://|/data/)\S+")


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Value(_Record):
    start: Any = None
    end: Any = None
    text: Any = None
    labels: list[str] = []
    choices: list[str] = []


class _Result(_Record):
    type: str
    id: str | None = None
    from_name: str = ""
    to_name: str = _TEXT_KEY
    value: _Value = _Value()
    from_id: str = ""
    to_id: str = ""
    direction: Literal["left", "right", "bi"] | None = None
    labels: list[str] | None = None


class _Annotation(_Record):
    result: list[_Result]
    was_cancelled: bool | None = None
    ground_truth: bool | None = None


class _Task(_Record):
    id: str | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))
    predictions: list[Any] = []


def read_tasks(path: Path) -> list[Any]:
    """Return the tasks in the JSON export at `path`, for `parse_task`."""
    try:
        tasks = json.loads(read_text(path))
    except ValueError, RecursionError:
        raise OonpError(f"{path}: not valid JSON; export the project from Label Studio as JSON") from None
    return tasks if isinstance(tasks, list) else [tasks]


def parse_task(data: Any, number: int, text_key: str | None = None) -> Markup:
    """Return the annotation of the task `data`, or its last prediction if it has no annotation.

    `number` is the document's id if the task has none. `text_key` is the key of the text in the task's `data`; by
    default it is the key whose value matches the regions' quotes.
    """
    if not isinstance(data, dict) or "data" not in data:
        raise OonpError("not a task with a 'data' key; export as JSON, not JSON-MIN")
    try:
        task = _Task.model_validate(data)
        results = _select_annotation(task).result
    except ValidationError as error:
        raise OonpError(f"not a Label Studio task: {format_validation_error(error)}") from None
    regions = _parse_regions(results)
    text_names = list(dict.fromkeys(result.to_name for result in results if result.type == "labels"))
    if len(text_names) > 1:
        raise OonpError(f"has regions in several texts ({', '.join(text_names)}); annotate one text per task")
    text_key = text_key or _find_text_key(task, [*text_names, _TEXT_KEY], list(regions.values()))
    text = task.data.get(text_key)
    if not isinstance(text, str):
        raise OonpError(f"data.{text_key} is not a text; {suggest_name(text_key, task.data)}")
    if _URL.fullmatch(text) and not any(region.quote for region in regions.values()):
        raise OonpError(f"data.{text_key} is a URL; import the texts themselves into Label Studio")
    document_id = next(value for value in (task.data.get("id"), task.id, number) if value is not None)
    markup = Markup(str(document_id), text, _collect_meta(task.data, text_key), list(regions.values()))
    align_regions(text, markup.regions)
    for result in results:
        if result.type == "relation":
            markup.relations += _parse_relations(result)
        elif result.type == "choices" and result.id in regions:
            name = result.from_name.rpartition(":")[2]
            regions[result.id].attributes += [(name, format_category_value(choice)) for choice in result.value.choices]
        elif result.type != "labels":
            scope = "region" if result.id in regions else "document"
            markup.unsupported[result.from_name] = f"the {result.type} result {result.from_name!r} on a {scope}"
    _merge_continued_regions(markup)
    return markup


def _select_annotation(task: _Task) -> _Annotation:
    submitted = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    preferred = [annotation for annotation in submitted if annotation.ground_truth] or submitted
    if len(preferred) > 1:
        raise OonpError("has several annotations; keep one, or mark one as ground truth")
    if preferred:
        return preferred[0]
    # An export may list a task's predictions by their ids alone.
    predictions = [prediction for prediction in task.predictions if isinstance(prediction, dict)]
    if task.annotations or not predictions:
        raise OonpError("was skipped or never annotated; finish it, or exclude it from the export")
    return _Annotation.model_validate(predictions[-1])


def _parse_regions(results: list[_Result]) -> dict[str, Region]:
    regions: dict[str, Region] = {}
    for number, result in enumerate(results, 1):
        if result.type != "labels":
            continue
        region_id, value = result.id or f"result {number}", result.value
        if len(value.labels) != 1 or region_id in regions:
            raise OonpError(
                f"the region {region_id} has {'several labels' if value.labels else 'no label'}; give it one"
            )
        try:
            fragments = [(int(value.start), int(value.end))]
        except TypeError, ValueError, OverflowError:
            raise OonpError(f"the region {region_id} has no character offsets; annotate a <Text> tag") from None
        regions[region_id] = Region(region_id, value.labels[0], fragments, str(value.text) if value.text else None)
    return regions


def _find_text_key(task: _Task, preferred_keys: list[str], regions: list[Region]) -> str:
    """Return the first of `preferred_keys` whose text fits `regions`, or else the only key whose text does."""
    texts = {key: value for key, value in task.data.items() if isinstance(value, str) and key not in ("id", "meta")}
    preferred_keys = [key for key in preferred_keys if key in texts]
    for key in preferred_keys:
        if find_alignment(texts[key], regions) is not None:
            return key
    keys = [
        key for key, text in texts.items() if key not in preferred_keys and find_alignment(text, regions) is not None
    ]
    if len(keys) == 1 and (not preferred_keys or any(region.quote for region in regions)):
        return keys[0]
    if preferred_keys or len(texts) == 1:
        return (preferred_keys or list(texts))[0]  # aligning it reports the region that does not match
    raise OonpError(f"cannot tell which key of 'data' has the text ({', '.join(texts) or 'none'}); pass --text-key")


def _collect_meta(data: dict[str, Any], text_key: str) -> dict[str, Any] | None:
    meta = {key: value for key, value in data.items() if key not in ("id", text_key)}
    if isinstance(meta.get("meta", {}), dict | None):
        nested_meta = meta.pop("meta", None)
        meta |= nested_meta or {}
    return meta or None


def _parse_relations(result: _Result) -> list[Relation]:
    if not result.labels:
        raise OonpError(f"the relation from {result.from_id} has no label; give it one")
    forward, backward = (result.from_id, result.to_id), (result.to_id, result.from_id)
    pairs = {"left": [backward], "right": [forward], "bi": [forward, backward]}[result.direction or "right"]
    return [Relation(name, *pair) for name in result.labels for pair in pairs]


def _merge_continued_regions(markup: Markup) -> None:
    """Replace each set of regions that `continued_by` relations connect by one discontinuous region."""
    regions = {region.id: region for region in markup.regions}
    continuations = [
        relation
        for relation in markup.relations
        if relation.type == _CONTINUED_BY and {*relation[1:]} <= regions.keys()
    ]
    head_ids = {}
    for component in nx.connected_components(nx.Graph(relation[1:] for relation in continuations)):
        head, *others = sorted((regions[region_id] for region_id in component), key=lambda region: region.fragments)
        for other in others:
            head.fragments += other.fragments
            head.attributes += other.attributes
            head_ids[regions.pop(other.id).id] = head.id
    markup.regions = list(regions.values())
    merged = set(continuations)
    markup.relations = [
        Relation(relation.type, *(head_ids.get(end, end) for end in relation[1:]))
        for relation in markup.relations
        if relation not in merged
    ]


def create_task(markup: Markup) -> dict[str, Any]:
    """Return a task that has `markup` as its prediction."""
    data = {"id": markup.id, _TEXT_KEY: markup.text} | ({"meta": markup.meta} if markup.meta else {})
    return {"data": data, "predictions": [{"model_version": "oonp", "result": list(_iter_results(markup))}]}


def _iter_results(markup: Markup) -> Iterator[dict[str, Any]]:
    # The editor keeps one relation per ordered pair of regions, which may have several labels.
    labels_by_pair = defaultdict(list)
    for name, source, target in markup.relations:
        labels_by_pair[source, target].append(name)
    for region in markup.regions:
        for index, (start, end) in enumerate(region.fragments):
            span = {"start": start, "end": end, "text": markup.text[start:end]}
            common = {"id": f"{region.id}_{index}" if index else region.id, "to_name": _TEXT_KEY}
            yield common | {"from_name": _LABELS_CONTROL, "type": "labels", "value": span | {"labels": [region.label]}}
            if index:
                labels_by_pair[region.id, common["id"]].append(_CONTINUED_BY)
                continue
            for name in dict.fromkeys(name for name, _ in region.attributes):
                value = span | {"choices": [choice for key, choice in region.attributes if key == name]}
                yield common | {"from_name": f"{region.label}:{name}", "type": "choices", "value": value}
    for (source, target), labels in labels_by_pair.items():
        yield {"type": "relation", "from_id": source, "to_id": target, "direction": "right", "labels": labels}


def format_configuration(ontology: Ontology) -> str:
    """Return the labelling config, in XML, with which Label Studio offers the labels of `ontology`."""
    fields = [field for field in ontology.fields.values() if field.kind != "category" and not field.derived]
    field_labels = (get_region_label(field) for field in fields if field.kind == "span" or field.has_evidence)
    relations = [SAME_AS, *(field.name for field in fields), _CONTINUED_BY]
    relations += [SOURCE, TARGET] if any(field.has_evidence for field in fields) else []
    until_labels = [UNTIL] if any(field.is_mutable for field in fields) else []
    view = ElementTree.Element("View")

    def add_control(tag: str, item_tag: str, values: list[str], **attributes: str) -> None:
        control = ElementTree.SubElement(view, tag, attributes)
        control.extend([ElementTree.Element(item_tag, value=value) for value in dict.fromkeys(values)])

    add_control("Relations", "Relation", relations + until_labels, choice="multiple")
    labels = [*ontology.classes, *field_labels, *until_labels]
    add_control("Labels", "Label", labels, name=_LABELS_CONTROL, toName=_TEXT_KEY)
    ElementTree.SubElement(view, "Text", name=_TEXT_KEY, value=f"${_TEXT_KEY}")
    for cls in ontology.classes.values():
        for field in cls.properties.values():
            if field.kind == "category":
                add_control(
                    "Choices",
                    "Choice",
                    list(map(format_category_value, field.values)),
                    name=f"{cls.name}:{field.name}",
                    toName=_TEXT_KEY,
                    perRegion="true",
                    choice="multiple" if field.many else "single",
                    visibleWhen="region-selected",
                    whenTagName=_LABELS_CONTROL,
                    whenLabelValue=cls.name,
                )
    ElementTree.indent(view)
    return f"{ElementTree.tostring(view, encoding='unicode')}\n"
