"""Represents checkboxes and superscripts as plain text that a reader does not misinterpret."""

import re

CHECKBOXES = {True: "☒", False: "☐"}
"""The character that stands for a checked or an unchecked checkbox."""

_CHECKBOX = re.compile("[☐☑☒]")
# An option is a short phrase. Longer text, or text with these marks, may include the next question or a narrative.
_OPTION = r"[^☐☑☒:?.]{1,80}"
_UNCHECKED_BEFORE_OPTION = re.compile(rf"☐{_OPTION}\.? ?(?=[☐☑☒]|$)")
_UNCHECKED_AFTER_OPTION = re.compile(rf"(?:^|(?<=[☐☑☒:?])){_OPTION}:? ?☐")


def remove_unchecked_options(text: str) -> str:
    """Remove each unchecked checkbox with its label, which would be read as a statement.

    A line is unchanged if its labels could be on either side of their checkboxes.
    """
    lines = []
    for line in text.split("\n"):
        if "☐" in line:
            prefix, *_, suffix = (part.strip() for part in _CHECKBOX.split(line))
            if suffix and (not prefix or prefix[-1] in ":?"):
                line = _UNCHECKED_BEFORE_OPTION.sub("", line).strip()
            elif prefix and not suffix:
                line = _UNCHECKED_AFTER_OPTION.sub("", line).strip()
            if not line:
                continue
        lines.append(line)
    return "\n".join(lines)


def format_superscript(text: str) -> str:
    """Put a numeric superscript in brackets, so that a footnote mark or an exponent cannot extend a number."""
    return re.sub(r"^[-−]?\d+", r"[\g<0>]", text)


def normalize_lines(text: str, separator: str = "\n") -> str:
    """Split `text` at `separator` into lines, collapse their whitespace, and drop empty lines and unchecked options."""
    lines = (" ".join(line.split()) for line in text.split(separator))
    return remove_unchecked_options("\n".join(filter(None, lines)))
