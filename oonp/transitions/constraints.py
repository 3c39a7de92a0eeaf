"""Constraints: which updates and links the ontology allows, given the graph so far."""

from oonp.graph import Action, Fact
from oonp.graph.actions import Cause
from oonp.graph.identity import fold_text, get_comparison_key
from oonp.graph.validation import is_field_allowed
from oonp.ontology import Field
from oonp.transitions.object_memory import ObjectMemory


def apply_if_valid(memory: ObjectMemory, action: Action) -> bool:
    """Apply an update or link `action` if it is legal and adds a fact. Return whether it was applied."""
    if action.object not in memory:
        return False
    state = memory[action.object]
    field = state.cls.fields.get(action.field or "")
    if field is None or not is_field_allowed(field, state.record):
        return False
    if field.kind != "link":
        is_valid = action.verb == "update" and _can_update(memory, action, field)
    else:
        is_valid = action.verb == "link" and _can_link(memory, action.object, field, str(action.value))
        is_valid = is_valid and _end_replaced_links(memory, action, field)
    if is_valid:
        memory.apply(action)
    return is_valid


def end_link(memory: ObjectMemory, source: str, field: Field, target: str, offset: int | None, by: Cause) -> None:
    """End the link of `field` between two objects at the character `offset`, if there is one."""
    if link := memory.find_link(source, field, target):
        memory.apply(Action("unlink", link.source, link.type, link.target, end=offset, by=by))


def has_owner(memory: ObjectMemory, object_id: str) -> bool:
    """Return whether a nested property holds the object."""
    incoming = memory.graph.in_edges(object_id, keys=True)
    return any(memory[source].cls.fields[name].nested for source, _, name in incoming)


def _can_update(memory: ObjectMemory, action: Action, field: Field) -> bool:
    has_valid_value = action.value in field.values if field.kind == "category" else action.start is not None
    if not has_valid_value:
        return False
    state = memory[action.object]
    facts = state.record.get_facts(field.name)
    if any(_is_duplicate(memory.document.text, action, fact) for fact in facts):
        return False
    if field.many or not facts:
        return True
    has_dependents = any(field.name in other.when for other in state.cls.fields.values())
    return "overwrite" in field.operations and action.by == "rule" and not has_dependents


def _is_duplicate(text: str, action: Action, fact: Fact) -> bool:
    if action.start is None or action.end is None or fact.start is None or fact.end is None:
        return action.value == fact.value
    overlaps = action.start < fact.end and fact.start < action.end
    return overlaps or fold_text(text[action.start : action.end]) == get_comparison_key(text, fact)


def _can_link(memory: ObjectMemory, source: str, field: Field, target: str) -> bool:
    if target == source or target not in memory or memory[target].cls.name not in field.targets:
        return False
    if memory.find_link(source, field, target) or (field.nested and has_owner(memory, target)):
        return False
    if _is_excluded(memory, source, field, target):
        return False
    return not field.symmetric or (
        not _is_excluded(memory, target, field, source) and is_field_allowed(field, memory[target].record)
    )


def _is_excluded(memory: ObjectMemory, source: str, field: Field, target: str) -> bool:
    cls = memory[source].cls
    exclusive_fields = (cls.links[name] for group in cls.exclusive if field.name in group for name in group)
    return any(
        memory[target].cls.name in other.targets and memory.find_link(source, other, target)
        for other in exclusive_fields
    )


def _end_replaced_links(memory: ObjectMemory, action: Action, field: Field) -> bool:
    """End the links that a single-valued link replaces. Return False if they may not be overwritten."""
    if field.many:
        return True
    sources = [action.object, str(action.value)] if field.symmetric else [action.object]
    replaced = [(source, target) for source in sources for target in memory.list_targets(source, field)]
    if replaced and ("overwrite" not in field.operations or action.by == "repair"):
        return False
    for source, target in replaced:
        end_link(memory, source, field, target, action.end, action.by)
    return True
