"""The final repair, which makes a graph valid under its ontology whatever the policy decided."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from oonp.graph import Action, Graph, Link, Object
from oonp.graph.identity import find_duplicates
from oonp.graph.validation import is_field_allowed
from oonp.ontology import Field, Ontology
from oonp.transitions.constraints import apply_if_valid, has_owner
from oonp.transitions.object_memory import ObjectMemory, ObjectState
from oonp.transitions.reasoner import Reasoner


def repair_graph(memory: ObjectMemory, fallback_actions: Sequence[Action] = (), min_confidence: float = 0.0) -> None:
    """Merge duplicate objects, and complete each invalid object from `fallback_actions` or remove it.

    Objects below `min_confidence` are removed first.
    """
    for state in memory if min_confidence else ():
        # A value below `min_confidence` was never written unless it is derived, and a derived one is required.
        confidences = [state.record.confidence, *(fact.confidence for _, fact in state.record.list_facts())]
        if min(confidence or 0 for confidence in confidences) < min_confidence:
            memory.apply(Action("remove", state.id, by="repair"))
    actions_by_object: dict[str, list[Action]] = defaultdict(list)
    for action in sorted(fallback_actions, key=lambda action: -(action.confidence or 0)):
        actions_by_object[action.object].append(action)
        if action.verb == "link":
            actions_by_object[str(action.value)].append(action)
    trace_length = -1
    while trace_length < (trace_length := len(memory.trace)):
        records = [state.record for state in memory]
        for duplicate, merge_target in find_duplicates(memory.document.text, records, memory.ontology):
            _merge_objects(memory, duplicate, merge_target.id)
        linked_ids = {object_id for link in memory.list_links() for object_id in (link.source, link.target)}
        for state in memory:
            if not _complete_object(memory, state, actions_by_object[state.id], linked_ids):
                memory.apply(Action("remove", state.id, by="repair"))


def rebuild_valid_graph(draft: Graph, ontology: Ontology) -> Graph:
    """Return a valid graph with the facts of `draft` that `ontology` allows, and the conclusions of its rules.

    Where two facts exclude each other, the earlier one stays. Objects keep their ids.
    """
    memory = ObjectMemory(draft, ontology)
    for obj in draft.objects:
        if (cls := ontology.classes.get(obj.cls)) and cls.implicit:
            memory.apply(Action("new", obj.id, value=obj.cls))
        elif cls and obj.mentions:
            first, *others = sorted({(mention.start, mention.end) for mention in obj.mentions})
            memory.apply(Action("new", obj.id, None, obj.cls, *first))
            for offsets in others:
                memory.apply(Action("assign", obj.id, None, None, *offsets))
            for field in cls.properties.values():
                if field.derived:
                    memory.apply(Action("update", obj.id, field.name, None, *first))
    actions = [action for obj in draft.objects for action in _iter_updates(obj, obj.id)]
    actions += [_to_action(link, link.source, link.target) for link in draft.links if link.until is None]
    # A conditional field can precede the category that allows it, so refused actions are tried again.
    while len(refused := [action for action in actions if not apply_if_valid(memory, action)]) < len(actions):
        actions = refused
    reasoner = Reasoner(memory)
    for _ in range(2):
        reasoner.apply_rules((0, len(draft.text)))
        repair_graph(memory)
    while reasoner.retract_unsupported():
        repair_graph(memory)
    return memory.to_graph()


def _complete_object(memory: ObjectMemory, state: ObjectState, actions: list[Action], linked_ids: set[str]) -> bool:
    """Apply those of `actions` that the object needs to be valid. Return whether it is."""
    for field in state.cls.fields.values():
        if field.required and _is_missing(memory, state, field):
            candidates = (action for action in actions if action.object == state.id and action.field == field.name)
            if not _apply_first_valid(memory, candidates):
                return False
    # The fields of a nested object are predicted only once it has an owner, so it cannot be adopted here.
    if state.cls.name in memory.ontology.nested and not has_owner(memory, state.id):
        return False
    if state.cls.must_be_linked and state.id not in linked_ids and not memory.graph.degree(state.id):
        return _apply_first_valid(memory, (action for action in actions if action.verb == "link"))
    return True


def _is_missing(memory: ObjectMemory, state: ObjectState, field: Field) -> bool:
    values = memory.list_targets(state.id, field) if field.kind == "link" else state.record.get_facts(field.name)
    return not values and is_field_allowed(field, state.record)


def _apply_first_valid(memory: ObjectMemory, actions: Iterable[Action]) -> bool:
    return any(apply_if_valid(memory, replace(action, by="repair")) for action in actions)


def _merge_objects(memory: ObjectMemory, duplicate: Object, target_id: str) -> None:
    """Merge `duplicate` into the object `target_id`, with those of its facts that are valid there."""
    actions = list(_iter_updates(duplicate, target_id))
    for link in memory.list_incident_links(duplicate.id):
        ends = (target_id if object_id == duplicate.id else object_id for object_id in (link.source, link.target))
        actions.append(_to_action(link, *ends))
    memory.apply(Action("merge", duplicate.id, value=target_id, by="repair"))
    for action in actions:
        _apply_first_valid(memory, [action])


def _iter_updates(obj: Object, object_id: str) -> Iterator[Action]:
    for name, fact in obj.list_facts():
        category = fact.value if fact.start is None and isinstance(fact.value, str | bool) else None
        yield Action("update", object_id, name, category, fact.start, fact.end, fact.confidence)


def _to_action(link: Link, source: str, target: str) -> Action:
    return Action("link", source, link.type, target, link.start, link.end, link.confidence)
