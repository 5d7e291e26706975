"""One paragraph's text, with marks on whatever a reader of the printed page would not take as it stands."""

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

from veriharness_plugins.readers.documents.office import FIGURES, Place, marked
from veriharness_plugins.readers.documents.word.fields import field_note, form_value
from veriharness_plugins.readers.documents.word.styles import switched_on
from veriharness_plugins.readers.ooxml.drawings import description
from veriharness_plugins.readers.ooxml.equations import equation_text
from veriharness_plugins.readers.ooxml.markup import (
    Element,
    attribute,
    children,
    descendants,
    local,
)

if TYPE_CHECKING:
    from veriharness_plugins.readers.documents.word.document import Story

Marks = tuple[str, ...]

CHANGES = {"ins": "inserted", "del": "deleted", "moveTo": "moved here", "moveFrom": "moved away"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
REFERENCES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
IN_DRAWINGS = ("txbxContent", "blip", "imagedata", "textpath", "OLEObject", "objectEmbed", *FIGURES)


def change_mark(change: Element) -> str:
    author = attribute(change, "author")
    return CHANGES[local(change)] + (f" by {author}" if author else "")


def wrapper_marks(wrapper: Element) -> Marks:
    """What an element says of the runs, paragraphs or rows inside it."""
    name = local(wrapper)
    if name in CHANGES:
        return (change_mark(wrapper),)
    if name == "sdt" and switched_on(wrapper.find("{*}sdtPr/{*}showingPlcHdr")):
        return ("placeholder",)
    return ()


class Paragraph:
    """Reads a `w:p` into `text`, and the text boxes and charts anchored in it into `anchored`."""

    def __init__(self, story: "Story", element: Element, locator: str, style: str, marks: Marks) -> None:
        self.anchored: list[Place] = []
        self._story = story
        self._document = story.document
        self._locator = locator
        self._style = style
        self._counts: Counter[str] = Counter()
        self._pieces: list[tuple[Marks, str]] = []
        self._walk(element, marks)
        groups = groupby(self._pieces, key=lambda piece: piece[0])
        self.text = "".join(_shown(marks, "".join(text for _, text in group)) for marks, group in groups)

    def _add(self, marks: Marks, text: str) -> None:
        if text:
            self._pieces.append((marks, text))

    def _walk(self, parent: Element, marks: Marks) -> None:
        for child in children(parent):
            name = local(child)
            if name == "r":
                self._run(child, marks)
            elif name == "oMath":
                self._add(marks, f"[equation: {equation_text(child)}]")
            elif not name.endswith("Pr"):
                self._walk(child, marks + wrapper_marks(child))
                if name == "fldSimple":
                    self._add(marks, field_note(attribute(child, "instr")))
                elif name == "hyperlink" and (address := self._document.target(self._story.part, child)):
                    anchor = attribute(child, "anchor")
                    self._add(marks, f" <{address}#{anchor}>" if anchor else f" <{address}>")

    def _run(self, run: Element, outer: Marks) -> None:
        marks = outer + self._document.styles.run_marks(self._style, run.find("{*}rPr"))
        for child in children(run):
            name = local(child)
            if name in ("t", "delText"):
                self._add(marks, child.text or "")
            elif name in CHARACTERS:
                self._add(marks, "[page break]" if attribute(child, "type") == "page" else CHARACTERS[name])
            elif name in REFERENCES:
                self._add(outer, f"[{self._document.refer(REFERENCES[name], attribute(child, 'id'))}]")
            elif name in ("drawing", "pict", "object"):
                self._drawing(child, marks)
            elif name == "sym":
                self._add(marks, f"[symbol {attribute(child, 'font')} {attribute(child, 'char')}]")
            elif name == "ruby":
                for base in child.iterfind("{*}rubyBase"):
                    self._walk(base, outer)
            else:
                self._add(marks, self._field(child, name))

    def _field(self, element: Element, name: str) -> str:
        """A field's start, code and end are separate runs, which may lie in different paragraphs."""
        codes = self._story.open_fields
        step = attribute(element, "fldCharType") if name == "fldChar" else name
        if step == "begin":
            codes.append("")
            return form_value(element)
        if codes and step in ("instrText", "delInstrText"):
            codes[-1] += element.text or ""
        return field_note(codes.pop()) if codes and step == "end" else ""

    def _drawing(self, drawing: Element, marks: Marks) -> None:
        document, part = self._document, self._story.part
        for found in descendants(drawing, *IN_DRAWINGS):
            name = local(found)
            if name == "txbxContent":
                self.anchored += self._story.blocks(found, self._anchor("box", marks) + ".", marks)
            elif name in FIGURES:
                locator = self._anchor(FIGURES[name][0], marks)
                text = marked(marks, document.figure(part, found, locator))
                self.anchored.append(Place(locator, text, part, found))
            elif name == "textpath":
                self._add(marks, marked(["WordArt"], found.get("string", "")))
            elif name in ("OLEObject", "objectEmbed"):
                document.embed(part, found, self._anchor("object", marks))
            elif local(drawing) != "object":
                document.picture(part, found)
                said = description(drawing) or attribute(found, "title")
                self._add(marks, marked(["picture"], said) or "[picture]")

    def _anchor(self, kind: str, marks: Marks) -> str:
        self._counts[kind] += 1
        name = f"{kind}{self._counts[kind]}"
        self._add(marks, f"[{name}]")
        return f"{self._locator}.{name}"


def _shown(marks: Marks, text: str) -> str:
    if marks[-1:] == ("superscript",):
        # Unmarked, ten cubed would read as 103. The "st" of 1st needs no mark.
        raised = f"^({text})" if any(character.isdigit() for character in text) else text
        return marked(marks[:-1], raised)
    return marked(marks, text)
