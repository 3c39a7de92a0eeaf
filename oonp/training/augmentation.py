"""Derives new labelled documents from existing ones. It knows no domain: the labels show what is interchangeable."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from oonp.errors import OonpError
from oonp.graph import Fact, Graph, Object
from oonp.ontology import Ontology
from oonp.training.editing import Edit, apply_edits, find_split_points, list_annotations, list_labelled_ranges
from oonp.training.recipe import Augmentation, Decoys

_WORD = regex.compile(r"\b\p{L}+ ")
_NAME_PART = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_STOP_WORD_COUNT = 8
_VALUE_SWAP_PROBABILITY = 0.6
_STOP_WORD_DROP_PROBABILITY = 0.7
_SENTENCE_DROP_PROBABILITY = 0.88


class Augmenter:
    """Applies the changes of `settings`, with replacement values and stop words taken from `graphs`."""

    def __init__(self, graphs: Sequence[Graph], ontology: Ontology, settings: Augmentation) -> None:
        self._ontology = ontology
        self._settings = settings
        pools: dict[tuple[object, ...], set[str]] = defaultdict(set)
        for graph in graphs:
            for obj in graph.objects:
                for name, fact in obj.list_facts():
                    if (text := graph.get_source_text(fact)) and text.strip():
                        pools[self._get_pool_key(obj, name, text)].add(text)
        self._pools = {key: sorted(values) for key, values in pools.items()}
        like = settings.decoys.like if settings.decoys else None
        self._decoy_values = sorted({value for key in pools if key[0] == like for value in pools[key]})
        if like and not self._decoy_values:
            raise OonpError(f"decoys.like is {like!r}, which has no labelled value; expected Class.property")
        words = Counter(word.lower() for graph in graphs for word in _WORD.findall(graph.text))
        self._stop_words = {word for word, _ in words.most_common(_STOP_WORD_COUNT)}

    def augment(self, graph: Graph, generator: random.Random) -> None:
        """Change `graph` in place."""
        settings = self._settings
        if generator.random() < settings.skim:
            apply_edits(graph, _drop_unlabelled_sentences(graph, generator))
        if generator.random() < settings.swap:
            apply_edits(graph, self._swap_values(graph, generator))
        if settings.decoys and generator.random() < settings.decoys.chance:
            apply_edits(graph, self._insert_decoys(graph, settings.decoys, generator))
        if generator.random() < settings.terse:
            apply_edits(graph, self._drop_stop_words(graph, generator))
        if generator.random() < settings.upper_case and len(graph.text.upper()) == len(graph.text):
            graph.text = graph.text.upper()
            apply_edits(graph, [])

    def _get_pool_key(self, obj: Object, name: str, text: str) -> tuple[object, ...]:
        """Values of a property are interchangeable if both or neither start with a digit.

        A derived value is the noun that implies its object's categories, so those must agree too. Any other value,
        such as a name, is swapped across categories, so that the model cannot learn them from it.
        """
        is_derived = self._ontology.classes[obj.cls].fields[name].derived
        categories = ((key, str(fact.value)) for key, fact in obj.list_facts() if fact.start is None)
        return f"{obj.cls}.{name}", text[0].isdigit(), tuple(sorted(categories)) if is_derived else None

    def _swap_values(self, graph: Graph, generator: random.Random) -> list[Edit]:
        """If a value is a mention, the mentions that repeat it are replaced too."""
        ranges = list_labelled_ranges(graph)
        edits: dict[tuple[int, int], Edit] = {}
        for obj in graph.objects:
            for name, fact in obj.list_facts():
                if fact.start is None or fact.end is None or generator.random() > _VALUE_SWAP_PROBABILITY:
                    continue
                old = graph.text[fact.start : fact.end]
                new = generator.choice(self._pools.get(self._get_pool_key(obj, name, old), [old]))
                group = _rename_mentions(obj, old, new) if _is_mention(obj, fact) else [Edit(fact.start, fact.end, new)]
                if not any(_overlaps(edit, other) and other != edit[:2] for edit in group for other in ranges):
                    edits |= {(edit.start, edit.end): edit for edit in group}
        return list(edits.values())

    def _insert_decoys(self, graph: Graph, decoys: Decoys, generator: random.Random) -> list[Edit]:
        """Without unlabelled look-alikes, swapping would teach that every name is a mention."""
        value = generator.choice(self._decoy_values)
        phrase = generator.choice(decoys.phrases).replace("{}", generator.choice([value, value.split()[-1]]))
        matches = regex.finditer(r"(?i)\b\L<words>\b", graph.text, words=decoys.words)
        edits = _filter_unlabelled(graph, (Edit(*match.span(), phrase) for match in matches))
        return generator.sample(edits, min(len(edits), generator.randint(1, 2)))

    def _drop_stop_words(self, graph: Graph, generator: random.Random) -> list[Edit]:
        matches = (match for match in _WORD.finditer(graph.text) if match[0].lower() in self._stop_words)
        edits = (Edit(*match.span(), "") for match in matches if generator.random() < _STOP_WORD_DROP_PROBABILITY)
        return _filter_unlabelled(graph, edits)


def _drop_unlabelled_sentences(graph: Graph, generator: random.Random) -> list[Edit]:
    annotations = list_annotations(graph)
    ranges = [(item.start, item.end) for item in annotations if item.start is not None and item.end is not None]
    if (graph.objects and not ranges) or any(link.until is not None for link in graph.links):
        return []  # the evidence could be in any sentence
    edits = (Edit(start, end, "") for start, end in pairwise(find_split_points(graph)))
    unlabelled = (edit for edit in edits if not any(_overlaps(edit, other) for other in ranges))
    return [edit for edit in unlabelled if generator.random() < _SENTENCE_DROP_PROBABILITY]


def _filter_unlabelled(graph: Graph, edits: Iterable[Edit]) -> list[Edit]:
    ranges = list_labelled_ranges(graph)
    return [edit for edit in edits if not any(_overlaps(edit, other) for other in ranges)]


def _overlaps(edit: Edit, offsets: tuple[int, int]) -> bool:
    return offsets[0] < edit.end and edit.start < offsets[1]


def _is_mention(obj: Object, fact: Fact) -> bool:
    return any((mention.start, mention.end) == (fact.start, fact.end) for mention in obj.mentions)


def _rename_mentions(obj: Object, old: str, new: str) -> list[Edit]:
    """Return edits for the mentions that are `old` or its first or last word; none if another shares a word with it."""
    old_words, new_words = _NAME_PART.findall(old.lower()), _NAME_PART.findall(new)
    if not old_words or not new_words:
        return []
    replacements = {old_words[0]: new_words[0], old_words[-1]: new_words[-1], old.lower(): new}
    edits = []
    for mention in obj.mentions:
        if replacement := replacements.get(mention.text.lower()):
            edits.append(Edit(mention.start, mention.end, replacement))
        elif not set(old_words).isdisjoint(_NAME_PART.findall(mention.text.lower())):
            return []
    return edits
