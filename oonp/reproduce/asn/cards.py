"""Hearthstone: cards with the Python classes that implement them, in Python's own grammar."""

import ast
import re
from pathlib import Path
from typing import Any

from oonp.errors import OonpError
from oonp.files import read_text
from oonp.reproduce.asn.examples import Example, Word
from oonp.reproduce.asn.grammar import Field, Grammar, Node, Symbol, Value

# The docstrings of Python's node types are their definitions in ASDL.
_DEFINITIONS = [(node_type.__name__, node_type.__doc__ or "") for node_type in ast.AST.__subclasses__()]
GRAMMAR = Grammar(
    "\n".join(doc if "=" in doc else f"{name} = {doc}" for name, doc in _DEFINITIONS if doc.startswith(name))
)
_PART = re.compile(r"(.*?) ([A-Z_]+)_END ")
_WORD = re.compile(r"-1\b|\w+|[+/.:,]")


def read_examples(path: Path) -> list[Example]:
    """Return the cards in `path` with their programs, from the file of the same name with the suffix `.out`."""
    cards, programs = (read_text(file).rstrip().splitlines() for file in (path, path.with_suffix(".out")))
    try:
        return [Example(_tokenize_card(card), parse_python(code)) for card, code in zip(cards, programs, strict=True)]
    except (SyntaxError, ValueError) as error:
        raise OonpError(f"{path}: expected one card a line, and a Python program for each: {error}") from None


def parse_python(code: str) -> Node:
    """Return the tree of `code`, a program in the corpus's one-line encoding."""
    # `§` encodes a newline. One program lacks the newline after a backslash.
    return _convert_from_ast(ast.parse(code.replace("§", "\n").replace("\\ ", " ")))


def unparse_python(tree: Node) -> str:
    """Return the Python source of `tree`."""
    return ast.unparse(ast.fix_missing_locations(_convert_to_ast(tree)))


def _convert_from_ast(ast_node: ast.AST) -> Node:
    # The expression context follows from a node's position, so it is not predicted.
    constructor = GRAMMAR.constructors["Load" if isinstance(ast_node, ast.expr_context) else type(ast_node).__name__]
    return Node(
        constructor, tuple(_convert_field(field, getattr(ast_node, field.name)) for field in constructor.fields)
    )


def _convert_field(field: Field, content: Any) -> tuple[Value, ...]:
    if field.cardinality != "many":
        content = [] if content is None and field.cardinality == "optional" else [content]
    return tuple(_convert_from_ast(child) if isinstance(child, ast.AST) else repr(child) for child in content)


def _convert_to_ast(value: Value) -> Any:
    if isinstance(value, str):
        return ast.literal_eval(value)
    contents = {}
    for field, values in value.iter_fields():
        children = list(map(_convert_to_ast, values))
        contents[field.name] = children if field.cardinality == "many" else next(iter(children), None)
    return getattr(ast, value.constructor.name)(**contents)


def _tokenize_card(card: str) -> tuple[Word, ...]:
    (name, _), *parts = _PART.findall(card)
    class_name = re.sub(r"\W", "", "".join(word[0].upper() + word[1:] for word in re.split("[ -]+", name)))
    words = [Word("", "NAME", (Symbol("identifier", repr(class_name)), Symbol("constant", repr(name))))]
    for text, part in [*parts, (re.sub("<.*?>", " ", _PART.sub("", card)), "TEXT")]:
        for word in _WORD.findall(text):
            words.append(Word(word.lower(), part, (Symbol("constant", word),) if word.isdecimal() else ()))
    return tuple(words)
