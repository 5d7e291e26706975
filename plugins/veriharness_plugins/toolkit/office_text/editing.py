"""The two edits. Each saves the file once, or raises and leaves it untouched."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.readers.documents.office import OfficeFile, Place
from veriharness_plugins.readers.documents.readers import SlidesReader, WordReader
from veriharness_plugins.readers.documents.slides.deck import NOTES_FURNITURE, Deck
from veriharness_plugins.readers.documents.slides.text import placeholder
from veriharness_plugins.readers.documents.word.document import Document
from veriharness_plugins.readers.ooxml.markup import Element, descendants, local, value_at
from veriharness_plugins.readers.ooxml.package import Package, serialize
from veriharness_plugins.toolkit.office_text.new_paragraphs import insert_after, new_paragraph
from veriharness_plugins.toolkit.office_text.runs import plain_text, replace_in

NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffc\ufffe\uffff]")
COMMENT = re.compile(r"(^|\.)comment\d")


def replace_text(path: Path, old: str, new: str, at: str | None = None, expect: int | None = None) -> str:
    """Replace each `old` under the locator `at`, or in all but the comments. Gives a report."""
    _check_text(old + new)
    if not old or old == new:
        raise InputError("The text to find must not be empty, and must differ from its replacement.")
    with _opened(path) as file:
        paragraphs = _paragraphs(list(file.places()), at)
        total, lines, parts = 0, [], set()
        for paragraph, place in paragraphs.items():
            twins = _twins(paragraph)
            count, changed = replace_in(paragraph, old, new)
            if count:
                for twin in twins:
                    changed += replace_in(twin, old, new)[1]
                total += count
                parts.add(place.part)
                lines.append(f"{place.locator}\t{plain_text(paragraph)}")
                if _release_controls(changed):
                    lines.append(
                        "\t(Its content control is no longer linked to stored data, or Word would undo this.)"
                    )
        if not total:
            raise InputError(_no_match(old, at, paragraphs))
        if expect is not None and total != expect:
            places = ", ".join(line.partition("\t")[0] for line in lines if not line.startswith("\t"))
            raise InputError(f"Expected {expect} but found {total}, in {places}.")
        _save(file, parts)
    return "\n".join([f"Changed {total} place{'s' if total > 1 else ''}:", *lines])


def add_paragraph(path: Path, after: str, text: str, like: str | None = None) -> str:
    """Add a paragraph after the locator `after`, formatted as that one is, or as the one at `like`."""
    _check_text(text)
    if not text.strip():
        raise InputError("The new paragraph has no text.")
    with _opened(path) as file:
        places = {place.locator: place for place in file.places()}
        place = _place(places, after)
        anchor = _anchor(file, place)
        model = _anchor(file, _place(places, like)) if like else anchor
        plain = local(model) != "p" or (not like and _is_heading(file, model))
        for target in (anchor, *_twins(anchor)):
            insert_after(target, new_paragraph(target, None if plain else model, text))
        _save(file, {place.part})
    moved = " The paragraphs after it have new locators." if isinstance(file, Document) else ""
    return f"Added 1 paragraph after {after}.{moved}"


@contextmanager
def _opened(path: Path) -> Iterator[OfficeFile]:
    kinds = dict.fromkeys(WordReader.patterns, Document) | dict.fromkeys(SlidesReader.patterns, Deck)
    if (kind := kinds.get("*" + path.suffix.lower())) is None:
        raise InputError(f"Only docx and pptx files can be edited, not {path.name}.")
    with Package(path) as package:
        yield kind(package)


def _save(file: OfficeFile, parts: set[str]) -> None:
    file.package.rewrite({part: serialize(file.root(part)) for part in parts})


def _check_text(text: str) -> None:
    if found := NOT_TEXT.search(text):
        raise InputError(f"An Office file cannot hold the character {found[0]!a} as text.")


def _place(places: dict[str, Place], locator: str) -> Place:
    if locator not in places:
        raise _unknown(locator, list(places.values()))
    return places[locator]


def _unknown(locator: str, places: list[Place]) -> InputError:
    shown = [place.locator for place in places if place.text]
    near = get_close_matches(locator, shown) or shown[:3]
    return InputError(
        f"There is no locator '{locator}'. The file's view lists them, such as {', '.join(near)}."
    )


def _paragraphs(places: list[Place], at: str | None) -> dict[Element, Place]:
    """The paragraphs under a locator, each with the innermost place that holds it."""
    chosen = [place for place in places if at is None or f"{place.locator}.".startswith(f"{at}.")]
    if at is not None and not chosen:
        raise _unknown(at, places)
    return {
        paragraph: place
        for place in chosen
        if COMMENT.search(at or "") or not COMMENT.search(place.locator)
        for paragraph in _own_paragraphs(place.element)
    }


def _own_paragraphs(element: Element) -> list[Element]:
    if local(element) == "notes":
        shapes = (shape for shape in descendants(element, "sp") if placeholder(shape) not in NOTES_FURNITURE)
        return [paragraph for shape in shapes for paragraph in descendants(shape, "p")]
    return [element] if local(element) == "p" else list(descendants(element, "p"))


def _anchor(file: OfficeFile, place: Place) -> Element:
    """The paragraph or table after which a new paragraph goes."""
    element, name = place.element, local(place.element)
    if isinstance(file, Document) and name in ("tr", "tbl"):
        return element if name == "tbl" else next(element.iterancestors("{*}tbl"))
    paragraphs = _own_paragraphs(element)
    if not paragraphs or name in ("sld", "tr", "graphicFrame"):
        raise InputError(
            f"{place.locator} cannot take a paragraph. Name a paragraph, text shape, cell or note."
        )
    return next((paragraph for paragraph in reversed(paragraphs) if plain_text(paragraph)), paragraphs[-1])


def _is_heading(file: OfficeFile, paragraph: Element) -> bool:
    properties = paragraph.find("{*}pPr")
    return isinstance(file, Document) and bool(
        file.styles.heading_level(value_at(properties, "{*}pStyle"), properties)
    )


def _twins(block: Element) -> list[Element]:
    """A text box is stored twice, for new and for old programs. Both copies must say the same."""
    twins = []
    for choice in block.iterancestors("{*}Choice"):
        own = list(choice.iter(str(block.tag)))
        for other in choice.itersiblings():
            if len(copies := list(other.iter(str(block.tag)))) == len(own):
                twins.append(copies[own.index(block)])
    return twins


def _release_controls(changed: list[Element]) -> bool:
    """Word refills a linked control on opening the file, and clears a placeholder at the first key."""
    linked = False
    for control in (control for element in changed for control in element.iterancestors("{*}sdt")):
        for properties in control.iterfind("{*}sdtPr"):
            for setting in [s for s in properties if local(s) in ("dataBinding", "showingPlcHdr")]:
                linked |= local(setting) == "dataBinding"
                properties.remove(setting)
    return linked


def _no_match(old: str, at: str | None, paragraphs: dict[Element, Place]) -> str:
    words = set(re.findall(r"\w+", old.lower()))
    texts = [(place.locator, plain_text(paragraph)) for paragraph, place in paragraphs.items()]
    shared = [(len(words.intersection(re.findall(r"\w+", text.lower()))), name, text) for name, text in texts]
    count, locator, text = max(shared, key=lambda entry: entry[0], default=(0, "", ""))
    return (
        f"No match for {old!r}{f' in {at}' if at else ''}. Give words from one paragraph, "
        "without the view's marks and list numbers. "
        "Charts, SmartArt, equations and deleted text cannot be edited."
        + (f" The closest is {locator}: {text[:300]!r}." if count else "")
    )
