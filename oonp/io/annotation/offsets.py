"""Converts the offsets of an annotation tool to code points, by the convention under which its quotes match."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, product

from oonp.errors import OonpError
from oonp.io.annotation.markup import Region, join_fragments

type Fragments = list[tuple[int, int]]

_BYTE_ORDER_MARK = "\ufeff"
# A character has the width of one code point, of its UTF-16 code units, or of its UTF-8 bytes.
_CHARACTER_WIDTHS: tuple[Callable[[str], int], ...] = (
    len,
    lambda character: 2 if ord(character) > 0xFFFF else 1,
    lambda character: len(character.encode(errors="replace")),
)


def find_alignment(text: str, regions: Sequence[Region]) -> list[Fragments] | None:
    """Return the fragments of each region in code points of `text`, or None if no convention fits all `regions`."""
    for convert_offset in _iter_offset_converters(text):
        alignment = [
            [(convert_offset(start), convert_offset(end)) for start, end in region.fragments] for region in regions
        ]
        if all(_matches_quote(text, fragments, region) for fragments, region in zip(alignment, regions, strict=True)):
            return alignment
    return None


def align_regions(text: str, regions: Sequence[Region]) -> None:
    """Convert the fragments of `regions` in place to code points of `text`, or raise `OonpError`."""
    if (alignment := find_alignment(text, regions)) is None:
        region = next(region for region in regions if not _matches_quote(text, region.fragments, region))
        raise OonpError(f"{region.id} does not match the text at {region.start}-{region.end}; was the text edited?")
    for region, fragments in zip(regions, alignment, strict=True):
        region.fragments = fragments


def _matches_quote(text: str, fragments: Fragments, region: Region) -> bool:
    if not all(0 <= start < end <= len(text) for start, end in fragments):
        return False
    return region.quote is None or _split_words(join_fragments(text, fragments)) == _split_words(region.quote)


def _split_words(text: str) -> list[str]:
    # Label Studio's editor writes a line break in a quote as a backslash and an n.
    return text.removeprefix(_BYTE_ORDER_MARK).replace("\\n", " ").split()


def _iter_offset_converters(text: str) -> Iterator[Callable[[int], int]]:
    """Yield a function from a tool's offset to a code point index, or -1, for each convention; the identity first."""
    yield int
    # The tool may have counted a byte order mark, and read every line break as LF or as CRLF.
    for has_mark, line_break_width, get_width in product((False, True), (None, 1, 2), _CHARACTER_WIDTHS):
        widths = list(map(get_width, text))
        if line_break_width is not None:
            for index, character in enumerate(text):
                if character == "\n":
                    widths[index] = line_break_width
                    if text[index - 1 : index] == "\r":
                        widths[index - 1] = 0
        yield _create_converter(widths, get_width(_BYTE_ORDER_MARK) if has_mark else 0)


def _create_converter(widths: list[int], initial_offset: int) -> Callable[[int], int]:
    indices = {0: 0}
    for index, offset in enumerate(accumulate(widths, initial=initial_offset)):
        indices.setdefault(offset, index)
    return lambda offset: indices.get(offset, -1)
