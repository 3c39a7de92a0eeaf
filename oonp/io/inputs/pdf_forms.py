"""Finds the values of a PDF page's form fields, and the offsets of their printed labels."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from oonp.io.inputs.formatting import CHECKBOXES


class Box(NamedTuple):
    """A rectangle in page coordinates, whose y axis points up."""

    left: float
    bottom: float
    right: float
    top: float


class _Field(NamedTuple):
    box: Box
    value: str
    is_checkbox: bool


class _Label(NamedTuple):
    box: Box
    start: int
    end: int


def get_character_box(text_page: pdfium.PdfTextPage, offset: int) -> Box:
    """Return the line-height box of the character at `offset` in the page's text."""
    index = pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_page, offset)
    return Box(*text_page.get_charbox(max(index, 0), loose=True))


def locate_field_values(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: str) -> list[tuple[int, str]]:
    """Return (offset, string) pairs that insert each field's value into the page's `text`, beside its label.

    Flattening the form would put all values after all labels, which loses whose name is the victim's.
    """
    fields = sorted(_iter_fields(page), key=lambda field: (-round(field.box.top / 6), field.box.left))
    labels = _find_labels(text_page, text) if fields else []
    return [_locate_value(field, labels, len(text)) for field in fields]


def _iter_fields(page: pdfium.PdfPage) -> Iterator[_Field]:
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium_c.FPDFPage_GetAnnot(page, index)
        try:
            field = _read_field(annotation, page.pdf.formenv)
        finally:
            pdfium_c.FPDFPage_CloseAnnot(annotation)
        if field and field.value:
            yield field


def _read_field(annotation: Any, form: Any) -> _Field | None:
    if pdfium_c.FPDFAnnot_GetFlags(annotation) & pdfium_c.FPDF_ANNOT_FLAG_HIDDEN:
        return None
    rectangle = pdfium_c.FS_RECTF()
    pdfium_c.FPDFAnnot_GetRect(annotation, rectangle)
    box = Box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
    subtype = pdfium_c.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium_c.FPDF_ANNOT_FREETEXT:  # text typed onto a form that has no fields
        return _Field(box, _read_string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"Contents"), False)
    if subtype != pdfium_c.FPDF_ANNOT_WIDGET:
        return None
    if form is None:  # page extraction and merging tools keep the widgets but drop the form
        return _Field(box, _read_string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"V"), False)
    match pdfium_c.FPDFAnnot_GetFormFieldType(form, annotation):
        case pdfium_c.FPDF_FORMFIELD_CHECKBOX | pdfium_c.FPDF_FORMFIELD_RADIOBUTTON:
            return _Field(box, CHECKBOXES[bool(pdfium_c.FPDFAnnot_IsChecked(form, annotation))], True)
        case pdfium_c.FPDF_FORMFIELD_COMBOBOX | pdfium_c.FPDF_FORMFIELD_LISTBOX if selected := [
            _read_string(pdfium_c.FPDFAnnot_GetOptionLabel, form, annotation, index)
            for index in range(pdfium_c.FPDFAnnot_GetOptionCount(form, annotation))
            if pdfium_c.FPDFAnnot_IsOptionSelected(form, annotation, index)
        ]:
            return _Field(box, ", ".join(selected), False)
    return _Field(box, _read_string(pdfium_c.FPDFAnnot_GetFormFieldValue, form, annotation), False)


def _read_string(function: Callable[..., int], *arguments: Any) -> str:
    """Call a PDFium function that fills a UTF-16 buffer: first for the size, then for the content."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return "\n".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").splitlines()).strip()


def _find_labels(text_page: pdfium.PdfTextPage, text: str) -> list[_Label]:
    """Group the words of `text` into runs on one line, split at wide gaps and at underscores."""
    labels: list[_Label] = []
    for word in re.finditer(r"[^\s_]+", text):
        box = get_character_box(text_page, word.start())
        right = get_character_box(text_page, word.end() - 1).right
        height = box.top - box.bottom
        if (
            labels
            and abs(labels[-1].box.top - box.top) < height / 2
            and abs(box.left - labels[-1].box.right) < height * 0.75
        ):
            labels[-1] = _Label(labels[-1].box._replace(right=right), labels[-1].start, word.end())
        else:
            labels.append(_Label(box._replace(right=right), word.start(), word.end()))
    return labels


def _locate_value(field: _Field, labels: list[_Label], text_length: int) -> tuple[int, str]:
    """Choose the nearest label on the field's first line, or else the nearest one above the field."""
    box = field.box

    def measure_distance(label: _Label) -> float:
        horizontal = max(box.left - label.box.right, label.box.left - box.right, 0)
        return horizontal + abs(label.box.top - box.top)

    line = [label for label in labels if box.bottom < (label.box.bottom + label.box.top) / 2 < box.top + 2]
    if field.is_checkbox and line:
        label = min(line, key=measure_distance)
        return (label.start, f"{field.value} ") if label.box.left > box.left else (label.end, f" {field.value}")
    left = [label for label in line if label.box.left < box.left + (label.box.top - label.box.bottom)]
    above = [label for label in labels if label.box.top > box.top and label.box.left < box.right]
    if not (left or above):
        return text_length, f"\n{field.value}"
    return min(left or above, key=measure_distance).end, f" {field.value}"
