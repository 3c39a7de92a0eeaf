"""brat's standoff format: NAME.txt with NAME.ann beside it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from oonp.errors import OonpError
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
from oonp.io.annotation.offsets import Fragments, align_regions
from oonp.ontology import Field, Ontology

_TEXT_BOUND_LINE = re.compile(r"(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:; ?\d{1,9} \d{1,9})*)(?:[\t ](.*))?")
_SINGLE_LINE = re.compile(r"[^\r\n]+")
_UNSAFE_FILE_NAME_CHARACTER = re.compile(r"^\.|[^\w.+=,@#-]")
_MAX_STEM_BYTES = 229
# brat allows one value for each attribute, so a many-valued category becomes flags named `property--value`.
_FLAG_SEPARATOR = "--"
_META_SUFFIX = ".meta.json"
_TARGET_FIRST_ROLES = {("arg2", "arg1"), ("target", "source"), ("to", "from")}


def find_documents(path: Path) -> list[Path]:
    """Return the .ann files in and below the directory `path`, or `path` itself if it is a file."""
    paths = sorted(file for file in path.rglob("*.ann") if not file.name.startswith(".")) if path.is_dir() else [path]
    if not paths or not paths[0].is_file():
        raise OonpError(f"{path}: contains no .ann files; pass a brat directory")
    return paths


def read_document(path: Path, root: Path) -> Markup:
    """Read the .ann file `path` and its text. The document's id is its path relative to `root`, without the suffix."""
    name = (path.relative_to(root) if root.is_dir() else Path(path.name)).with_suffix("").as_posix()
    markup = Markup(unquote(name), read_text(path.with_suffix(".txt")), _read_meta(path.with_suffix(_META_SUFFIX)))
    parser = _AnnotationParser(markup)
    for line_number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        try:
            parser.parse_line(line)
        except ValueError:
            raise OonpError(f"line {line_number} is not a brat annotation; fix or remove it") from None
    align_regions(markup.text, markup.regions)
    for region in markup.regions:
        region.fragments = _merge_fragments(region.fragments, markup.text)
    parser.resolve_references()
    return markup


def _read_meta(path: Path) -> dict[str, Any] | None:
    try:
        meta = json.loads(read_text(path)) if path.exists() else {}
    except ValueError, RecursionError:
        meta = None
    if not isinstance(meta, dict):
        raise OonpError(f"{path}: not a JSON object; fix or remove it")
    return meta or None


class _AnnotationParser:
    """Adds the lines of one .ann file to a `Markup`."""

    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._ids: set[str] = set()
        self._trigger_ids: dict[str, str] = {}
        self._attributes: list[tuple[str, str, str]] = []

    def parse_line(self, line: str) -> None:
        """Parse one line, or raise `ValueError`."""
        relations = self._markup.relations
        match line.split():
            case []:
                pass
            case [key, *_] if key[0] in "#N":  # notes and database references are not labels
                pass
            case [key, *_] if match := _TEXT_BOUND_LINE.fullmatch(line.strip(" \t")):
                self._register_id(key)
                fragments = [(int(start), int(end)) for start, end in map(str.split, match[3].split(";"))]
                self._markup.regions.append(Region(key, match[2], sorted(fragments), match[4] or None))
            case [key, trigger, *arguments] if key[0] == "E":
                self._register_id(key)
                _, self._trigger_ids[key] = _split_argument(trigger)
                for role, target in map(_split_argument, arguments):
                    # brat numbers a repeated role: suspect, suspect2.
                    relations.append(Relation(role.rstrip("0123456789"), key, target))
            case [key, name, first, second] if key[0] == "R":
                self._ids.add(key)
                (first_role, source), (second_role, target) = _split_argument(first), _split_argument(second)
                if (first_role.lower(), second_role.lower()) in _TARGET_FIRST_ROLES:
                    source, target = target, source
                relations.append(Relation(name, source, target))
            case [key, name, annotation_id] if key[0] in "AM":
                name, _, value = name.partition(_FLAG_SEPARATOR)
                self._attributes.append((annotation_id, name, value or "true"))
            case [key, name, annotation_id, *words] if key[0] in "AM":
                self._attributes.append((annotation_id, name, "_".join(words)))
            case ["*", name, *members]:
                relations += [Relation(name, later, earlier) for earlier, later in pairwise(members)]
            case _:
                raise ValueError(line)

    def resolve_references(self) -> None:
        """Replace each event by a region, and attach the attributes to their regions.

        An event is its trigger's region. If several events share a trigger, each is a copy of that region.
        """
        markup = self._markup
        regions = {region.id: [region] for region in markup.regions}
        event_counts = Counter(self._trigger_ids.values())
        copies: dict[str, list[Region]] = {}
        for event_id, trigger_id in self._trigger_ids.items():
            if trigger_id[:1] != "T" or trigger_id not in regions:
                raise OonpError(f"the trigger {trigger_id} of {event_id} is not defined; add it or remove the event")
            regions[event_id] = regions[trigger_id]
            if event_counts[trigger_id] > 1:
                regions[event_id] = [replace(regions[trigger_id][0], id=event_id, attributes=[])]
                copies.setdefault(trigger_id, []).extend(regions[event_id])
        regions |= copies
        markup.regions = [copy for region in markup.regions for copy in regions[region.id]]
        markup.relations = [
            Relation(name, *(self._get_region_id(regions, end, name) for end in ends))
            for name, *ends in markup.relations
        ]
        for annotation_id, name, value in self._attributes:
            if annotation_id not in self._ids:
                raise OonpError(f"the attribute {name} is on {annotation_id}, which is not defined; remove it")
            if annotation_id not in regions:
                markup.unsupported[name] = f"the attribute {name} on the relation {annotation_id}"
            for region in regions.get(annotation_id, ()):
                region.attributes.append((name, value))

    def _get_region_id(self, regions: dict[str, list[Region]], annotation_id: str, relation_name: str) -> str:
        if annotation_id not in self._ids:
            return annotation_id  # reported on conversion, unless the relation is ignored
        if len(regions.get(annotation_id, ())) != 1:
            description = f"the relation {relation_name} to {annotation_id}, which is not a single entity or event,"
            self._markup.unsupported[relation_name] = description
            return annotation_id
        return regions[annotation_id][0].id

    def _register_id(self, annotation_id: str) -> None:
        if annotation_id in self._ids:
            raise OonpError(f"two annotations have the id {annotation_id}; renumber them")
        self._ids.add(annotation_id)


def _split_argument(argument: str) -> tuple[str, str]:
    role, annotation_id = argument.rsplit(":", 1)
    return role, annotation_id


def _merge_fragments(fragments: Fragments, text: str) -> Fragments:
    """Merge the `fragments` that only whitespace separates. brat splits a span at each line break."""
    merged = fragments[:1]
    for start, end in fragments[1:]:
        previous_start, previous_end = merged[-1]
        if text[previous_end:start].strip():
            merged.append((start, end))
        else:
            merged[-1] = (previous_start, max(previous_end, end))
    return merged


def format_document(markup: Markup, ontology: Ontology) -> dict[str, str]:
    """Return the content of each file of `markup`, by file name. The id is escaped, so it cannot name a directory."""
    stem = _UNSAFE_FILE_NAME_CHARACTER.sub(lambda match: f"%{match[0].encode().hex('%').upper()}", markup.id)
    if not 0 < len(stem.encode()) <= _MAX_STEM_BYTES:
        raise OonpError("the id cannot be a file name; give it from 1 to 200 plain characters")
    annotations = "".join(f"{line}\n" for line in _format_annotations(markup, ontology))
    contents = {f"{stem}.txt": markup.text, f"{stem}.ann": annotations}
    return contents | ({stem + _META_SUFFIX: json.dumps(markup.meta, ensure_ascii=False)} if markup.meta else {})


def _format_annotations(markup: Markup, ontology: Ontology) -> Iterator[str]:
    attributes = []
    for region in markup.regions:
        lines = [line for start, end in region.fragments for line in _SINGLE_LINE.finditer(markup.text, start, end)]
        offsets = ";".join(f"{line.start()} {line.end()}" for line in lines)
        yield f"{region.id}\t{region.label} {offsets}\t{' '.join(line[0] for line in lines)}"
        for name, value in region.attributes:
            is_flag = ontology.classes[region.label].fields[name].many
            attributes.append(
                f"{name}{_FLAG_SEPARATOR}{value} {region.id}" if is_flag else f"{name} {region.id} {value}"
            )
    yield from (f"A{number}\t{attribute}" for number, attribute in enumerate(attributes, 1))
    for number, (name, source, target) in enumerate(markup.relations, 1):
        yield f"R{number}\t{name} Arg1:{source} Arg2:{target}"


def format_configuration(ontology: Ontology) -> str:
    """Return the annotation.conf with which brat offers the labels of `ontology`."""
    entities = [*ontology.classes]
    relations = ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
    relations += [f"{SAME_AS}\tArg1:{name}, Arg2:{name}" for name in ontology.anchored]
    attributes = []
    for field in ontology.fields.values():
        label, owners, targets = get_region_label(field), _format_owners(field, ontology), "|".join(field.targets)
        values = list(map(format_category_value, field.values))
        if field.kind == "category" and field.many:
            attributes += [f"{field.name}{_FLAG_SEPARATOR}{value}\tArg:{owners}" for value in values]
        elif field.kind == "category":
            attributes.append(f"{field.name}\tArg:{owners}, Value:{'|'.join(values)}")
        elif not field.derived:
            relations.append(f"{field.name}\tArg1:{owners}, Arg2:{targets or label}")
            entities += [label] if field.kind == "span" or field.has_evidence else []
        if field.has_evidence:
            relations += [f"{SOURCE}\tArg1:{label}, Arg2:{owners}", f"{TARGET}\tArg1:{label}, Arg2:{targets}"]
        if field.is_mutable:
            entities.append(UNTIL)
            relations.append(f"{UNTIL}\tArg1:{label}, Arg2:{UNTIL}")
    sections = {"entities": entities, "relations": relations, "events": [], "attributes": attributes}
    return "\n".join("\n".join([f"[{name}]", *dict.fromkeys(lines), ""]) for name, lines in sections.items())


def _format_owners(field: Field, ontology: Ontology) -> str:
    return "|".join(name for name, cls in ontology.classes.items() if field in cls.fields.values())
