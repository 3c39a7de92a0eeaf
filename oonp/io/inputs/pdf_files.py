"""Reads the text layer and the form fields of a PDF."""

import re
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from oonp.errors import OonpError
from oonp.graph.model import MAX_CHARACTERS
from oonp.io.inputs.base import InputFile, InputItem, InputWarning, translate_errors
from oonp.io.inputs.formatting import remove_unchecked_options
from oonp.io.inputs.pdf_forms import get_character_box, locate_field_values
from oonp.text.dictionary import is_english_word

# The fractions of a page that images must cover for it to fail as a scan, and to get a warning.
_SCAN_COVERAGE, _WARNING_COVERAGE = 0.5, 0.1
# A stamp has fewer letters than this, or lies in the top or bottom margin.
_MIN_BODY_LETTERS, _MARGIN_FRACTION = 300, 0.08
_SENTENCE_END = re.compile(r"\s\S+\s+\S+\s+\S*\w{3}[.!?](\s|$)|。")
# PDFium replaces a hyphen and the line break after it with U+FFFE.
_HYPHENATED_WORD = re.compile(r"(?<![\w-])([\w-]+)\ufffe([\w-]+)")
_UNMAPPED_GLYPH = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_PAGE_NUMBER = r"(page {0}( of \d+)?|{0} of \d+|- ?{0} ?-)"


def read_pdf(file: InputFile) -> Iterator[InputItem]:
    """Yield the text of a PDF as one document. A scanned page without a text layer raises `OonpError`."""
    text = ""
    with translate_errors(file.path, "a PDF"), pdfium.PdfDocument(file.path) as pdf:
        if pdf.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL:
            raise OonpError(f"{file.path}: is a dynamic XFA form; print it to a new PDF first")
        pdf.init_forms()
        for number, page in enumerate(pdf, 1):
            text_page = page.get_textpage()
            page_text = _extract_page_text(page, text_page, number)
            yield from _check_images(page, text_page, f"{file.path}: page {number}")
            if len(_UNMAPPED_GLYPH.findall(page_text)) > len(page_text) / 3:
                raise OonpError(f"{file.path}: page {number} has fonts without a Unicode mapping; run OCR on it first")
            if page_text:
                continues_sentence = page_text[0].islower()
                text += ("" if not text else "\n" if continues_sentence else "\n\n") + page_text
            if len(text) > MAX_CHARACTERS:
                raise OonpError(f"{file.path}: over the limit of {MAX_CHARACTERS:,} characters; split it")
            page.close()
        if attachment_count := pdf.count_attachments():
            yield InputWarning(f"{file.path}: skipped {attachment_count} embedded file(s); save them to parse them")
    if not text:
        raise OonpError(f"{file.path}: has no text layer; run OCR on it first")
    text = re.sub(r"(?<=\w)[-\xad\u2010]\n(?=\w)", "\ufffe", remove_unchecked_options(text))
    yield file.create_document(_HYPHENATED_WORD.sub(_join_hyphenated_word, text).replace("\ufffe", "-"))


def _extract_page_text(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, number: int) -> str:
    text = text_page.get_text_range()
    insertions = [*_locate_superscripts(text_page, text), *locate_field_values(page, text_page, text)]
    parts, start = [], 0
    for offset, insertion in sorted(insertions, key=lambda pair: pair[0]):
        parts += [text[start:offset], insertion]
        start = offset
    text = "".join([*parts, text[start:]]).replace("\r\n", "\n").strip()
    page_number = _PAGE_NUMBER.format(number)
    text = re.sub(rf"(?i)\ufffe{page_number}\Z", "-", text)
    return re.sub(rf"(?i)\A{page_number}\n|(\A|\n){page_number}\Z", "", text)


def _locate_superscripts(text_page: pdfium.PdfTextPage, text: str) -> Iterator[tuple[int, str]]:
    """Yield brackets to insert around the digits that are smaller and higher than the digit before them."""
    for match in re.finditer(r"(?<=\d)(?=(\d{1,3}))", text):
        previous, box = (get_character_box(text_page, match.start() + shift) for shift in (-1, 0))
        height = previous.top - previous.bottom
        if box.top - box.bottom < 0.85 * height and box.bottom - previous.bottom > 0.2 * height:
            yield from ((match.start(), "["), (match.end(1), "]"))


def _check_images(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, location: str) -> Iterator[InputWarning]:
    """Raise `OonpError` if the page is a scan with at most a stamp as text, and warn if its images may hold text."""
    coverage = _measure_image_coverage(page)
    if coverage < _WARNING_COVERAGE or _has_ocr_layer(page):
        return
    left, bottom, right, top = page.get_bbox()
    margin = _MARGIN_FRACTION * (top - bottom)
    body = text_page.get_text_bounded(left, bottom + margin, right, top - margin)
    if sum(map(str.isalpha, body)) >= _MIN_BODY_LETTERS:
        return
    if coverage >= _SCAN_COVERAGE and not _SENTENCE_END.search(body):
        raise OonpError(f"{location} is a scan without a text layer; run OCR on it first")
    yield InputWarning(f"{location} has an image, which was skipped; run OCR if it holds text")


def _measure_image_coverage(page: pdfium.PdfPage) -> float:
    """Return the total area of the page's images, as a fraction of the page's area."""
    area = 0.0
    for image in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]):
        # An image is a unit square, transformed by its own matrix and those of the form XObjects around it.
        image_area, node = 1.0, image
        while node is not None:
            matrix = node.get_matrix()
            image_area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
            node = node.container
        area += image_area
    return area / (page.get_width() * page.get_height())


def _has_ocr_layer(page: pdfium.PdfPage) -> bool:
    """Return whether the page has invisible text."""
    render_modes = map(pdfium_c.FPDFTextObj_GetTextRenderMode, page.get_objects([pdfium_c.FPDF_PAGEOBJ_TEXT]))
    return pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE in render_modes


def _join_hyphenated_word(match: re.Match[str]) -> str:
    """Drop a line-end hyphen, unless the word is a compound such as `34-year-old`, `ex-wife` or `Smith-Jones`."""
    head, tail = match.groups()
    before, after = head.rpartition("-")[2], tail.partition("-")[0]
    word = before + after
    is_compound = not (before.isalpha() and after.isalpha()) or (after[0].isupper() and not word.isupper())
    is_name = before.istitle() and len(before) > 2  # its syllables are often words too
    if not is_compound and not is_name and not is_english_word(word):
        is_compound = is_english_word(before) and is_english_word(after)
    return f"{head}-{tail}" if is_compound else head + tail
