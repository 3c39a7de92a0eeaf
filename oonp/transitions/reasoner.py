"""The reasoner: applies the ontology's rules to a fixed point, and retracts conclusions that lose a premise."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oonp.graph import Action
from oonp.ontology import Field, Triple
from oonp.transitions.constraints import apply_if_valid
from oonp.transitions.object_memory import ObjectMemory

type Bindings = dict[str, str]
"""The object id of each of a rule's variables."""
type FactKey = tuple[str, str, str | bool]


class _Conclusion(NamedTuple):
    actions: list[Action]
    """The conclusion's own action, after those that ended the links which it replaces."""
    support: frozenset[str]
    """The ids of the objects in its premises, and in the premises of those."""


class Reasoner:
    def __init__(self, memory: ObjectMemory) -> None:
        self._memory = memory
        self._conclusions: list[_Conclusion] = []
        self._support: dict[FactKey, frozenset[str]] = {}

    def apply_rules(self, clause_offsets: tuple[int, int]) -> None:
        """Draw every valid conclusion. A mutable link that is concluded gets `clause_offsets` as its evidence."""
        memory = self._memory
        # Writing each slot once keeps two contradictory rules from overwriting each other forever.
        written_slots: set[tuple[object, ...]] = set()
        slot_count = -1
        while slot_count < (slot_count := len(written_slots)):
            for rule in memory.ontology.rules:
                for bindings, confidence in list(self._solve(rule.conditions, {}, 1.0)):
                    subject, name, value = _bind(rule.conclusion, bindings)
                    if (field := self._find_field(subject, rule.conclusion)) is None:
                        continue
                    action = Action("link" if rule.conclusion.is_link else "update", subject, name, value)
                    action.confidence, action.by = confidence, "rule"
                    if field.is_mutable:
                        action.start, action.end = clause_offsets
                    slot, trace_length = (subject, name, value if field.many else None), len(memory.trace)
                    if slot not in written_slots and apply_if_valid(memory, action):
                        written_slots.add(slot)
                        inherited = (self._support.get(_bind(premise, bindings), ()) for premise in rule.conditions)
                        support = self._support[subject, name, value] = frozenset(bindings.values()).union(*inherited)
                        self._conclusions.append(_Conclusion(memory.trace[trace_length:], support))

    def retract_unsupported(self) -> bool:
        """Revert the conclusions that depend on an object which the repair removed. Return whether there were any."""
        removed_ids = set()
        for action in reversed(self._memory.trace):
            if action.verb == "remove" or (action.verb == "merge" and action.value in removed_ids):
                removed_ids.add(action.object)
        unsupported = [conclusion for conclusion in self._conclusions if conclusion.support & removed_ids]
        if unsupported:
            self._conclusions = [conclusion for conclusion in self._conclusions if not conclusion.support & removed_ids]
            self._support = {key: support for key, support in self._support.items() if not support & removed_ids}
            self._memory.revert(action for conclusion in unsupported for action in conclusion.actions)
        return bool(unsupported)

    def _find_field(self, subject: str, triple: Triple) -> Field | None:
        field = self._memory[subject].cls.fields.get(triple.field)
        return field if field and field.kind == ("link" if triple.is_link else "category") else None

    def _solve(
        self, conditions: Sequence[Triple], bindings: Bindings, confidence: float
    ) -> Iterator[tuple[Bindings, float]]:
        """Yield each binding that satisfies `conditions`, with the confidence of its least confident premise."""
        if not conditions:
            yield bindings, confidence
            return
        for extended, premise_confidence in self._match(conditions[0], bindings):
            lowest = confidence if premise_confidence is None else min(confidence, premise_confidence)
            yield from self._solve(conditions[1:], extended, lowest)

    def _match(self, triple: Triple, bindings: Bindings) -> Iterator[tuple[Bindings, float | None]]:
        memory = self._memory
        for subject in self._list_subjects(triple, bindings):
            if (field := self._find_field(subject, triple)) is None:
                continue
            bound = bindings | {triple.subject: subject}
            if not triple.is_link:
                facts = memory[subject].record.get_facts(field.name)
                yield from ((bound, fact.confidence) for fact in facts if fact.value == triple.value)
                continue
            variable = str(triple.value)
            for target in memory.list_targets(subject, field):
                if bound.get(variable, target) == target and (link := memory.find_link(subject, field, target)):
                    yield bound | {variable: target}, link.confidence

    def _list_subjects(self, triple: Triple, bindings: Bindings) -> list[str]:
        graph = self._memory.graph
        if triple.subject in bindings:
            return [bindings[triple.subject]]
        if (target := bindings.get(str(triple.value))) is not None:
            return list(dict.fromkeys([*graph.pred[target], *graph.succ[target]]))
        return list(graph)


def _bind(triple: Triple, bindings: Bindings) -> FactKey:
    return bindings[triple.subject], triple.field, bindings[str(triple.value)] if triple.is_link else triple.value
