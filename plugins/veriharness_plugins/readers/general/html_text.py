"""HTML as the text that a browser lays out, with what it hides marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from veriharness import Segment
from veriharness_plugins.readers.general.html_source import (
    Attributes,
    code_in,
    hiding_selectors,
    is_hidden,
    parse,
)

HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
BLOCKS = {
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "title", "ul"),
}
# What would change its meaning if it were run into the text around it.
MARKS = {
    "del": ("[deleted: ", "]"),
    "ins": ("[inserted: ", "]"),
    "s": ("[struck: ", "]"),
    "strike": ("[struck: ", "]"),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    "title": ("[title: ", "]"),
    "button": ("[button: ", "]"),
    "textarea": ("[field: ", "]"),
    "text": (" ", " "),
}

_SPACE = re.compile(r"[ \t\r\n\f]+")


@dataclass
class Line:
    """A block or a table row, in the making."""

    locator: str | None = None
    """A block gets its number once it is known to hold text."""
    cells: list[list[str]] = field(default_factory=list)
    prefix: str = ""
    preformatted: bool = False
    rows: int = 0


@dataclass
class Element:
    """An open element, and what it hands down."""

    tag: str
    row: Line | None = None
    table: Line | None = None
    marks: tuple[tuple[str, str], ...] = ()
    hidden: bool = False
    preformatted: bool = False
    next_item: int | None = None
    after: str = ""


def html_segments(text: str) -> Iterator[Segment]:
    layout = Layout(hiding_selectors(code_in(text)["style"]))
    parse(text, layout)
    blocks = 0
    for line in layout.lines:
        cells = ["".join(cell) for cell in line.cells]
        cells = [cell.strip("\r\n") if line.preformatted else _tidy(cell) for cell in cells]
        if not any(cell.strip() for cell in cells):
            if line.rows:
                yield Segment(locator=line.locator or "", text=f"{line.rows:,} rows", kind="outline")
            continue
        blocks += line.locator is None
        segment = Segment(locator=line.locator or f"p{blocks}", text=line.prefix + " | ".join(cells))
        yield segment
        if line.prefix in ("# ", "## "):
            yield Segment(locator=segment.locator, text=segment.text, kind="outline")


def _tidy(text: str) -> str:
    return "\n".join(" ".join(filter(None, line.split(" "))) for line in text.split("\n")).strip()


class Layout:
    """Takes the parser's events, and gathers lines in reading order."""

    def __init__(self, hiding: set[str]) -> None:
        self.lines: list[Line] = []
        self._hiding = hiding
        self._open = [Element("")]
        self._block: Line | None = None
        self._prefix = ""
        self._marked: tuple[tuple[str, str], ...] = ()
        self._target: list[str] = []
        self._tables = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        parent = self._open[-1]
        element = Element(tag, parent.row, parent.table, parent.marks, parent.hidden, parent.preformatted)
        element.preformatted |= tag == "pre"
        if not parent.hidden and is_hidden(tag, attributes, self._hiding):
            element.hidden = True
            element.marks += (("[hidden: ", "]"),)
        if (mark := _mark(tag, attributes)) and mark not in element.marks:
            element.marks += (mark,)
        if tag in BLOCKS:
            self._break()
        self._open.append(element)
        self._start_table_part(element, attributes)
        self._start_list_part(element, parent, attributes)
        if stand_in := _stand_in(tag, attributes):
            self._write(stand_in)

    def end(self, tag: str) -> None:
        if self._open[-1].after:
            self._write(self._open[-1].after)
        if len(self._open) > 1:
            self._open.pop()
        if tag in BLOCKS or tag in ("tr", "td", "th"):
            self._break()
        if tag == "li" or tag in HEADINGS:
            self._prefix = ""

    def data(self, text: str) -> None:
        element = self._open[-1]
        if element.tag not in ("script", "style"):
            self._write(text if element.preformatted else _SPACE.sub(" ", text))

    def comment(self, text: str) -> None:
        # Office and Outlook keep settings in conditional comments.
        if text.strip() and not text.lstrip().startswith(("[if", "[endif", "<![endif", "?xml")):
            self._write(f" [comment: {_SPACE.sub(' ', text).strip()}] ")

    def close(self) -> None:
        self._break()

    def _start_table_part(self, element: Element, attributes: Attributes) -> None:
        if element.tag == "table":
            self._tables += 1
            if element.row:
                self._write(f"[table{self._tables}]")
            element.table, element.row = Line(f"table{self._tables}"), None
            self.lines.append(element.table)
        elif element.tag == "tr" and element.table:
            self._break()
            element.table.rows += 1
            element.row = Line(f"{element.table.locator}.r{element.table.rows}")
            self.lines.append(element.row)
        elif element.tag in ("td", "th"):
            self._break()
            if element.row:
                element.row.cells.append([])
            for name, unit in (("colspan", "columns"), ("rowspan", "rows")):
                if attributes.get(name, "1") != "1":
                    element.after += f" [spans {attributes[name]} {unit}]"

    def _start_list_part(self, element: Element, parent: Element, attributes: Attributes) -> None:
        if element.tag == "ol":
            element.next_item = _integer(attributes.get("start"), 1)
        elif element.tag == "li" and parent.next_item is not None:
            number = _integer(attributes.get("value"), parent.next_item)
            self._prefix, parent.next_item = f"{number}. ", number + 1
        elif element.tag == "li":
            self._prefix = "- "
        elif element.tag in HEADINGS:
            self._prefix = HEADINGS[element.tag]

    def _break(self) -> None:
        self._set_marks(())
        if self._block is None:
            self._target.append(" ")
        self._block = None

    def _write(self, text: str) -> None:
        element = self._open[-1]
        if element.row and element.row.cells:
            target = element.row.cells[-1]
            if text.strip():
                text, self._prefix = self._prefix + text, ""
        elif self._block:
            target = self._block.cells[0]
        elif text.strip():
            self._block = Line(cells=[[]], prefix=self._prefix, preformatted=element.preformatted)
            self.lines.append(self._block)
            target, self._prefix = self._block.cells[0], ""
        else:
            return
        if target is not self._target:
            self._set_marks(())
            self._target = target
        if text.strip() or len(element.marks) < len(self._marked):
            self._set_marks(element.marks)
        target.append(text)

    def _set_marks(self, marks: tuple[tuple[str, str], ...]) -> None:
        """Marks close with each line and open again, so that a line quoted alone still carries them."""
        kept = 0
        while kept < min(len(marks), len(self._marked)) and marks[kept] == self._marked[kept]:
            kept += 1
        self._target += [closing for _, closing in reversed(self._marked[kept:])]
        self._target += [opening for opening, _ in marks[kept:]]
        self._marked = marks


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else default


def _address(url: str) -> str:
    return "embedded" if url.startswith("data:") else url


def _mark(tag: str, attributes: Attributes) -> tuple[str, str] | None:
    if tag == "a" and attributes.get("href"):
        return "[", f"]({_address(attributes['href'])})"
    if tag == "option":
        return " [selected: " if "selected" in attributes else " [option: ", "]"
    return MARKS.get(tag)


def _stand_in(tag: str, attributes: Attributes) -> str:
    """The text for an element whose content is not text."""
    if tag == "br":
        return "\n"
    if tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
        return "[x] " if "checked" in attributes else "[ ] "
    if tag == "input":
        return f"[field: {attributes.get('value', '')}]"
    if tag in ("img", "iframe", "script", "canvas"):
        what = {"img": "image", "script": "script, not run", "iframe": "frame, not read"}.get(tag, tag)
        details = " ".join(filter(None, [attributes.get("alt"), _address(attributes.get("src", ""))]))
        return f" [{what}: {details}] " if details else f" [{what}] "
    return ""
