"""The parser state of one document, with the detectors and primitives that the action program calls."""

from collections import defaultdict, deque
from collections.abc import Generator, Sequence

from oonp.graph import Action
from oonp.graph.identity import fold_text, is_placeholder
from oonp.ontology import Field, ObjectClass, Ontology
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.action_history import ActionHistory
from oonp.transitions.analyzer import Analyzer
from oonp.transitions.candidates import CandidateGenerator
from oonp.transitions.confidence import compute_confidence, get_fact_kind
from oonp.transitions.config import DecodingConfig
from oonp.transitions.constraints import apply_if_valid, end_link
from oonp.transitions.interpreter import Environment
from oonp.transitions.matcher import Matcher
from oonp.transitions.object_memory import ObjectMemory, ObjectState
from oonp.transitions.reasoner import Reasoner
from oonp.transitions.repair import repair_graph
from oonp.transitions.requests import (
    AssignCandidate,
    Choice,
    FieldProbabilities,
    FieldQuery,
    NewAssign,
    Propose,
    SelectUpdate,
)


class ParserState(Environment):
    """A method that needs a decision is a generator: it yields a request and receives the policy's answer."""

    state: list[ObjectState]
    """The subproblem of `treerec`: the group of objects whose fields are being predicted."""

    def __init__(
        self,
        document_index: int,
        document: TokenizedDocument,
        ontology: Ontology,
        config: DecodingConfig,
        min_confidence: float = 0.0,
    ) -> None:
        super().__init__([])
        self.memory = ObjectMemory(document.source, ontology)
        self._document_index = document_index
        self._document = document
        self._ontology = ontology
        self._config = config
        self._min_confidence = min_confidence
        self._history = ActionHistory()
        self._matcher = Matcher(document, config.max_surface_forms)
        self._reasoner = Reasoner(self.memory)
        self._clause_index = -1
        self._pending_spans: deque[Span] = deque()
        self._pending_objects: deque[ObjectState] = deque()
        self._selected_actions: dict[Field, list[Action]] = {}
        self._fallback_actions: list[Action] = []

    # The pass over the text

    def propose_spans(self) -> Generator[Propose, list[Span]]:
        spans = yield Propose(self._document_index, self._document)
        self._pending_spans += (span for span in spans if not span.scores.keys().isdisjoint(self._ontology.classes))
        self._analyzer = Analyzer(self._document, spans, self._history, self._matcher, self._ontology)
        self._candidate_generator = CandidateGenerator(self._document, spans, self._history, self.memory, self._config)

    def advance_clause(self) -> bool:
        if self._clause_index + 1 == len(self._document.clauses):
            return False
        self._clause_index += 1
        self._clause = self._document.clauses[self._clause_index]
        return True

    def has_span(self) -> bool:
        return bool(self._pending_spans) and self._pending_spans[0].start < self._clause.end

    def new_assign(self) -> Generator[NewAssign, Choice]:
        span = self._pending_spans.popleft()
        classes, objects = self._list_options(span)
        candidates = [
            AssignCandidate(state, state.embedding_index, state.spans[-1], features)
            for state, features in zip(objects, self._analyzer.compute_assign_features(span, objects), strict=True)
        ]
        features = self._analyzer.compute_span_features(span)
        self._apply_choice((yield NewAssign(self._document_index, span, features, classes, candidates)), span)

    def should_open_object(self) -> Generator[NewAssign, Choice, bool]:
        features = self._analyzer.compute_clause_features(self._clause)
        if features.openings_in_clause >= self._config.max_openings_per_clause:
            return False
        self._opening = yield NewAssign(self._document_index, self._clause, features, self._ontology.implicit)
        self._history.last_verb = None
        return self._opening.option is not None

    def open_object(self) -> None:
        self._apply_choice(self._opening, self._clause)

    def update_mutable_links(self) -> Generator[SelectUpdate, FieldProbabilities]:
        """Ask which links hold after the clause, and apply the difference from the current ones."""
        request = SelectUpdate(self._document_index, self._clause)
        self._candidate_generator.add_clause_queries(request, self._clause)
        start, end = self._document.tokens.get_offsets(self._clause.start, self._clause.end)
        for query, actions in (yield from self._request_actions(request)):
            if "remove" in query.field.operations:
                selected_ids = {action.value for action in actions}
                for option in query.options:
                    if isinstance(option, ObjectState) and option.id not in selected_ids:
                        end_link(self.memory, query.owner.id, query.field, option.id, end, "policy")
            for action in actions:
                action.start, action.end = start, end
                apply_if_valid(self.memory, action)

    # The field prediction pass

    def enqueue_roots(self) -> None:
        self._pending_objects += (state for state in self.memory if state.cls.name not in self._ontology.nested)
        self.state = self._pop_group()

    def has_objects(self) -> bool:
        return bool(self.state)

    def select_update(self) -> Generator[SelectUpdate, FieldProbabilities]:
        request = SelectUpdate(self._document_index)
        self._candidate_generator.add_final_queries(request, self.state)
        self._selected_actions = defaultdict(list)
        for query, actions in (yield from self._request_actions(request)):
            self._selected_actions[query.field] += actions

    def commit_fields(self, fields: Sequence[Field]) -> None:
        """Apply the valid selected actions of mutually exclusive `fields`, the most confident first."""
        actions = [action for field in fields for action in self._selected_actions.get(field, ())]
        for action in sorted(actions, key=lambda action: -(action.confidence or 0)):
            apply_if_valid(self.memory, action)

    def push_nested(self) -> None:
        """Push the group's subproblems: the objects that it owns, and the roots that did not fit in it."""
        for owner in self.state if self._ontology.nested else ():
            for field in owner.cls.links.values():
                if field.nested:
                    self._pending_objects += map(self.memory.__getitem__, self.memory.list_targets(owner.id, field))
        self.pushed += iter(self._pop_group, [])

    def apply_rules(self) -> None:
        self._reasoner.apply_rules(self._document.tokens.get_offsets(self._clause.start, self._clause.end))

    def retract_conclusions(self) -> bool:
        return self._reasoner.retract_unsupported()

    def repair_graph(self) -> None:
        repair_graph(self.memory, self._fallback_actions, self._min_confidence)

    def _pop_group(self) -> list[ObjectState]:
        size = min(self._config.field_group_size, len(self._pending_objects))
        return [self._pending_objects.popleft() for _ in range(size)]

    def _list_options(self, span: Span) -> tuple[list[str], list[ObjectState]]:
        """Return the classes that `span` may start, and the objects that it may join, latest first."""
        classes: list[str] = []
        objects: set[ObjectState] = set()
        for name in span.scores:
            if (cls := self._ontology.classes.get(name)) is None:
                continue
            if cls.is_identified_by_mention and (namesake := self._matcher.find_by_first_mention(span, name)):
                objects.add(namesake)
                form = self._document.tokens.get_form(span.start, span.end)
                if not self._allows_namesakes(cls) and not is_placeholder(fold_text(form)):
                    continue
            classes.append(name)
            objects.update(self._history.list_recent(name, self._config.recent_candidates))
            objects.update(self._matcher.find_similar(span, name, self._config.matched_candidates))
        return classes, sorted(objects, key=lambda state: -state.spans[-1].index)

    def _allows_namesakes(self, cls: ObjectClass) -> bool:
        """Namesakes need a property that can tell them apart. Mutable links need identity before the repair merges."""
        return (
            self._config.allow_namesakes
            and any(field.is_predicted and not field.many for field in cls.properties.values())
            and not any(field.is_mutable for field in self._ontology.fields.values())
        )

    def _apply_choice(self, choice: Choice, span: Span) -> None:
        if choice.option is None:
            self._history.last_verb = None
            return
        if isinstance(choice.option, ObjectState):
            state, offsets = choice.option, self._document.tokens.get_offsets(span.start, span.end)
            self.memory.apply(Action("assign", state.id, None, None, *offsets, choice.probability))
        else:
            state = self._create_object(self._ontology.classes[choice.option], span, choice.probability)
        state.embedding_index = choice.embedding_index
        self._history.record(state, span)
        if not state.cls.implicit:
            self._matcher.add_mention(span, state)

    def _create_object(self, cls: ObjectClass, span: Span, probability: float) -> ObjectState:
        object_id, calibration = self.memory.get_next_id(cls.name), self._config.calibration
        start, end = (None, None) if cls.implicit else self._document.tokens.get_offsets(span.start, span.end)
        confidence = compute_confidence(calibration, get_fact_kind(cls), probability)
        self.memory.apply(Action("new", object_id, None, cls.name, start, end, confidence))
        for field in cls.properties.values():
            if field.derived:
                confidence = compute_confidence(calibration, get_fact_kind(field), probability, probability)
                self.memory.apply(Action("update", object_id, field.name, None, start, end, confidence, "rule"))
        state = self.memory[object_id]
        state.probability = probability
        return state

    def _request_actions(
        self, request: SelectUpdate
    ) -> Generator[SelectUpdate, FieldProbabilities, list[tuple[FieldQuery, list[Action]]]]:
        answers = (yield request) if request.queries else []
        return [
            (query, self._select_actions(request, query, probabilities))
            for query, probabilities in zip(request.queries, answers, strict=True)
        ]

    def _select_actions(self, request: SelectUpdate, query: FieldQuery, probabilities: list[float]) -> list[Action]:
        """Return the actions whose probability reaches `config.threshold`.

        Actions that reach `config.min_fallback_probability` are also kept for `repair_graph`.
        """
        owner, field, config, get_offsets = query.owner, query.field, self._config, self._document.tokens.get_offsets
        if field.evidence:
            probabilities = _sum_over_evidence(query, probabilities)
        threshold = config.threshold
        if not field.many:
            threshold = max(*probabilities, (1 - sum(probabilities)) * threshold / (1 - threshold))
        selected, min_probability = [], min(threshold, config.min_fallback_probability)
        for index, probability in enumerate(probabilities):
            if probability < min_probability:
                continue
            option = query.options[index]
            target = [option.probability] if isinstance(option, ObjectState) else []
            kind = get_fact_kind(field)
            confidence = compute_confidence(config.calibration, kind, probability, owner.probability, *target)
            if confidence < self._min_confidence:
                continue
            action = Action("update", owner.id, field.name, confidence=confidence)
            if isinstance(option, ObjectState):
                action.verb, action.value = "link", option.id
                if field.evidence:
                    action.start, action.end = get_offsets(*request.pairs[query.first_pair_index + index].token_range)
            elif isinstance(option, Span):
                action.start, action.end = get_offsets(option.start, option.end)
            else:
                action.value = option
            self._fallback_actions.append(action)
            if probability >= threshold:
                selected.append(action)
        return selected


def _sum_over_evidence(query: FieldQuery, probabilities: list[float]) -> list[float]:
    """Give each target's most probable pair of mentions the summed probability of all its pairs."""
    sums = [0.0] * len(probabilities)
    best_indices: dict[object, int] = {}
    for index in sorted(range(len(sums)), key=lambda index: -probabilities[index]):
        best = best_indices.setdefault(query.options[index], index)
        sums[best] = min(sums[best] + probabilities[index], 1.0)
    return sums
