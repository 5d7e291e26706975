"""Change a paragraph's text without touching its formatting.

Office splits a sentence into runs wherever formatting, spelling marks or edit history change.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import SequenceMatcher

from lxml import etree

from veriharness_plugins.readers.ooxml.markup import Element, attribute, children, local

CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
UNTOUCHED = ("pPr", "rPr", "del", "moveFrom", "drawing", "pict", "object", "rt")
BARRIER = "\ufffc"
"""Stands for what no match may run across, such as an equation or a page break."""
LOOKALIKES = str.maketrans("\u00a0\u202f\u2018\u2019\u201c\u201d", "  ''\"\"")
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


@dataclass
class _Piece:
    element: Element
    text: str


def plain_text(paragraph: Element) -> str:
    """The text with all tracked changes accepted."""
    return "".join(piece.text for piece in _pieces(paragraph))


def replace_in(paragraph: Element, old: str, new: str) -> tuple[int, list[Element]]:
    """The number of matches, and the elements that changed. Words that stay keep their own runs."""
    pieces = list(_pieces(paragraph))
    text = "".join(piece.text for piece in pieces)
    starts = [
        m.start() for m in re.finditer(re.escape(old.translate(LOOKALIKES)), text.translate(LOOKALIKES))
    ]
    if not starts:
        return 0, []
    characters = list(text)
    edits = list(_edits(old, new))
    for start in starts:
        for first, end, words in edits:
            if first < end:
                characters[start + first : start + end] = [words] + [""] * (end - first - 1)
            elif first:
                characters[start + first - 1] += words
            else:
                characters[start] = words + characters[start]
    changed = []
    position = 0
    for piece in pieces:
        revised = "".join(characters[position : position + len(piece.text)])
        position += len(piece.text)
        if revised != piece.text:
            changed.append(write(piece.element, revised))
    return len(starts), changed


def write(element: Element, text: str) -> Element:
    """Put `text` in the place of a text element, tab or break. Gives the parent of what was written."""
    parent = element.getparent()
    assert parent is not None
    if is_slide_text(element):
        _write_slide_text(element, parent, text)
        return parent
    for part in filter(None, re.split(r"([\t\n])", text)):
        added = sibling(element, {"\t": "tab", "\n": "br"}.get(part, "t"))
        if local(added) == "t":
            added.text = part
            added.set(XML_SPACE, "preserve")
        element.addprevious(added)
    parent.remove(element)
    return parent


def sibling(element: Element, name: str) -> Element:
    """A new element in the same namespace, be that strict or transitional."""
    return element.makeelement(etree.QName(etree.QName(element).namespace, name))


def is_slide_text(element: Element) -> bool:
    return "drawingml" in (etree.QName(element).namespace or "")


def _write_slide_text(element: Element, parent: Element, text: str) -> None:
    """On a slide a line break stands between runs, not inside one."""
    run = parent if local(element) == "t" else element
    for number, line in enumerate(text.split("\n")):
        if number:
            run.addprevious(sibling(run, "br"))
        if line:
            added = deepcopy(run)
            if run is element:
                added.tag = sibling(run, "r").tag
                added.append(sibling(run, "t"))
            next(added.iter("{*}t")).text = line
            run.addprevious(added)
    paragraph = run.getparent()
    assert paragraph is not None
    paragraph.remove(run)


def _pieces(parent: Element) -> Iterator[_Piece]:
    for child in children(parent):
        name = local(child)
        if name == "t":
            yield _Piece(child, child.text or "")
        elif name in ("oMath", "sym") or (name == "br" and attribute(child, "type") in ("page", "column")):
            yield _Piece(child, BARRIER)
        elif name in CHARACTERS:
            yield _Piece(child, CHARACTERS[name])
        elif name not in UNTOUCHED:
            yield from _pieces(child)


def _edits(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """The spans of `old` that differ, by whole words and numbers, each with what takes its place."""
    before, after = (re.findall(r"\w+(?:[.,]\d+)*|\W", text) for text in (old, new))
    for action, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        if action != "equal":
            yield len("".join(before[:i])), len("".join(before[:j])), "".join(after[k:m])
