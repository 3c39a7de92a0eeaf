"""Audits labels for violations of the ontology, facts that the reader cannot learn, and leaks into the dev set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from oonp.errors import OonpError
from oonp.evaluation.comparison import Comparison
from oonp.graph import Graph
from oonp.graph.identity import fold_text
from oonp.graph.model import check_text
from oonp.graph.validation import find_violations
from oonp.inference.decoder import BatchDecoder
from oonp.model.config import MAX_SPAN
from oonp.ontology import Ontology
from oonp.text.document import Preprocessor
from oonp.text.language import check_language
from oonp.text.tokens import TokenizedText
from oonp.transitions.config import DecodingConfig
from oonp.transitions.oracle import Oracle, OraclePolicy

MIN_LABEL_COUNT = 3

type LabelFile = tuple[Path, Sequence[Graph]]


class Finding(NamedTuple):
    kind: str
    location: str
    detail: str
    is_error: bool = False
    """Training refuses labels with an error, and continues after a warning."""


def audit_labels(
    ontology: Ontology, train: LabelFile, dev: LabelFile | None = None, *, rollouts: bool = False
) -> Iterator[Finding]:
    """Yield the findings for `train` and `dev`. With `rollouts`, mutable links need no history."""
    findings = [finding for labels in (train, dev) if labels for finding in _validate_labels(ontology, *labels)]
    yield from findings
    if any(finding.is_error for finding in findings):
        return
    path, graphs = train
    config = DecodingConfig()
    preprocessor, decoder = Preprocessor(ontology, config.max_sentence_tokens), BatchDecoder(ontology, config)
    for graph in graphs:
        location, document = f"{path}: {graph.id}", preprocessor(graph)
        yield from (Finding("span out of reach", location, detail) for detail in _check_spans(graph, document.tokens))
        if _lacks_history(graph, ontology):
            if not rollouts:
                yield Finding("no history", location, "a mutable link has no start; add it, or train with `rollouts`")
            continue
        (memory,) = decoder.decode([document], OraclePolicy([Oracle(graph, document, ontology)]))
        comparison = Comparison(graph, memory.to_graph())
        for key in sorted(comparison.gold.keys() - comparison.predicted.keys(), key=str):
            yield Finding("fact out of reach", location, f"no actions give the {key.kind} {key.name} of {key.subject}")
    for label, count in _count_labels(ontology, graphs).items():
        if count < MIN_LABEL_COUNT:
            yield Finding("rare label", str(path), f"{label} occurs {count} times; label more, or remove it")
    if dev:
        train_ids = {fold_text(graph.text): graph.id for graph in graphs if graph.text.strip()}
        for graph in dev[1]:
            if train_id := train_ids.get(fold_text(graph.text)):
                yield Finding("also in training", f"{dev[0]}: {graph.id}", f"the same text as {train_id}; remove one")


def _validate_labels(ontology: Ontology, path: Path, graphs: Sequence[Graph]) -> Iterator[Finding]:
    for graph_id, count in Counter(graph.id for graph in graphs).items():
        if count > 1:
            yield Finding("repeated id", f"{path}: {graph_id}", "give each document its own", is_error=True)
    for graph in graphs:
        location = f"{path}: {graph.id}"
        for violation in find_violations(graph, ontology):
            yield Finding("invalid", location, str(violation), is_error=True)
        try:
            check_text(graph.text)
            check_language(graph.text, ontology.language)
        except OonpError as error:
            yield Finding("unreadable", location, str(error), is_error=True)
        for obj in graph.objects:
            for name, fact in obj.list_facts():
                text = graph.get_source_text(fact)
                field = ontology.classes[obj.cls].fields.get(name) if obj.cls in ontology.classes else None
                if text and field and field.type == "text" and fold_text(text) != fold_text(str(fact.value)):
                    detail = (
                        f"{obj.id}: {name} is {fact.value!r}, but its offsets, which take precedence, hold {text!r}"
                    )
                    yield Finding("value differs from its text", location, detail)


def _lacks_history(graph: Graph, ontology: Ontology) -> bool:
    classes = {obj.id: ontology.classes[obj.cls] for obj in graph.objects}
    return any(link.start is None and classes[link.source].links[link.type].is_mutable for link in graph.links)


def _check_spans(graph: Graph, tokens: TokenizedText) -> Iterator[str]:
    mentions = [mention for obj in graph.objects for mention in obj.mentions]
    for (start, end), count in Counter((mention.start, mention.end) for mention in mentions).items():
        if count > 1:
            yield f"{start}-{end} is a mention {count} times; only the first is learned"
    for mention in mentions:
        if mention.fragments:
            yield f"{mention.start}-{mention.end} has gaps; it is learned whole"
    for start, end in dict.fromkeys(offsets for obj in graph.objects for offsets in obj.list_offsets()):
        if (token_range := tokens.find_tokens(start, end)) is None:
            yield f"{start}-{end} holds only white space; it is not learned"
        elif token_range[1] - token_range[0] > MAX_SPAN:
            yield f"{start}-{end} is over {MAX_SPAN} tokens long; it will not be predicted"
        elif (learned := tokens.get_offsets(*token_range)) != (start, end):
            yield f"{graph.text[start:end]!r} at {start}-{end} is learned as {graph.text[slice(*learned)]!r}"


def _count_labels(ontology: Ontology, graphs: Sequence[Graph]) -> dict[str, int]:
    counts = dict.fromkeys(ontology.classes, 0)
    for key, field in ontology.fields.items():
        counts |= dict.fromkeys([f"{key} = {value}" for value in field.values] or [key], 0)
    for graph in graphs:
        fields = {obj.id: ontology.classes[obj.cls].fields for obj in graph.objects}
        for obj in graph.objects:
            counts[obj.cls] += 1
            for name, fact in obj.list_facts():
                field = fields[obj.id][name]
                counts[field.key + next((f" = {value}" for value in field.values if value == fact.value), "")] += 1
        for link in graph.links:
            counts[fields[link.source][link.type].key] += 1
    return counts
