"""Reads plain text and RTF files."""

import re
from collections.abc import Iterator

from oonp.errors import OonpError
from oonp.graph.model import MAX_CHARACTERS
from oonp.io.inputs.base import InputFile, InputItem, translate_errors
from oonp.io.inputs.formatting import format_superscript, normalize_lines

_RTF_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_RTF_HIDING_WORDS = {"v", "strike", "striked", "deleted"}
# The control words that produce a character within a run of text.
_RTF_CHARACTER_WORDS = {"u", "lquote", "rquote", "ldblquote", "rdblquote", "endash", "emdash", "bullet"}


def read_plain_text(file: InputFile) -> Iterator[InputItem]:
    """Yield the file's text, unchanged, as one document."""
    yield file.create_document(file.read_text(MAX_CHARACTERS))


def read_rtf(file: InputFile) -> Iterator[InputItem]:
    """Yield the visible text of an RTF file as one document."""
    from striprtf.striprtf import rtf_to_text

    source = _decode_rtf(file.read_bytes())
    with translate_errors(file.path, "RTF"):
        if not source.lstrip().startswith("{\\rtf"):
            raise OonpError(f"{file.path}: not RTF; save it again as .rtf or .docx")
        text = rtf_to_text(_apply_character_formats(source), file.options.encoding or "cp1252")
    yield file.create_document(normalize_lines(text))


def _decode_rtf(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        # As escapes, the non-ASCII bytes are decoded in the code page that the file declares.
        return re.sub(rb"[\x80-\xff]", lambda match: b"\\'%x" % ord(match[0]), content).decode()


def _apply_character_formats(source: str) -> str:
    """Remove hidden, struck and deleted text from RTF source and mark superscripts, which striprtf ignores."""
    stack: list[frozenset[str]] = [frozenset()]
    tokens = []
    for match in _RTF_TOKEN.finditer(source):
        token, word, parameter = match[0], match[1], match[2]
        if token == "{":
            stack.append(stack[-1])
        elif token == "}":
            del stack[max(len(stack) - 1, 1) :]
        elif word == "plain":
            stack[-1] = frozenset()
        elif word == "nosupersub":
            stack[-1] -= {"super"}
        elif word in _RTF_HIDING_WORDS or word == "super":
            stack[-1] = stack[-1] - {word} if parameter == "0" else stack[-1] | {word}
        elif (word is None and token != "\\*") or word in _RTF_CHARACTER_WORDS:
            if stack[-1] & _RTF_HIDING_WORDS:
                token = "{}"  # still ends a preceding control word
            elif "super" in stack[-1]:
                token = format_superscript(token)
        tokens.append(token)
    return "".join(tokens)
