"""What a document and a deck share: places with locators, and the figures that sit in them."""

import hashlib
import posixpath
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lxml import etree

from veriharness import Embedded, Problem, Segment, UnreadableError
from veriharness_plugins.readers.ooxml.charts import chart_text
from veriharness_plugins.readers.ooxml.drawings import smartart_text
from veriharness_plugins.readers.ooxml.markup import Element, local, relationship_id
from veriharness_plugins.readers.ooxml.package import Package

FIGURES = {"chart": ("chart", "id", chart_text), "relIds": ("smartart", "dm", smartart_text)}
"""By element: the figure's kind, the attribute that points to its part, and how to read that part."""
READABLE_OBJECTS = (".docx", ".docm", ".doc", ".xlsx", ".xlsm", ".xlsb", ".xls", ".pptx", ".pptm", ".ppt")


@dataclass(frozen=True, slots=True)
class Place:
    """An element with a locator. With no text it has no line in the view, but an edit can name it."""

    locator: str
    text: str
    part: str
    element: Element


class OfficeFile(ABC):
    """One walk over a file serves the view, the list of parts and edits, so their locators agree."""

    root_name: str

    def __init__(self, package: Package) -> None:
        self.package = package
        self.main = package.main_part(self.root_name)
        self.extras: list[Segment | Embedded] = []
        """Outline, warnings and embedded files, gathered by the walk."""
        self._roots: dict[str, Element] = {}
        self._held: list[tuple[str, str | Element]] = []

    @abstractmethod
    def places(self) -> Iterator[Place]:
        """Every place, in reading order. Call it once."""

    def root(self, part: str) -> Element:
        if part not in self._roots:
            self._roots[part] = self.package.parse(part)
        return self._roots[part]

    def related_root(self, part: str, kind: str) -> Element | None:
        return next((self.root(name) for name in self.package.related(part, kind)), None)

    def target(self, part: str, element: Element | None, attribute: str = "id") -> str:
        """The part or address that an element of `part` points to; empty if none."""
        found = self.package.relationships(part).get(relationship_id(element, attribute))
        return found.target if found else ""

    def warn(self, locator: str, text: str) -> None:
        self.extras.append(Segment(locator=locator, text=text, kind="warning"))

    def hold(self, kind: str, content: str | Element) -> None:
        """Note something that an edit could lose. `content` is a part's name or an element."""
        self._held.append((kind, content))

    def figure(self, part: str, element: Element, locator: str) -> str:
        """The text of a chart or of SmartArt."""
        kind, attribute, read = FIGURES[local(element)]
        target = self.target(part, element, attribute)
        try:
            text = read(self.package, target)
        except UnreadableError as error:
            self.warn(locator, f"the {kind} was not read: {error}")
            return f"[{kind}, not read]"
        self.hold(kind, target)
        return text if kind == "chart" else f"SmartArt\n{text}"

    def picture(self, part: str, element: Element) -> None:
        target = self.target(part, element, "embed") or self.target(part, element)
        if target in self.package:
            self.hold("image", target)

    def embed(self, part: str, element: Element, locator: str) -> None:
        """An embedded object, which the host reads if it is an Office file."""
        target = self.target(part, element)
        if target not in self.package:
            return
        self.hold("embedded object", target)
        if local(element) == "altChunk" or target.lower().endswith(READABLE_OBJECTS):
            name = posixpath.basename(target)
            self.extras.append(Embedded(locator=locator, name=name, data=self.package.read(target)))
        else:
            self.warn(locator, "the content of this embedded object was not read")

    def segments(self) -> Iterator[Segment | Embedded]:
        for place in self.places():
            if place.text.strip():
                yield Segment(locator=place.locator, text=place.text)
        yield from self.extras
        yield from self.package.properties()

    def parts(self) -> dict[str, str]:
        """Named by kind and count, because programs rename and merge the zip's entries when they save."""
        for _ in self.places():
            pass
        for name in self.package.related(self.main, "vbaProject"):
            self.hold("macros", name)
        counts: Counter[str] = Counter()
        parts = {}
        for kind, content in self._held:
            counts[kind] += 1
            parts[f"{kind} {counts[kind]}"] = self._digest(content)
        return parts

    def problems(self) -> Iterator[Problem]:
        """References that lead nowhere. Office offers to repair such a file, or shows a red cross."""
        for _ in self.places():
            pass
        for part, root in self._roots.items():
            relationships = self.package.relationships(part)
            for element in root.iter(etree.Element):
                for key in filter(None, (relationship_id(element, n) for n in ("id", "embed", "dm"))):
                    found = relationships.get(key)
                    if not found or not (found.external or found.target in self.package):
                        if local(element).startswith("hlink") or local(element) == "hyperlink":
                            continue
                        message = f"{part} refers to {found.target if found else key}, which is missing"
                        yield Problem(message=message, kind="missing-part", locator=f"{part}#{key}")

    def _digest(self, content: str | Element) -> str:
        if isinstance(content, str):
            return self.package.digest(content)
        return hashlib.sha256(etree.tostring(content)).hexdigest()[:16]


def marked(marks: Iterable[str], text: str) -> str:
    """`[hidden, deleted: text]`, or the text alone if there are no marks."""
    said = ", ".join(marks)
    return f"[{said}: {text}]" if said and text else text


def cell_text(paragraphs: Iterable[str], columns: str) -> str:
    """A table cell on one line. A bar in it is escaped, because bars part the cells."""
    text = " ¶ ".join(filter(str.strip, paragraphs)).replace("\n", " ¶ ").replace("|", "\\|")
    return text if columns in ("", "1") else f"{text} [spans {columns} columns]".lstrip()


def row_text(cells: list[str]) -> str:
    return " | ".join(cells) if any(cells) else ""
