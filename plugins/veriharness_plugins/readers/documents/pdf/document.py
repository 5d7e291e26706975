"""A PDF as one segment a page, each followed by its form fields, notes and links."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from veriharness import Embedded, Segment, UnreadableError
from veriharness_plugins.readers.documents import ocr
from veriharness_plugins.readers.documents.locators import page_list
from veriharness_plugins.readers.documents.pdf.annotations import Annotations, attached_file
from veriharness_plugins.readers.documents.pdf.content import is_garbled, page_text, picture_shares
from veriharness_plugins.readers.pages import open_pdf

MAX_PAGES = 20_000
PAGES_AT_ONCE = 500
MAX_OPENINGS = 30
OCR_DPI = 300
STAMP_CHARACTERS = 200
"""A scan may carry this much real text, such as a stamp or a page number."""
SCAN_SHARE = 0.3
FIGURE_SHARE = 0.02
"""Of the page's area. A smaller picture is taken for a logo or an icon."""


@dataclass
class _Page:
    text: str = ""
    needs_ocr: bool = False
    damaged: bool = False
    extras: list[Segment | Embedded] = field(default_factory=list)


def read_pdf(path: Path) -> Iterator[Segment | Embedded]:
    with open_pdf(path) as document:
        if len(document) > MAX_PAGES:
            raise UnreadableError(f"the PDF has more than the limit of {MAX_PAGES:,} pages")
        pages = dict(_read_pages(path, range(1, len(document) + 1)))
        scans = [number for number, page in pages.items() if page.needs_ocr]
        recognition = ocr.Recognition(scans, lambda number: _draw(document, number))
        for number, page in pages.items():
            lines = (page.text, recognition.shown(number) if page.needs_ocr else "")
            yield Segment(locator=f"page{number}", text="\n".join(filter(None, lines)) or "[blank page]")
            yield from page.extras
        yield from recognition.warnings()
        if damaged := [number for number, page in pages.items() if page.damaged]:
            yield Segment(locator="", text=f"{page_list(damaged)} could not be read: damaged", kind="warning")
        if document.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
            yield Segment(locator="", text="values held only in its XFA form were not read", kind="warning")
        yield from _outline(document, pages)
        for index in range(document.count_attachments()):
            yield from attached_file(document.get_attachment(index), f"attachment{index + 1}")
        for key, value in document.get_metadata_dict(skip_empty=True).items():
            yield Segment(locator=f"property:{key}", text=value)


def _read_pages(path: Path, numbers: range) -> Iterator[tuple[int, _Page]]:
    """PDFium keeps all that it has parsed until the file is closed, so a long one is opened anew."""
    for start in range(0, len(numbers), PAGES_AT_ONCE):
        with open_pdf(path) as document:
            document.init_forms()
            annotations = Annotations(document)
            for number in numbers[start : start + PAGES_AT_ONCE]:
                yield number, _read_page(document, number, annotations)


def _read_page(document: Any, number: int, annotations: Annotations) -> _Page:
    try:
        page = document[number - 1]
    except pypdfium2.PdfiumError:
        return _Page(text="[damaged page, not read]", damaged=True)
    with closing(page), closing(page.get_textpage()) as layer:
        text = page_text(layer)
        extras = list(annotations.read(page, layer, f"page{number}"))
        shares = picture_shares(page)
        if is_garbled(text) or (not text and raw.FPDFPage_CountObjects(page)):
            return _Page(needs_ocr=True, extras=extras)
    if len(text) < STAMP_CHARACTERS and sum(shares) >= SCAN_SHARE:
        return _Page(text=text, needs_ocr=True, extras=extras)
    if figures := sum(share >= FIGURE_SHARE for share in shares):
        text += f"\n[{figures} picture{'s' if figures > 1 else ''}, not read]"
    return _Page(text=text, extras=extras)


def _draw(document: Any, number: int) -> Any:
    with closing(document[number - 1]) as page:
        scale = min(OCR_DPI / 72, ocr.MAX_SIDE / max(page.get_size()))
        return (
            page.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False).to_pil().copy()
        )


def _outline(document: Any, pages: dict[int, _Page]) -> Iterator[Segment]:
    entries = []
    for bookmark in document.get_toc(max_depth=2):
        destination = bookmark.get_dest()
        if destination and (index := destination.get_index()) is not None:
            entries.append((index + 1, bookmark.get_title()))
    yield Segment(locator="", text=page_list(pages), kind="outline")
    for number, title in entries or _openings(pages):
        yield Segment(locator=f"page{number}", text=title[:80], kind="outline")


def _openings(pages: dict[int, _Page]) -> Iterator[tuple[int, str]]:
    """For a file with no bookmarks: the first line of evenly spaced pages, past any running header."""
    seen = {""}
    for number in list(pages)[:: len(pages) // MAX_OPENINGS + 1]:
        for line in pages[number].text.split("\n", 5)[:5]:
            if (words := "".join(filter(str.isalpha, line))) not in seen:
                seen.add(words)
                yield number, line
                break
