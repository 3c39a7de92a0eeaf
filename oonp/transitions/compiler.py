"""Compiles an ontology into the reader's action program."""

from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx

from oonp.ontology import Field, Ontology
from oonp.transitions.combinators import Applier, Combinator, Program
from oonp.transitions.state import ParserState

_PRIMITIVES = (
    ParserState.propose_spans,
    ParserState.new_assign,
    ParserState.open_object,
    ParserState.update_mutable_links,
    ParserState.enqueue_roots,
    ParserState.select_update,
    ParserState.push_nested,
    ParserState.apply_rules,
    ParserState.repair_graph,
)
_DETECTORS = (
    ParserState.advance_clause,
    ParserState.has_span,
    ParserState.should_open_object,
    ParserState.has_objects,
    ParserState.retract_conclusions,
)


def compile_program(ontology: Ontology) -> Program:
    """Return a combinator program over `ParserState` with only the steps that `ontology` needs."""
    appliers: dict[str, Applier] = {}
    primitives: dict[str, Callable[[Any], Any]] = {method.__name__: method for method in _PRIMITIVES}

    def define_loop(name: str, combinator: Combinator, detector: str, *arguments: str | None) -> str:
        first, second, third = (*arguments, None, None)[:3]
        appliers[name] = Applier(combinator, detector, (first, second, third))
        return name

    def define_sequence(name: str, *steps: str | None) -> str | None:
        """`seq` takes three arguments, so a longer sequence becomes a tree."""
        calls = [step for step in steps if step]
        if len(calls) < 2:
            return calls[0] if calls else None
        size = -(-len(calls) // 3)
        first, second, third = (
            define_sequence(f"{name}.{part + 1}", *calls[part * size : (part + 1) * size]) for part in range(3)
        )
        appliers[name] = Applier(Combinator.SEQ, None, (first, second, third))
        return name

    def define_commit(fields: list[Field]) -> str:
        name = "|".join(field.key for field in fields)
        primitives[name] = partial(ParserState.commit_fields, fields=fields)
        return name

    predicted = [field for field in ontology.fields.values() if field.is_predicted]
    field_groups = _group_exclusive_fields(ontology, [field for field in predicted if not field.is_mutable])
    rules = "apply_rules" if ontology.rules else None
    spans = openings = link_updates = fields = None
    if ontology.anchored:
        spans = define_loop("spans", Combinator.LINREC, "has_span", "new_assign")
    if ontology.implicit:
        openings = define_loop("openings", Combinator.LINREC, "should_open_object", "open_object")
    if any(field.is_mutable for field in predicted):
        link_updates = define_sequence("link_updates", "update_mutable_links", rules)
    clause_end = define_sequence("clause_end", openings, link_updates)
    clauses = define_loop("clauses", Combinator.LINREC, "advance_clause", spans, clause_end)
    if field_groups:
        fields = define_sequence("fields", "select_update", *map(define_commit, field_groups))
    objects = define_loop("objects", Combinator.TREEREC, "has_objects", fields, "push_nested")
    finalize = [rules, "repair_graph"]
    if rules:
        # A fact that the repair adds can satisfy a rule, and an object that it removes can invalidate a conclusion.
        retractions = define_loop("retractions", Combinator.LINREC, "retract_conclusions", *finalize)
        finalize = [*finalize, *finalize, retractions]
    field_pass = define_sequence("field_pass", "enqueue_roots", objects, define_sequence("finalize", *finalize))
    define_sequence("read", "propose_spans", clauses, field_pass)
    return Program("read", appliers, {method.__name__: method for method in _DETECTORS}, primitives)


def _group_exclusive_fields(ontology: Ontology, fields: list[Field]) -> list[list[Field]]:
    """Return the groups of `fields` that can exclude each other, in the order in which they are committed."""
    exclusions = nx.Graph()
    exclusions.add_nodes_from(fields)
    for cls in ontology.classes.values():
        for group in cls.exclusive:
            nx.add_path(exclusions, [cls.links[name] for name in group if cls.links[name] in fields])
    for nested in ontology.nested:
        nx.add_path(exclusions, [field for field in fields if field.nested and nested in field.targets])
    groups = [sorted(group, key=fields.index) for group in nx.connected_components(exclusions)]
    # A conditional field follows the categories that it depends on.
    return sorted(groups, key=lambda group: any(field.when for field in group))
