"""Reads the text of a PDF, and tells its headings by their type."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from pilot.rpg.books.book import BookError
from pilot.rpg.books.document import Document, tidy
from pilot.rpg.books.layout import LONGEST_HEADING, NUMBERED, Line, lay_out

MOST_PAGES = 2000
FEWEST_LETTERS = 40
"""A page with fewer is taken for a picture. Scanners often stamp a number or their name on each."""
LARGER = 1.1
PARAGRAPH_GAP = 1.35
"""Times the usual distance between two lines."""


class Row(NamedTuple):
    text: str
    size: float
    bold: bool
    baseline: float


def read_pdf(content: bytes) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise BookError(f"it has {len(pdf):,} pages, and a book may have {MOST_PAGES:,}")
            pages, pictures = [], 0
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    pages.append(rows := list(_rows(text)))
                    if sum(len(row.text) for row in rows) < FEWEST_LETTERS:
                        pictures += any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise BookError("it is encrypted: open it with its password, and save a copy without one") from None
        raise BookError("it is not a PDF, or is damaged") from None
    if pictures > len(pages) / 2:
        raise BookError(
            f"it is scanned: {pictures} of its {len(pages)} pages are pictures without text. "
            "Add the text with an OCR program, such as ocrmypdf"
        )
    return lay_out(_lines(pages))


def _rows(text: Any) -> Iterator[Row]:
    """By character, since the indices of PDFium's own string differ from those that it takes."""
    letters = "".join(chr(raw.FPDFText_GetUnicode(text, index) % 0x110000) for index in range(text.count_chars()))
    for found in re.finditer(r"\S(?:[^\r\n]*\S)?", letters):
        line = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if line := tidy(line):
            first, last = _type(text, found.start()), _type(text, found.end() - 1)
            yield Row(line, min(first.size, last.size), first.bold and last.bold, first.baseline)


def _type(text: Any, index: int) -> Row:
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return Row("", round(size, 1), b"bold" in font.value.lower(), matrix.f)


def _lines(pages: list[list[Row]]) -> list[list[Line]]:
    sizes: Counter[float] = Counter()
    gaps = Counter(round(one.baseline - other.baseline) for rows in pages for one, other in pairwise(rows))
    for row in chain(*pages):
        sizes[row.size] += len(row.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    leading = min(max((gap for gap in gaps if gap > 0), key=gaps.__getitem__, default=0), 1.3 * body)
    larger = sorted((size for size in sizes if size > LARGER * body), reverse=True)

    def level(row: Row) -> int:
        if len(row.text) > LONGEST_HEADING or not re.match(r"[^a-z].*\w", row.text):
            return 0
        if row.size in larger:
            return larger.index(row.size) + 1
        number = NUMBERED.match(row.text)
        return len(larger) + 1 + (number[1].count(".") if number else 0) if row.bold and row.size >= body else 0

    laid: list[list[Line]] = []
    for page, rows in enumerate(pages, 1):
        laid.append([])
        for before, row in zip([None, *rows], rows, strict=False):
            if before and before.baseline - row.baseline > PARAGRAPH_GAP * leading and not row.text[0].islower():
                laid[-1].append(Line(page, ""))
            laid[-1].append(Line(page, row.text, level(row)))
    return laid
