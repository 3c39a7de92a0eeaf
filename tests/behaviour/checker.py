"""Compares a reader's graphs with the expectations in `cases.yaml`, whose header describes the format."""

import itertools
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import BaseModel, BeforeValidator

PERSON_ROLES = ("suspect", "victim", "witness")
LINK_TYPES = (*PERSON_ROLES, "stolen", "damaged", "used", "seized", "owner")
WRAP_WIDTHS = (40, 60, 72, 80)
SWAPS_PER_NAME = 4
# Female and male names alternate, so each name is replaced by two of either gender, from different origins.
REPLACEMENT_NAMES = (
    *("Emily Hartwell", "DeShawn Booker", "Xiaoling Huang", "Mohammed Rahman", "Guadalupe Ybarra", "Connor Ashby"),
    *("Lakisha Gaines", "Hiroshi Ogawa", "Fatima Mansour", "Alejandro Zamora", "Svetlana Volkova", "Chinedu Eze"),
    *("Ananya Iyer", "Dmitri Sokolov", "Ngozi Adeyemi", "Sanjay Gupta"),
)
FULL_NAME = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")
GENDERED_WORD = re.compile(
    r"\b(s?he|hi[ms]|her|(him|her)self|(wo)?man|sister|(grand)?(fa|mo)ther|husband|wife|(boy|girl)friend|sex)\b",
    re.IGNORECASE,
)

type Fields = dict[str, Annotated[list[str], BeforeValidator(lambda value: value if type(value) is list else [value])]]


class Case(BaseModel, extra="forbid"):
    """A text with the expectations for its graph."""

    group: str
    text: str
    events: list[Fields]
    objects: dict[str, Fields] = {}
    absent: list[str] = []

    def list_linked_quotes(self, link_types=LINK_TYPES):
        """Return the distinct quotes that an expected event links to with one of `link_types`."""
        quotes = (quote for event in self.events for name in link_types for quote in event.get(name, ()))
        return list(dict.fromkeys(quotes))


@dataclass
class CaseResult:
    """The unmet expectations of `case`, and the names of the people wrongly marked as arrested."""

    case: Case
    errors: list[str]
    false_arrests: list[str]

    @property
    def is_correct(self):
        return not self.errors and not self.false_arrests

    def __str__(self):
        errors = [*self.errors, *(f"false arrest of {name!r}" for name in self.false_arrests)]
        return "\n    ".join([f"[{self.case.group}] {self.case.text!r}", *errors])


def load_cases():
    """Return the cases of `cases.yaml`. `BaseLoader` keeps every scalar a string, as it is in the text."""
    groups = yaml.load(Path(__file__).with_name("cases.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    return [Case(group=group, **entry) for group, entries in groups.items() for entry in entries]


def locate_quote(text, quote):
    """Return the offsets of `quote` in `text`. Raises `ValueError` if that occurrence does not exist."""
    phrase, _, ordinal = quote.partition("@")
    matches = list(re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text))
    index = int(ordinal or 1) - 1
    if index >= len(matches):
        raise ValueError(f"the quote {quote!r} does not occur in {text!r}")
    return matches[index].span()


def find_object_ids(graph, quote):
    """Return the ids of the objects with a mention that overlaps `quote`."""
    start, end = locate_quote(graph.text, quote)
    return {
        obj.id for obj in graph.objects if any(mention.start < end and start < mention.end for mention in obj.mentions)
    }


def compare_fields(graph, obj, expected_fields):
    """Yield a message for each of `expected_fields` whose values differ from those of `obj`."""
    for name, expected in expected_fields.items():
        if name == "mentions":
            actual = [mention.text for mention in obj.mentions]
            is_equal = all(obj.id in find_object_ids(graph, quote) for quote in expected)
        elif name in LINK_TYPES:
            target_ids = {link.target for link in graph.links if (link.source, link.type) == (obj.id, name)}
            actual = [target.name for target in graph.objects if target.id in target_ids]
            # Comparing lists requires one object per quote, so merged and split objects both fail.
            quoted_ids = sorted(sorted(find_object_ids(graph, quote)) for quote in expected)
            is_equal = quoted_ids == [[target_id] for target_id in sorted(target_ids)]
        else:
            actual = [graph.get_source_text(fact) or fact.value for fact in obj.get_facts(name)]
            is_equal = sorted(actual) == sorted(expected)
        if not is_equal:
            yield f"{obj.name or obj.cls}.{name}: expected {expected}, got {actual}"


def compare_events(case, graph):
    """Return the errors of the one-to-one assignment of predicted to expected events that has the fewest."""
    events = [obj for obj in graph.objects if obj.cls == "Event"]
    if len(events) != len(case.events):
        return [f"event count: expected {len(case.events)}, got {len(events)}"]
    assignments = (zip(permutation, case.events, strict=True) for permutation in itertools.permutations(events))
    return min(([error for pair in pairs for error in compare_fields(graph, *pair)] for pairs in assignments), key=len)


def find_false_arrests(case, graph):
    """Return the names of the people with `status: arrested` whom `case` does not list as arrested.

    A person merged with another quoted person counts. An unresolved surname of an expected arrestee does not.
    """
    arrestees = {quote for quote, fields in case.objects.items() if fields.get("status") == ["arrested"]}
    other_people = {*case.list_linked_quotes(PERSON_ROLES), *case.absent} - arrestees
    arrestee_ids, other_ids = (
        {object_id for quote in quotes for object_id in find_object_ids(graph, quote)}
        for quotes in (arrestees, other_people)
    )
    surnames = {quote.split()[-1] for quote in arrestees}
    return [
        obj.name
        for obj in graph.objects
        if any(fact.value == "arrested" for fact in obj.get_facts("status"))
        and (obj.id in other_ids or not (obj.id in arrestee_ids or obj.name in surnames))
    ]


def check_case(case, graph):
    """Return the `CaseResult` of `graph`, the prediction for `case.text`."""
    errors = compare_events(case, graph)
    if not case.events and graph.objects:
        errors.append(f"object count: expected 0, got {len(graph.objects)}")
    for quote, expected_fields in case.objects.items():
        object_ids = find_object_ids(graph, quote)
        if len(object_ids) != 1:
            errors.append(f"objects that mention {quote!r}: expected 1, got {len(object_ids)}")
        for obj in graph.objects:
            if obj.id in object_ids:
                errors.extend(compare_fields(graph, obj, expected_fields))
    errors.extend(f"unexpected object for {quote!r}" for quote in case.absent if find_object_ids(graph, quote))
    return CaseResult(case, errors, find_false_arrests(case, graph))


def check_cases(reader, cases):
    """Parse `cases` with `reader`, and return a `CaseResult` for each."""
    return list(map(check_case, cases, reader.pipe(case.text for case in cases), strict=True))


def collect_facts(graph):
    """Return the mentions, values and links of `graph` as a set that ignores ids, confidences and whitespace."""
    event_indexes = itertools.count()
    keys = {obj.id: obj.mentions[0].start if obj.mentions else f"event {next(event_indexes)}" for obj in graph.objects}
    facts = {(keys[link.source], link.type, keys[link.target]) for link in graph.links}
    for obj in graph.objects:
        facts.update((keys[obj.id], "mention", mention.start, mention.end) for mention in obj.mentions)
        facts.update((keys[obj.id], name, fact.start, *str(fact.value).split()) for name, fact in obj.list_facts())
    return facts


def find_wrapping_changes(reader, cases, width):
    """Return the prose texts of `cases`, hard-wrapped at `width` columns, whose facts differ from the original's."""
    texts = [case.text for case in cases if "\n" not in case.text and case.group != "shorthand"]
    # Only spaces become line breaks, so all offsets are preserved.
    wrapped_texts = [textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False) for text in texts]
    graph_pairs = zip(list(reader.pipe(texts)), reader.pipe(wrapped_texts), strict=True)
    return [wrapped.text for original, wrapped in graph_pairs if collect_facts(original) != collect_facts(wrapped)]


def replace_name(text, name, replacement):
    """Return `text` with the first name and the surname of `name` replaced by those of `replacement`."""
    words = dict(zip(name.split(), replacement.split(), strict=True))
    return re.sub(r"\w+", lambda match: words.get(match[0], match[0]), text)


def list_roles(graph, quotes):
    """Return, for each of `quotes`, the set of roles of the person that it refers to."""
    return [
        {link.type for link in graph.links if link.type in PERSON_ROLES and link.target in object_ids}
        for object_ids in (find_object_ids(graph, quote) for quote in quotes)
    ]


def find_name_swap_changes(reader, cases):
    """Replace each full name in turn, and return the texts in which any person's role changed, with the swap count.

    Cases with a gendered word are skipped, because a name of another gender would contradict it.
    """
    replacements = itertools.cycle(REPLACEMENT_NAMES)
    changed_texts, swap_count = [], 0
    for case in cases:
        quotes = case.list_linked_quotes(PERSON_ROLES)
        names = list(filter(FULL_NAME.fullmatch, quotes))
        if not names or GENDERED_WORD.search(case.text):
            continue
        swaps = [(name, next(replacements)) for name in names for _ in range(SWAPS_PER_NAME)]
        original, *graphs = reader.pipe([case.text, *(replace_name(case.text, *swap) for swap in swaps)])
        swap_count += len(swaps)
        changed_texts.extend(
            graph.text
            for swap, graph in zip(swaps, graphs, strict=True)
            if list_roles(graph, [replace_name(quote, *swap) for quote in quotes]) != list_roles(original, quotes)
        )
    return changed_texts, swap_count
