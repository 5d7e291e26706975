"""Changes cells in one sheet's XML, and nothing else in it."""

import re
from bisect import bisect_left
from collections import defaultdict

from veriharness_plugins.readers.ooxml.markup import Element, is_true
from veriharness_plugins.readers.spreadsheets.addresses import Area, column_letters, column_number
from veriharness_plugins.readers.spreadsheets.cells import ErrorValue, Value
from veriharness_plugins.readers.spreadsheets.formulas import Template
from veriharness_plugins.readers.spreadsheets.markup import append, child, remove

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class SheetXml:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.lost_a_formula = False
        self._rows = _Ordered(child(root, "sheetData"), "row")
        self._cells: dict[int, _Ordered] = {}
        self._shared: defaultdict[str | None, list[Element]] = defaultdict(list)
        self._arrays: list[Element] = []
        for formula in root.iterfind("{*}sheetData/{*}row/{*}c/{*}f[@t]"):
            if formula.get("t") == "shared":
                self._shared[formula.get("si")].append(formula)
            elif formula.get("ref"):
                self._arrays.append(formula)

    def arrays(self) -> list[Area]:
        """The ranges that array formulas and data tables fill."""
        return [Area.parse(f.get("ref", "")) for f in self._arrays if f.getparent() is not None]

    def merges(self) -> list[Area]:
        return [
            Area.parse(merge.get("ref", "")) for merge in self.root.iterfind("{*}mergeCells/{*}mergeCell")
        ]

    def cell(self, row: int, column: int) -> Element:
        """Made if need be, in the style that its row or column gave the empty cell."""
        cells = self._row(row)
        if column not in cells.elements:
            cell = cells.add(column, f"{column_letters(column)}{row}")
            cells.parent.attrib.pop("spans", None)
            if style := self._inherited_style(cells.parent, column):
                cell.set("s", style)
            self._widen(row, column)
        return cells.elements[column]

    def clear(self, row: int, column: int) -> None:
        """Remove the value and the formula. The style stays."""
        if row not in self._rows.elements or (cell := self._row(row).elements.get(column)) is None:
            return
        if (formula := cell.find("{*}f")) is not None:
            self.lost_a_formula = True
            if formula.get("t") == "shared" and formula.text:
                self._unshare(formula, row, column)
        remove(cell, "f", "v", "is")
        for name in ("t", "cm", "vm"):
            cell.attrib.pop(name, None)

    def set_formula(self, row: int, column: int, formula: str, array: Area | None) -> None:
        element = child(self.cell(row, column), "f")
        element.text = formula
        if array:
            element.attrib.update({"t": "array", "ref": str(array)})
            self._arrays.append(element)

    def set_text(self, row: int, column: int, text: str) -> None:
        """Inline, so that the shared strings stay as they are."""
        cell = self.cell(row, column)
        cell.set("t", "inlineStr")
        element = append(child(cell, "is"), "t")
        element.text = _escaped(text)
        element.set(_XML_SPACE, "preserve")

    def set_value(self, row: int, column: int, value: Value) -> None:
        """A constant, or a formula's cached value."""
        cell = self.cell(row, column)
        remove(cell, "is")
        for name in ("t", "vm"):
            cell.attrib.pop(name, None)
        if isinstance(value, ErrorValue):
            kind, text = "e", value.code
        elif isinstance(value, bool):
            kind, text = "b", str(int(value))
        elif isinstance(value, str):
            kind, text = "str", _escaped(value)
        else:
            kind, text = "", repr(value).removesuffix(".0")
        child(cell, "v").text = text
        if kind:
            cell.set("t", kind)

    def _row(self, row: int) -> "_Ordered":
        if row not in self._cells:
            element = self._rows.elements.get(row)
            self._cells[row] = _Ordered(self._rows.add(row, str(row)) if element is None else element, "c")
        return self._cells[row]

    def _unshare(self, first: Element, row: int, column: int) -> None:
        """The other cells of a shared formula have no text of their own, so give each its copy."""
        template = Template(first.text or "", row, column)
        for formula in self._shared.pop(first.get("si"), []):
            if (cell := formula.getparent()) is not None and (holder := cell.getparent()) is not None:
                self._row(int(holder.get("r", "")))  # gives its cells their addresses
                place = Area.parse(cell.get("r", ""))
                formula.text = template.at(place.top, place.left)
                for name in ("t", "si", "ref"):
                    formula.attrib.pop(name, None)

    def _inherited_style(self, row: Element, column: int) -> str | None:
        if is_true(row.get("customFormat")):
            return row.get("s")
        spans = self.root.iterfind("{*}cols/{*}col")
        return next(
            (c.get("style") for c in spans if int(c.get("min", 0)) <= column <= int(c.get("max", 0))), None
        )

    def _widen(self, row: int, column: int) -> None:
        """Some readers stop at the declared dimension."""
        for dimension in self.root.iterfind("{*}dimension"):
            top, left, bottom, right = Area.parse(dimension.get("ref") or "A1")
            dimension.set(
                "ref", str(Area(min(top, row), min(left, column), max(bottom, row), max(right, column)))
            )


class _Ordered:
    """The rows of a sheet, or the cells of a row, by number. A file may leave the numbers implied."""

    def __init__(self, parent: Element, name: str) -> None:
        self.parent, self._name = parent, name
        self.elements: dict[int, Element] = {}
        number = 0
        for element in parent.iterfind("{*}" + name):
            if address := element.get("r"):
                number = int(address) if name == "row" else column_number(address.rstrip("0123456789"))
            else:
                number += 1
                element.set(
                    "r", str(number) if name == "row" else column_letters(number) + parent.get("r", "")
                )
            self.elements[number] = element
        self._numbers = sorted(self.elements)

    def add(self, number: int, address: str) -> Element:
        element = self.elements[number] = append(self.parent, self._name, r=address)
        if position := bisect_left(self._numbers, number):
            self.elements[self._numbers[position - 1]].addnext(element)
        else:
            self.parent.insert(0, element)
        self._numbers.insert(position, number)
        return element


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
