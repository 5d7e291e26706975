"""What is drawn on one page."""

import re
from functools import partial
from typing import Any

from pypdfium2 import raw

LINE_END_HYPHEN = re.compile("[\ufffe\x02]")
NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
MAX_FORM_DEPTH = 8


def page_text(layer: Any) -> str:
    """In the order of drawing, which keeps columns apart where sorting by position would mix them."""
    # PDFium joins a word that is hyphenated over two lines. The hyphen may be the word's own, so it stays.
    text = LINE_END_HYPHEN.sub("-\n", layer.get_text_range(errors="replace"))
    return "\n".join(filter(None, (line.strip(" \r\t") for line in text.split("\n"))))


def is_garbled(text: str) -> bool:
    """A font with no table of characters gives its glyph numbers, which are mostly not letters."""
    return len(NO_CHARACTER.findall(text)) * 4 > len(text)


def picture_shares(page: Any) -> list[float]:
    """How much of the page each picture covers."""
    width, height = page.get_size()
    handle = page.raw
    objects = map(partial(raw.FPDFPage_GetObject, handle), range(raw.FPDFPage_CountObjects(handle)))
    return [area / (width * height) for area in _picture_areas(objects, 0)]


def _picture_areas(objects: Any, depth: int) -> list[float]:
    # pypdfium2's own walk wraps every object, which takes longer than reading the text.
    areas = []
    matrix = raw.FS_MATRIX()
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM) and raw.FPDFPageObj_GetMatrix(
            item, matrix
        ):
            # A picture is a unit square, so the matrix's determinant is its area.
            scale = abs(matrix.a * matrix.d - matrix.b * matrix.c)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                areas.append(scale)
            elif depth < MAX_FORM_DEPTH:
                inner = (
                    raw.FPDFFormObj_GetObject(item, i) for i in range(raw.FPDFFormObj_CountObjects(item))
                )
                areas += [scale * area for area in _picture_areas(inner, depth + 1)]
    return areas
