"""GEO, ATIS and JOBS: questions with their logical forms, in lambda calculus or in Prolog."""

import re
from collections import deque
from collections.abc import Callable
from pathlib import Path

from oonp.errors import OonpError
from oonp.files import read_text
from oonp.reproduce.asn.examples import Example, Word
from oonp.reproduce.asn.grammar import Grammar, Node, Symbol, Value

GRAMMAR = Grammar("""
    expr = Variable(variable name)
         | Entity(entity name)
         | Apply(predicate predicate, expr* arguments)
         | Bind(binder binder, variable variable, sort? sort, expr* bodies)
         | And(expr* operands)
         | Or(expr* operands)
         | Not(expr operand)
""")
_BINDERS = ("lambda", "exists", "count", "the", "sum", "min", "max", "argmin", "argmax")
_VARIABLE = re.compile(r"\$.*|[A-Z]+")
# The corpora have placeholders such as `ci0` in place of names and numbers.
_PLACEHOLDER = re.compile(r"[a-z]+\d|num_\w+")

Tokens = deque[str]


def read_examples(path: Path, parse: Callable[[str], Node]) -> list[Example]:
    """Return the examples in `path`, whose logical forms are parsed with `parse`."""
    examples = []
    for line_number, line in enumerate(read_text(path).rstrip().splitlines(), 1):
        try:
            question, form = line.split("\t")
            examples.append(Example(tuple(map(_create_word, question.split())), parse(form)))
        except ValueError, IndexError:
            raise OonpError(f"{path}:{line_number}: expected a question, a tab and a complete logical form") from None
    return examples


def parse_lambda(form: str) -> Node:
    """Return the tree of `form`, a space-separated lambda calculus expression."""
    is_unparenthesized = " " in form.strip() and not form.startswith("(")  # GEO leaves out the outer parentheses
    return _parse_completely(_parse_lambda_term, f"( {form} )" if is_unparenthesized else form)


def parse_prolog(form: str) -> Node:
    """Return the tree of `form`, a space-separated Prolog query."""
    return _parse_completely(_parse_disjunction, form)


def sort_operands(tree: Node) -> Node:
    """Return the canonical form of `tree`, in which the operands of `and` and `or` are sorted."""
    contents = [
        [sort_operands(child) if isinstance(child, Node) else child for child in values] for values in tree.contents
    ]
    if tree.constructor.name in ("And", "Or"):
        contents[0].sort(key=_serialize)
    return GRAMMAR.create_node(tree.constructor.name, *contents)


def _serialize(value: Value) -> str:
    if isinstance(value, str):
        return value
    return f"{value.constructor.name}({' '.join(_serialize(child) for values in value.contents for child in values)})"


def _create_word(text: str) -> Word:
    return Word(text, copies=(Symbol("entity", text),) if _PLACEHOLDER.fullmatch(text) else ())


def _parse_completely(parse: Callable[[Tokens], Node], form: str) -> Node:
    tokens = deque(form.split())
    tree = parse(tokens)
    if tokens:
        raise ValueError(form)
    return tree


def _create_atom(text: str) -> Node:
    return GRAMMAR.create_node("Variable" if _VARIABLE.fullmatch(text) else "Entity", text)


def _accept_token(tokens: Tokens, expected: str) -> bool:
    return bool(tokens and tokens[0] == expected and tokens.popleft())


def _parse_lambda_term(tokens: Tokens) -> Node:
    if not _accept_token(tokens, "("):
        return _create_atom(tokens.popleft())
    head = tokens.popleft()
    variable = tokens.popleft() if head in _BINDERS and _VARIABLE.fullmatch(tokens[0]) else None
    sort: list[Value] = [tokens.popleft()] if head == "lambda" and tokens[0] != "(" else []
    operands = []
    while not _accept_token(tokens, ")"):
        operands.append(_parse_lambda_term(tokens))
    if variable:
        return GRAMMAR.create_node("Bind", head, variable, sort, operands)
    if head in ("and", "or") or (head == "not" and len(operands) == 1):
        return GRAMMAR.create_node(head.capitalize(), operands)
    return GRAMMAR.create_node("Apply", head, operands)


def _parse_separated(tokens: Tokens, separator: str, parse: Callable[[Tokens], Node]) -> list[Node]:
    nodes = [parse(tokens)]
    while _accept_token(tokens, separator):
        nodes.append(parse(tokens))
    return nodes


def _parse_disjunction(tokens: Tokens) -> Node:
    operands = _parse_separated(
        tokens, ";", lambda rest: GRAMMAR.create_node("And", _parse_separated(rest, ",", _parse_goal))
    )
    return GRAMMAR.create_node("Or", operands) if len(operands) > 1 else operands[0]


def _parse_goal(tokens: Tokens) -> Node:
    if _accept_token(tokens, "\\+"):
        return GRAMMAR.create_node("Not", _parse_goal(tokens))
    if _accept_token(tokens, "("):
        goal = _parse_disjunction(tokens)
    else:
        name = tokens.popleft()
        if not _accept_token(tokens, "("):
            return _create_atom(name)
        goal = GRAMMAR.create_node("Apply", name, _parse_separated(tokens, ",", _parse_goal))
    if not _accept_token(tokens, ")"):
        raise ValueError(tokens)
    return goal
