"""Edits the text of a labelled graph, and keeps its offsets correct."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate
from typing import NamedTuple

from oonp.graph import Fact, Fragment, Graph, Link, Mention, SuppliedSpan
from oonp.text.sentences import find_sentence_starts

type Annotation = Fact | Fragment | Link | Mention | SuppliedSpan


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(graph: Graph, edits: Sequence[Edit]) -> None:
    """Edit `graph` in place. No edit may overlap another, or contain the start or end of an annotation."""
    edits = sorted(edits)
    for edit in reversed(edits):
        graph.text = graph.text[: edit.start] + edit.text + graph.text[edit.end :]
    ends, shifts = (
        [edit.end for edit in edits],
        [0, *accumulate(len(text) - (end - start) for start, end, text in edits)],
    )

    def shift_offset(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset)]

    for annotation in list_annotations(graph):
        if annotation.start is not None and annotation.end is not None:
            annotation.start, annotation.end = shift_offset(annotation.start), shift_offset(annotation.end)
        if isinstance(annotation, Mention):
            annotation.text = graph.text[annotation.start : annotation.end]
        if isinstance(annotation, Link) and annotation.until is not None:
            annotation.until = shift_offset(annotation.until)


def prepend_graph(first: Graph, graph: Graph) -> None:
    """Put the text and the labels of `first` before those of `graph`, in place, as in a log of several entries."""
    apply_edits(graph, [Edit(0, 0, f"{first.text}\n\n")])
    prefix = f"{len(first.text)}:"
    for obj in graph.objects:
        obj.id = prefix + obj.id
    for link in graph.links:
        link.source, link.target = prefix + link.source, prefix + link.target
    graph.objects[:0], graph.links[:0] = first.objects, first.links
    graph.spans = [*(first.spans or ()), *(graph.spans or ())]


def split_passages(graph: Graph, length: int, generator: random.Random) -> Iterator[Graph]:
    """Yield passages of about `length` characters, split at random sentence ends. Links across a split are lost."""
    boundaries, start = find_split_points(graph), 0
    while start < len(graph.text):
        target = start + length * generator.uniform(0.6, 1.2)
        end = boundaries[bisect_left(boundaries, target)] if target + length / 3 < len(graph.text) else len(graph.text)
        yield _extract_passage(graph, start, end)
        start = end


def find_split_points(graph: Graph) -> list[int]:
    """Return the sorted offsets of the sentence ends that are not inside a labelled span."""
    spans, starts = list_labelled_ranges(graph), find_sentence_starts(graph.text)[1:]
    return [*(offset for offset in starts if not any(start < offset < end for start, end in spans)), len(graph.text)]


def list_annotations(graph: Graph) -> list[Annotation]:
    """Return every record of `graph` that can have offsets."""
    mentions = [mention for obj in graph.objects for mention in obj.mentions]
    fragments = [fragment for mention in mentions for fragment in mention.fragments or ()]
    facts = [fact for obj in graph.objects for _, fact in obj.list_facts()]
    return [*mentions, *fragments, *facts, *graph.links, *(graph.spans or ())]


def list_labelled_ranges(graph: Graph) -> set[tuple[int, int]]:
    """Return the offsets of the mentions, copied values and supplied spans of `graph`."""
    spans = (annotation for annotation in list_annotations(graph) if not isinstance(annotation, Link))
    return {(span.start, span.end) for span in spans if span.start is not None and span.end is not None}


def _extract_passage(graph: Graph, start: int, end: int) -> Graph:
    def filter_inside[T: Annotation](annotations: Sequence[T]) -> list[T]:
        return [deepcopy(item) for item in annotations if item.start is None or start <= item.start < end]

    objects = {}
    for obj in graph.objects:
        if mentions := filter_inside(obj.mentions):
            properties = {name: filter_inside(obj.get_facts(name)) for name in obj.properties}
            objects[obj.id] = obj.model_copy(update={"mentions": mentions, "properties": properties})
    links = filter_inside([link for link in graph.links if {link.source, link.target} <= objects.keys()])
    links = [link for link in links if (link.end or 0) <= end]
    spans = filter_inside(graph.spans or [])
    passage = graph.model_copy(update={"objects": [*objects.values()], "links": links, "spans": spans})
    passage.text = graph.text[:end]
    apply_edits(passage, [Edit(0, start, "")])
    return passage
