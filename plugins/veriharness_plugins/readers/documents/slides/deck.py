"""A deck as places: each slide's shapes, notes and comments."""

from collections import Counter
from collections.abc import Iterator

from veriharness import Segment
from veriharness_plugins.readers.documents.office import (
    FIGURES,
    OfficeFile,
    Place,
    cell_text,
    marked,
    row_text,
)
from veriharness_plugins.readers.documents.slides.text import body_text, placeholder
from veriharness_plugins.readers.ooxml.drawings import description, drawing_text
from veriharness_plugins.readers.ooxml.markup import Element, children, descendants, is_true, local

SHAPES = ("sp", "pic", "graphicFrame", "cxnSp", "grpSp")
TITLES = ("title", "ctrTitle")
NOTES_FURNITURE = ("sldImg", "sldNum", "hdr", "ftr", "dt")


class Deck(OfficeFile):
    root_name = "presentation"

    def slides(self) -> list[str]:
        """The slides' parts in the order of the show, which is not that of their names."""
        return [self.target(self.main, e) for e in self.root(self.main).iterfind("{*}sldIdLst/{*}sldId")]

    def places(self) -> Iterator[Place]:
        templates: dict[str, None] = {}
        for number, part in enumerate(self.slides(), 1):
            yield from self._slide(part, f"slide{number}")
            for layout in self.package.related(part, "slideLayout"):
                templates |= dict.fromkeys([layout, *self.package.related(layout, "slideMaster")])
        yield from self._templates(list(templates))

    def _slide(self, part: str, locator: str) -> Iterator[Place]:
        root = self.root(part)
        self.hold("slide", root)
        titles = (drawing_text(s) for s in descendants(root, "sp") if placeholder(s) in TITLES)
        title = " ".join(next(titles, "").split())
        hidden = "" if is_true(root.get("show", "1")) else "[hidden slide]"
        heading = f"{hidden} {title or '(no title)'}".strip()
        self.extras.append(Segment(locator=locator, text=heading[:100], kind="outline"))
        yield Place(locator, hidden, part, root)
        for number, (shape, marks) in enumerate(self._shapes(root), 1):
            yield from self._shape(part, shape, f"{locator}.s{number}", marks)
        for notes in self.package.related(part, "notesSlide")[:1]:
            shapes = (s for s in descendants(self.root(notes), "sp") if placeholder(s) not in NOTES_FURNITURE)
            links = self.package.relationships(notes)
            if text := "\n".join(filter(None, (body_text(shape, links) for shape in shapes))):
                self.hold("notes", self.root(notes))
            yield Place(f"{locator}.notes", text, notes, self.root(notes))
        yield from self._comments(part, locator)

    def _shapes(self, root: Element) -> Iterator[tuple[Element, list[str]]]:
        for tree in root.iterfind("{*}cSld/{*}spTree"):
            for top in children(tree):
                if local(top) in SHAPES:
                    yield from _ungrouped(top, ["off the slide"] if self._is_outside(top) else [])

    def _is_outside(self, shape: Element) -> bool:
        size = self.root(self.main).find("{*}sldSz")
        frame = next(descendants(shape, "xfrm"), None)
        if size is None or frame is None or frame.get("rot", "0") != "0":
            return False
        offset, extent = frame.find("{*}off"), frame.find("{*}ext")
        if offset is None or extent is None:
            return False
        for axis in "xy":
            numbers = (offset.get(axis, ""), extent.get("c" + axis, ""), size.get("c" + axis, ""))
            if all(number.removeprefix("-").isdecimal() for number in numbers):
                start, length, limit = map(int, numbers)
                if start >= limit or start + length < 0:
                    return True
        return False

    def _shape(self, part: str, shape: Element, locator: str, marks: list[str]) -> Iterator[Place]:
        lines = []
        tables = []
        for found in descendants(
            shape, "txBody", "tbl", "blip", "oleObj", "videoFile", "audioFile", *FIGURES
        ):
            name = local(found)
            if name == "txBody":
                text = body_text(found, self.package.relationships(part))
                lines.append(f"# {text}" if text and placeholder(shape) in TITLES else text)
            elif name == "tbl":
                tables.append(found)
            elif name in FIGURES:
                lines.append(self.figure(part, found, locator))
            elif name == "oleObj":
                self.embed(part, found, locator)
                lines.append(marked(["object"], found.get("progId") or description(shape)))
            elif name == "blip":
                self.picture(part, found)
                lines.append(marked(["picture"], description(shape)) or "[picture]")
            else:
                self.hold("recording", found)
                lines.append(f"[{name.removesuffix('File')}]")
        yield Place(locator, marked(marks, "\n".join(filter(None, lines))), part, shape)
        for table in tables[:1]:
            yield from self._table(part, table, locator, marks)

    def _table(self, part: str, table: Element, locator: str, marks: list[str]) -> Iterator[Place]:
        links = self.package.relationships(part)
        for number, row in enumerate(table.iterfind("{*}tr"), 1):
            cells = [cell for cell in row.iterfind("{*}tc") if not is_true(cell.get("hMerge"))]
            texts = [
                cell_text(
                    ["[merged with above]" if is_true(cell.get("vMerge")) else body_text(cell, links)],
                    cell.get("gridSpan", ""),
                )
                for cell in cells
            ]
            yield Place(f"{locator}.r{number}", marked(marks, row_text(texts)), part, row)
            for column, cell in enumerate(cells, 1):
                yield Place(f"{locator}.r{number}.c{column}", "", part, cell)

    def _comments(self, slide: str, locator: str) -> Iterator[Place]:
        """Both the older comments and the threaded ones that replaced them."""
        lists = (self.related_root(self.main, kind) for kind in ("commentAuthors", "authors"))
        authors = {a.get("id"): a.get("name") for found in lists if found is not None for a in found}
        parts = self.package.related(slide, "comments")
        comments = ((part, c) for part in parts for c in self.root(part).iter("{*}cm", "{*}reply"))
        for number, (part, comment) in enumerate(comments, 1):
            self.hold("comment", comment)
            marks = [f"by {author}"] if (author := authors.get(comment.get("authorId"))) else []
            if local(comment) == "reply" or comment.find(".//{*}parentCm") is not None:
                marks.append("reply")
            if comment.get("status") in ("resolved", "closed"):
                marks.append("resolved")
            body = comment.find("{*}txBody")
            text = comment.findtext("{*}text", "") if body is None else drawing_text(body)
            yield Place(f"{locator}.comment{number}", marked(marks, text), part, comment)

    def _templates(self, parts: list[str]) -> Iterator[Place]:
        """Fixed text on the layouts and masters in use, such as a disclaimer, shows on their slides."""
        counts: Counter[str] = Counter()
        for part in parts:
            root = self.root(part)
            kind = "master" if local(root) == "sldMaster" else "layout"
            counts[kind] += 1
            for number, (shape, marks) in enumerate(self._shapes(root), 1):
                if placeholder(shape) is None:
                    text = marked(marks, drawing_text(shape))
                    yield Place(f"{kind}{counts[kind]}.s{number}", text, part, shape)


def _ungrouped(shape: Element, marks: list[str]) -> Iterator[tuple[Element, list[str]]]:
    properties = shape.find("*/{*}cNvPr")
    if properties is not None and is_true(properties.get("hidden")) and "hidden" not in marks:
        marks = [*marks, "hidden"]
    if local(shape) != "grpSp":
        yield shape, marks
        return
    for member in children(shape):
        if local(member) in SHAPES:
            yield from _ungrouped(member, marks)
