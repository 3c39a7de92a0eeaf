"""Data recombination for GEO (Jia and Liang, 2016): a description from one example replaces an entity in another."""

import random
from collections.abc import Callable, Sequence
from itertools import product

from oonp.reproduce.asn.examples import Example
from oonp.reproduce.asn.grammar import Node, Symbol, Value
from oonp.reproduce.asn.logic import GRAMMAR

_PLACEHOLDERS = {"state:t": "s0", "city:t": "c0", "capital:c": "c0", "river:t": "r0"}
_QUESTION_PREFIX = ("what", "is", "the")


def recombine_examples(examples: Sequence[Example], generator: random.Random) -> list[Example]:
    """Return new examples made by nesting pairs of `examples`, at most half as many as those."""
    descriptions = [(example, name) for example in examples if (name := _find_placeholder(example))]
    pairs = [
        (outer, nested, name)
        for outer, (nested, name) in product(examples, descriptions)
        if [word.text for word in outer.words].count(name) == outer.tree.leaves.count(Symbol("entity", name)) == 1
    ]
    return [_nest_example(*arguments) for arguments in generator.sample(pairs, min(len(pairs), len(examples) // 2))]


def _find_placeholder(example: Example) -> str | None:
    """Return the placeholder for the entity type that a question such as "what is the largest state" describes."""
    leaves = example.tree.leaves
    if tuple(word.text for word in example.words[:3]) != _QUESTION_PREFIX or leaves[0].text in ("lambda", "count"):
        return None
    return _PLACEHOLDERS.get(next((leaf.text for leaf in leaves if leaf.type == "predicate"), ""))


def _nest_example(outer: Example, nested: Example, name: str) -> Example:
    index = [word.text for word in outer.words].index(name)
    start = 3 if index and outer.words[index - 1].text == "the" else 2
    words = (*outer.words[:index], *nested.words[start:], *outer.words[index + 1 :])
    inner = _map_tree(nested.tree, lambda value: f"{value}'" if _is_variable(value) else value)
    tree = _map_tree(outer.tree, lambda value: inner if value == GRAMMAR.create_node("Entity", name) else value)
    # The corpus numbers variables as they appear, and skips a number at each capital.
    numbered_leaves = (leaf.text for leaf in tree.leaves if leaf.type == "variable" or leaf.text == "capital:c")
    order = list(dict.fromkeys(numbered_leaves))
    return Example(
        words, _map_tree(tree, lambda value: f"${order.index(str(value))}" if _is_variable(value) else value)
    )


def _is_variable(value: Value) -> bool:
    return isinstance(value, str) and value.startswith("$")


def _map_tree(tree: Node, transform: Callable[[Value], Value]) -> Node:
    """Return `tree` with `transform` applied to every value below the root, in postorder."""
    contents = [
        [transform(_map_tree(child, transform) if isinstance(child, Node) else child) for child in values]
        for values in tree.contents
    ]
    return GRAMMAR.create_node(tree.constructor.name, *contents)
