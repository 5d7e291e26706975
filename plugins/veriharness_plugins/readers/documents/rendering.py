"""A page of a document or a slide of a deck, as LibreOffice draws it."""

import tempfile
from pathlib import Path

from veriharness import Image, UnreadableError
from veriharness_plugins.readers import libreoffice, pages
from veriharness_plugins.readers.documents.locators import choices, named_number, number_in, page_list
from veriharness_plugins.readers.documents.office import OfficeFile
from veriharness_plugins.readers.documents.slides.deck import Deck
from veriharness_plugins.readers.ooxml.markup import descendants
from veriharness_plugins.readers.ooxml.package import serialize

OPENING_CHARACTERS = 80


def office_image(file: OfficeFile, original: Path, locator: str | None) -> Image:
    if not libreoffice.available():
        raise UnreadableError("a picture of a page or slide needs LibreOffice, and soffice is not on PATH")
    if isinstance(file, Deck):
        return _slide_image(file, locator)
    with libreoffice.converted(original, ".pdf") as pdf:
        if locator and named_number(locator, "page") is None:
            return pages.page_image(pdf, _page_of(file, locator, pdf))
        return pages.page_image(pdf, number_in(locator, "page", pages.page_count(pdf)))


def _slide_image(deck: Deck, locator: str | None) -> Image:
    """An export leaves hidden slides out, so a copy hides all but the one asked for. That is quicker, too."""
    slides = deck.slides()
    wanted = slides[number_in(locator, "slide", len(slides)) - 1]
    for part in slides:
        deck.root(part).set("show", "1" if part == wanted else "0")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "deck" + deck.package.path.suffix)
        deck.package.rewrite({part: serialize(deck.root(part)) for part in slides}, copy)
        with libreoffice.converted(copy, ".pdf") as pdf:
            return pages.page_image(pdf, 1)


def _page_of(document: OfficeFile, locator: str, pdf: Path) -> int:
    """A document stores no pages, so look for the place's opening words on the drawn ones."""
    with pages.open_pdf(pdf) as drawn:
        texts = [_letters(page.get_textpage().get_text_range()) for page in drawn]
    places = {place.locator: place for place in document.places()}
    found: list[int] = []
    name = locator.strip()
    # A chart has no words on the page to look for, but the paragraph that holds it may.
    while name in places and not found:
        for element in (places[name].element, *descendants(places[name].element, "p")):
            words = _letters("".join(text.text or "" for text in descendants(element, "t")))
            hits = [n for n, text in enumerate(texts, 1) if words and words[:OPENING_CHARACTERS] in text]
            if hits and (not found or len(hits) < len(found)):
                found = hits
        name = name.rpartition(".")[0]
    if len(texts) == 1 and locator.strip() in places:
        return 1
    if len(found) != 1:
        seen = f" (its words are on {page_list(found)})" if found else ""
        raise UnreadableError(f"no one page is known for '{locator}'{seen}; {choices('page', len(texts))}")
    return found[0]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
