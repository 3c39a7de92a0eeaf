"""The dynamic oracle: derives the correct answer to each request from a gold graph."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from oonp.graph import Graph, Link, Object
from oonp.ontology import Ontology
from oonp.text.document import TokenizedDocument
from oonp.text.spans import LabeledSpan, Span
from oonp.transitions.object_memory import ObjectState
from oonp.transitions.proposals import build_spans
from oonp.transitions.requests import (
    Choice,
    FieldProbabilities,
    FieldQuery,
    NewAssign,
    Propose,
    SelectUpdate,
    StepOption,
)

type TokenRange = tuple[int, int]


class Oracle:
    """Gives the correct options for one document, also after an incorrect one was taken."""

    def __init__(self, gold: Graph, document: TokenizedDocument, ontology: Ontology) -> None:
        self.gold = gold
        self.document = document
        self.gold_spans: list[LabeledSpan] = []
        self._objects_by_mention: dict[TokenRange, Object] = {}
        self._in_mention = np.zeros(len(document.tokens), dtype=bool)
        self._values: dict[tuple[str, str], set[TokenRange]] = defaultdict(set)
        self._links: dict[tuple[str, str, str], list[Link]] = defaultdict(list)
        self._created: dict[str, list[Object]] = defaultdict(list)
        """By class, the gold object of each created object, in order of creation."""
        for obj in gold.objects:
            self._index_spans(obj, ontology)
        classes = {obj.id: ontology.classes[obj.cls] for obj in gold.objects}
        for link in gold.links:
            self._links[link.source, link.type, link.target].append(link)
            if classes[link.source].links[link.type].symmetric:
                self._links[link.target, link.type, link.source].append(link)
        implicit_objects = [obj for obj in gold.objects if classes[obj.id].implicit]
        self._opening_clauses = self._infer_opening_clauses(implicit_objects, ontology)
        self._unopened = sorted(implicit_objects, key=lambda obj: self._opening_clauses[obj.id])

    def list_correct_options(self, request: NewAssign) -> list[StepOption]:
        """Return the options that lose no gold fact, the canonical one first."""
        if request.features.at_clause_end:
            if not self._unopened:
                return [None]
            upcoming = self._unopened[0]
            if self._opening_clauses[upcoming.id] <= request.span.index:
                return [upcoming.cls]
            # The scope of a class's first object starts with the text, wherever that object is opened.
            return [None] if self._created[upcoming.cls] else [None, upcoming.cls]
        obj = self._objects_by_mention.get((request.span.start, request.span.end))
        if obj is None:
            return [None]
        stored: list[StepOption] = [state for state, *_ in request.candidates if self._get_gold_object(state) is obj]
        return stored or [obj.cls if obj.cls in request.classes else None]

    def observe(self, request: NewAssign, option: StepOption) -> None:
        """Record the `option` that was taken: None, a correct option, or a New on a span that is no mention."""
        if isinstance(option, str) and request.features.at_clause_end:
            self._created[option].append(self._unopened.pop(0))
        elif isinstance(option, str):
            obj = self._objects_by_mention.get((request.span.start, request.span.end))
            self._created[option].append(obj or Object(id="", cls=option))

    def overlaps_mention(self, span: Span) -> bool:
        """Return whether `span` shares a token with a gold mention."""
        return bool(self._in_mention[span.start : span.end].any())

    def answer_queries(self, request: SelectUpdate) -> FieldProbabilities:
        """Return 1 for each correct option of each query, and 0 for the others."""
        return [[*map(float, self._check_options(request, query))] for query in request.queries]

    def _get_gold_object(self, state: ObjectState) -> Object:
        return self._created[state.cls.name][state.ordinal]

    def _check_options(self, request: SelectUpdate, query: FieldQuery) -> list[bool]:
        obj, field = self._get_gold_object(query.owner), query.field
        if field.kind == "category":
            values = [fact.value for fact in obj.get_facts(field.name)]
            return [option in values for option in query.options]
        pairs = request.get_pairs(query)
        if field.kind == "span":
            ranges = self._values.get((obj.id, field.name), ())
            return [(pair.candidate_span.start, pair.candidate_span.end) in ranges for pair in pairs]
        results = []
        for pair in pairs:
            assert isinstance(pair.candidate, ObjectState)
            links = self._links.get((obj.id, field.name, self._get_gold_object(pair.candidate).id), ())
            if links and request.clause:
                results.append(any(self._holds_after(link, request.clause) for link in links))
            elif links and field.evidence:
                # The pair of mentions that the link's evidence spans is correct, or else the nearest pair.
                evidence = self.document.tokens.find_tokens(links[0].start or 0, links[0].end or 0)
                target_pairs = [other for other in pairs if other.candidate is pair.candidate]
                correct_pairs = [other for other in target_pairs if other.token_range == evidence] or target_pairs[:1]
                results.append(pair in correct_pairs)
            else:
                results.append(bool(links))
        return results

    def _holds_after(self, link: Link, clause: Span) -> bool:
        tokens = self.document.tokens
        next_start = tokens.starts[clause.end] if clause.end < len(tokens) else len(tokens.text)
        return (link.start or 0) < tokens.ends[clause.end - 1] and (link.until is None or link.until > next_start)

    def _index_spans(self, obj: Object, ontology: Ontology) -> None:
        tokens = self.document.tokens
        for mention in obj.mentions:
            token_range = tokens.find_tokens(mention.start, mention.end)
            if token_range and self._objects_by_mention.setdefault(token_range, obj) is obj:
                self.gold_spans.append(LabeledSpan(*token_range, obj.cls))
                self._in_mention[slice(*token_range)] = True
        for name, fact in obj.list_facts():
            field = ontology.classes[obj.cls].fields[name]
            if fact.start is None or fact.end is None or field.derived:
                continue
            if token_range := tokens.find_tokens(fact.start, fact.end):
                self._values[obj.id, name].add(token_range)
                self.gold_spans.append(LabeledSpan(*token_range, field.key))

    def _infer_opening_clauses(self, implicit_objects: Sequence[Object], ontology: Ontology) -> dict[str, int]:
        """Return the clause at which each implicit object must be opened, which labels do not state.

        It is the clause of the object's cue, or of its first argument (a value or a linked object) that no earlier
        object has. If it shares all of them, it is the later clause that mentions most of them.
        """
        arguments = self._locate_arguments()
        clause_ids, clause = self.document.clause_ids, 0
        used_tokens: set[int] = set()
        clauses: dict[str, int] = {}
        for obj in implicit_objects:
            first_tokens = [tokens[0] for tokens in arguments[obj.id]]
            unused = [token for token in first_tokens if token not in used_tokens]
            # A linked object may have been introduced long before, so a value locates the object better, unless all
            # its arguments follow those of the earlier objects, as in a log.
            values = [start for name in obj.properties for start, _ in self._values.get((obj.id, name), ())]
            if min(first_tokens, default=0) <= max(used_tokens, default=-1):
                unused = [token for token in unused if token in values] or unused
            argument_clauses = (index for tokens in arguments[obj.id] for index in {clause_ids[t] for t in tokens})
            later_clauses = Counter(index for index in argument_clauses if index >= clause)
            cue_clauses = self._find_cue_clauses(obj, ontology)
            cue_clauses = [index for index in cue_clauses if index >= clause and index not in clauses.values()]
            if cue_clauses and not (values and clause_ids[min(values)] < cue_clauses[0]):
                clause = cue_clauses[0]
            elif unused:
                clause = clause_ids[min(unused)]
            elif later_clauses:
                clause = max(later_clauses, key=lambda index: (later_clauses[index], index))
            clauses[obj.id] = clause
            used_tokens.update(first_tokens)
        return clauses

    def _locate_arguments(self) -> dict[str, list[list[int]]]:
        """Return, for each object id, the sorted start tokens of each of its values and linked objects."""
        arguments: dict[str, list[list[int]]] = defaultdict(list)
        mention_starts: dict[str, list[int]] = defaultdict(list)
        for start, end in sorted(self._objects_by_mention):
            mention_starts[self._objects_by_mention[start, end].id].append(start)
        for (object_id, _), ranges in self._values.items():
            arguments[object_id] += [[start] for start, _ in ranges]
        for link in self.gold.links:
            evidence = link.start is not None and self.document.tokens.find_tokens(link.start, link.end or 0)
            for object_id, other_id in ((link.source, link.target), (link.target, link.source)):
                if starts := [evidence[0]] if evidence else mention_starts[other_id]:
                    arguments[object_id].append(starts)
        return arguments

    def _find_cue_clauses(self, obj: Object, ontology: Ontology) -> list[int]:
        fields = ontology.classes[obj.cls].fields
        names = {f"{fields[name].key}={fact.value}" for name, fact in obj.list_facts()}
        columns = [column for column, lexicon in enumerate(ontology.lexicons) if lexicon.name in names]
        return [self.document.clause_ids[token] for token in self.document.tags[:, columns].nonzero()[0]]


class OraclePolicy:
    """Proposes the gold spans and takes the canonical correct option, with one of `oracles` for each document."""

    def __init__(self, oracles: Sequence[Oracle]) -> None:
        self._oracles = oracles

    def propose(self, requests: Sequence[Propose]) -> list[list[Span]]:
        return [
            build_spans(document, dict.fromkeys(self._oracles[index].gold_spans, 1.0)) for index, document in requests
        ]

    def new_assign(self, requests: Sequence[NewAssign]) -> list[Choice]:
        choices = []
        for request in requests:
            oracle = self._oracles[request.document_index]
            choices.append(Choice(oracle.list_correct_options(request)[0]))
            oracle.observe(request, choices[-1].option)
        return choices

    def select_update(self, requests: Sequence[SelectUpdate]) -> list[FieldProbabilities]:
        return [self._oracles[request.document_index].answer_queries(request) for request in requests]
