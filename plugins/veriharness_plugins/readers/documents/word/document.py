"""A Word document as places: its body, then notes, comments, headers and footers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from veriharness import Segment
from veriharness_plugins.readers.documents.office import OfficeFile, Place, cell_text, marked, row_text
from veriharness_plugins.readers.documents.word.numbering import Numbering
from veriharness_plugins.readers.documents.word.paragraphs import (
    CHANGES,
    Marks,
    Paragraph,
    change_mark,
    wrapper_marks,
)
from veriharness_plugins.readers.documents.word.styles import Styles, switched_on
from veriharness_plugins.readers.ooxml.markup import Element, attribute, children, is_true, local, value_at
from veriharness_plugins.readers.ooxml.package import Package

OUTLINE_LEVELS = 2


class Document(OfficeFile):
    root_name = "document"

    def __init__(self, package: Package) -> None:
        super().__init__(package)
        self.styles = Styles(self.related_root(self.main, "styles"))
        self.numbering = Numbering(self.related_root(self.main, "numbering"), self.styles)
        self._references: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def places(self) -> Iterator[Place]:
        self.hold("body", self.root(self.main))
        yield from Story(self, self.main).blocks(self.root(self.main), "", ())
        for kind in ("footnote", "endnote", "comment"):
            for part in self.package.related(self.main, kind + "s")[:1]:
                yield from self._notes(kind, part)
        for kind in ("header", "footer"):
            yield from self._margins(kind)
        if formats := sorted(self.numbering.unknown_formats):
            self.warn("", f"list numbers in the format {', '.join(formats)} are shown as digits")

    def refer(self, kind: str, note_id: str) -> str:
        """A note's locator. Notes are numbered as they are met, like those on the page."""
        numbers = self._references[kind]
        return f"{kind}{numbers.setdefault(note_id, len(numbers) + 1)}"

    def _notes(self, kind: str, part: str) -> Iterator[Place]:
        # The lines above the notes are stored as notes too, with a type.
        found = (
            n for n in self.root(part).iterfind("{*}" + kind) if attribute(n, "type", "normal") == "normal"
        )
        notes = {attribute(note, "id"): note for note in found}
        anchored = set(self._references[kind])
        locators = {note_id: self.refer(kind, note_id) for note_id in notes}
        threads = self._threads(notes) if kind == "comment" else {}
        for note_id in (note_id for note_id in list(self._references[kind]) if note_id in notes):
            note, locator = notes[note_id], locators[note_id]
            marks = [f"by {author}"] if (author := attribute(note, "author")) else []
            marks += threads.get(note_id, [])
            if note_id in anchored:
                self.hold(kind, note)
            else:
                marks.append("not anchored in the text")
            lines, inner = Story(self, part).merged(note, locator, ())
            yield Place(locator, marked(marks, "\n".join(filter(None, map(str.strip, lines)))), part, note)
            yield from inner

    def _threads(self, comments: dict[str, Element]) -> dict[str, list[str]]:
        """Replies and resolutions, which a separate part records by the id of a comment's paragraph."""
        owners = {attribute(p, "paraId"): key for key, c in comments.items() for p in c.iterfind("{*}p")}
        owners.pop("", None)
        threads: dict[str, list[str]] = {}
        extended = self.related_root(self.main, "commentsExtended")
        for entry in () if extended is None else extended.iterfind("{*}commentEx"):
            marks = threads[owners.get(attribute(entry, "paraId"), "")] = []
            if parent := owners.get(attribute(entry, "paraIdParent")):
                marks.append(f"reply to {self.refer('comment', parent)}")
            if is_true(attribute(entry, "done")):
                marks.append("resolved")
        return threads

    def _margins(self, kind: str) -> Iterator[Place]:
        """Headers or footers. Word keeps first-page and even-page ones that are switched off."""
        settings = self.related_root(self.main, "settings")
        even = settings is not None and switched_on(settings.find("{*}evenAndOddHeaders"))
        uses: dict[str, set[str]] = {}
        current: dict[str, str] = {}
        for section in self.root(self.main).iter("{*}sectPr"):
            for reference in section.iterfind("{*}" + kind + "Reference"):
                current[attribute(reference, "type")] = self.target(self.main, reference)
            shown = {"first": switched_on(section.find("{*}titlePg")), "even": even}
            for pages, part in sorted(current.items()):
                uses.setdefault(part, set()).update([pages] if shown.get(pages, True) else [])
        for number, part in enumerate((part for part in uses if part in self.package), 1):
            marks = {"": "not shown", "first": "first page", "even": "even pages"}.get("".join(uses[part]))
            root = self.root(part)
            places = list(Story(self, part).blocks(root, f"{kind}{number}.", (marks,) if marks else ()))
            if uses[part] and any(place.text.strip() for place in places):
                self.hold(kind, root)
            yield from places


class Story:
    """The paragraphs and tables of one part."""

    def __init__(self, document: Document, part: str) -> None:
        self.document = document
        self.part = part
        self.open_fields: list[str] = []

    def blocks(self, parent: Element, prefix: str, marks: Marks) -> Iterator[Place]:
        counts: Counter[str] = Counter()
        for block, inner_marks in _unwrapped(parent, marks, "p", "tbl", "altChunk"):
            name = local(block)
            counts[name] += 1
            if name == "p":
                yield from self._paragraph(block, f"{prefix}p{counts[name]}", inner_marks)
            elif name == "tbl":
                yield from self._table(block, f"{prefix}t{counts[name]}", inner_marks)
            else:
                locator = f"{prefix}import{counts[name]}"
                self.document.embed(self.part, block, locator)
                yield Place(locator, "[imported content, shown at the end]", self.part, block)

    def merged(self, parent: Element, locator: str, marks: Marks) -> tuple[list[str], list[Place]]:
        """The lines of a cell or note, which share one segment, and the places inside it."""
        lines, inner = [], []
        for place in self.blocks(parent, locator + ".", marks):
            name = place.locator.removeprefix(locator + ".")
            if "." in name:
                inner.append(place)
            else:
                lines.append(f"[table {name}]" if local(place.element) == "tbl" else place.text)
                inner.append(replace(place, text=""))
        return lines, inner

    def _paragraph(self, element: Element, locator: str, marks: Marks) -> Iterator[Place]:
        document, properties = self.document, element.find("{*}pPr")
        style = value_at(properties, "{*}pStyle", document.styles.default)
        ending = [] if properties is None else [local(e) for e in properties.iterfind("{*}rPr/*")]
        # A paragraph whose end is deleted takes no number in the final text.
        label = "" if "del" in ending or "moveFrom" in ending else document.numbering.label(style, properties)
        paragraph = Paragraph(self, element, locator, style, marks)
        text = f"{label} {paragraph.text}" if label else paragraph.text
        if text.strip() and (level := document.styles.heading_level(style, properties)):
            text = f"{'#' * level} {text}"
            if level <= OUTLINE_LEVELS and self.part == document.main and "." not in locator:
                document.extras.append(Segment(locator=locator, text=text[:100], kind="outline"))
        yield Place(locator, text, self.part, element)
        yield from paragraph.anchored

    def _table(self, table: Element, locator: str, marks: Marks) -> Iterator[Place]:
        yield Place(locator, "", self.part, table)
        for number, (row, row_marks) in enumerate(_unwrapped(table, marks, "tr"), 1):
            skipped = value_at(row, "{*}trPr/{*}gridBefore")
            cells = [cell_text([], skipped)] if skipped not in ("", "0") else []
            inner: list[Place] = []
            for column, (cell, cell_marks) in enumerate(_unwrapped(row, row_marks, "tc"), 1):
                name = f"{locator}.r{number}.c{column}"
                lines, places = self.merged(cell, name, cell_marks)
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart":
                    lines.insert(0, "[merged with above]")
                cells.append(cell_text(lines, value_at(cell, "{*}tcPr/{*}gridSpan")))
                inner += [Place(name, "", self.part, cell), *places]
            changes = [f"row {change_mark(e)}" for e in row.iterfind("{*}trPr/*") if local(e) in CHANGES]
            yield Place(f"{locator}.r{number}", marked(changes, row_text(cells)), self.part, row)
            yield from inner


def _unwrapped(parent: Element, marks: Marks, *names: str) -> Iterator[tuple[Element, Marks]]:
    """The children with these names, looking through content controls and other wrappers."""
    for child in children(parent):
        name = local(child)
        if name in names:
            yield child, marks
        elif not name.endswith("Pr"):
            yield from _unwrapped(child, marks + wrapper_marks(child), *names)
