"""Reads the text of a Word document as Word displays it, with tracked changes accepted.

Converters to HTML or text drop field results, checkboxes and text boxes, and keep hidden text, so this module
traverses the WordprocessingML itself.
"""

import posixpath
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from oonp.errors import OonpError
from oonp.io.inputs.base import InputFile, InputItem, translate_errors
from oonp.io.inputs.formatting import CHECKBOXES, format_superscript, normalize_lines

type RunProperties = dict[str, str]
"""The `val` of each child of an `rPr` element, by tag."""

_OFF_VALUES = ("0", "false", "off")
_HIDING_PROPERTIES = ("vanish", "strike", "dstrike")
# Deleted revisions, ruby annotations and formatting.
_SKIPPED_TAGS = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The low byte of a `sym` element's code, by font.
_SYMBOLS = {
    "Wingdings": dict.fromkeys(b"\x6f\x70\x71\x72\xa8", "☐") | dict.fromkeys(b"\x78\xfd\xfe", "☒") | {0xFC: "✓"},
    "Wingdings 2": dict.fromkeys(b"\x2a\xa3", "☐") | dict.fromkeys(b"\x51\x52\x53\x54", "☒") | {0x50: "✓"},
    "Symbol": {0x6D: "µ", 0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×"},
}


def read_word(file: InputFile) -> Iterator[InputItem]:
    """Yield the body, footnotes and endnotes of a `.docx` file as one document."""
    with translate_errors(file.path, "a Word document", is_zip=True), zipfile.ZipFile(file.path) as archive:
        main_part = _find_related_parts(archive, "")["officeDocument"]
        related = _find_related_parts(archive, main_part)
        parts = {
            key: _parse_part(archive, related[key]) for key in related.keys() & {"styles", "footnotes", "endnotes"}
        }
        body = _parse_part(archive, main_part).findall("body")[0]
        if body.find(".//altChunk") is not None:
            raise OonpError(f"{file.path}: embeds another file as an altChunk; open it in Word and save it again")
        extractor = _TextExtractor(parts.get("styles", Element("styles")))
        texts = list(extractor.iter_text(body, {}))
        for note_type in ("footnote", "endnote"):
            notes = {note.get("id"): note for note in parts.get(f"{note_type}s", ())}
            for note_id in extractor.note_ids[f"{note_type}Reference"].copy():
                texts += extractor.iter_text(notes[note_id], {})
    yield file.create_document(normalize_lines("".join(texts)))


def _parse_part(archive: zipfile.ZipFile, name: str) -> Element:
    """Parse an XML part and strip its namespaces, which differ between Transitional and Strict documents."""
    root = fromstring(archive.read(name))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    return root


def _find_related_parts(archive: zipfile.ZipFile, source_part: str) -> dict[str, str]:
    """Return the names of the parts that `source_part` refers to, by relationship type."""
    directory, name = posixpath.split(source_part)
    relationships_part = posixpath.join(directory, "_rels", f"{name}.rels")
    if relationships_part not in archive.namelist():
        return {}
    return {
        posixpath.basename(element.attrib["Type"]): posixpath.join(directory, element.attrib["Target"]).lstrip("/")
        for element in _parse_part(archive, relationships_part)
    }


def _get_value(element: Element, path: str, default: str = "") -> str:
    child = element.find(path)
    return default if child is None else child.get("val", "true")


class _TextExtractor:
    def __init__(self, styles: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self.note_ids: dict[str, list[str | None]] = {"footnoteReference": [], "endnoteReference": []}
        """The ids of the notes that visible text refers to, by the tag of the reference."""

    def iter_text(self, element: Element, properties: RunProperties) -> Iterator[str]:
        """Yield the visible text of `element`, which inherits the run `properties`."""
        match element.tag:
            case "p":
                properties = self._resolve_style(_get_value(element, "pPr/pStyle"))
                yield "\n"
            case "r":
                properties = properties | self._resolve_style(_get_value(element, "rPr/rStyle"))
                properties |= _read_properties(element)
                if any(properties.get(name, "0") not in _OFF_VALUES for name in _HIDING_PROPERTIES):
                    return
            case "t":
                text = element.text or ""
                yield format_superscript(text) if properties.get("vertAlign") == "superscript" else text
            case "sym":
                code = int(element.attrib["char"], 16)
                yield _SYMBOLS.get(element.get("font", ""), {}).get(code & 0xFF, " " if code >= 0xF000 else chr(code))
            case "checkBox":  # a legacy form field
                yield CHECKBOXES[_get_value(element, "checked", _get_value(element, "default", "0")) not in _OFF_VALUES]
            case "ddList" if entries := element.findall("listEntry"):
                yield entries[int(_get_value(element, "result", _get_value(element, "default", "0")))].get("val", "")
            case "sdt" if element.find("sdtPr/checkbox") is not None:
                yield CHECKBOXES[_get_value(element, "sdtPr/checkbox/checked", "0") not in _OFF_VALUES]
                return
            case "sdt" if _get_value(element, "sdtPr/showingPlcHdr", "0") not in _OFF_VALUES:
                return
            case "tr" if element.find("trPr/del") is not None:
                return
            case "AlternateContent":  # its children are equivalent renderings
                element = element[0]
            case "footnoteReference" | "endnoteReference":
                self.note_ids[element.tag].append(element.get("id"))
            case tag if tag in _CHARACTERS:
                yield _CHARACTERS[tag]
        for child in element:
            if child.tag not in _SKIPPED_TAGS:
                yield from self.iter_text(child, properties)
        if element.tag == "p":
            yield "\n"

    def _resolve_style(self, style_id: str) -> RunProperties:
        """Return the run properties of a style, including those of the styles that it is based on."""
        properties: RunProperties = {}
        visited = set()
        while style_id in self._styles and style_id not in visited:
            visited.add(style_id)
            properties = _read_properties(self._styles[style_id]) | properties
            style_id = _get_value(self._styles[style_id], "basedOn")
        return properties


def _read_properties(element: Element) -> RunProperties:
    return {child.tag: child.get("val", "true") for child in element.iterfind("rPr/*")}
