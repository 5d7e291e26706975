"""One streaming pass over a sheet's XML."""

from collections.abc import Iterator
from copy import deepcopy

from veriharness import UnreadableError
from veriharness_plugins.readers.ooxml.markup import Element, is_true, local
from veriharness_plugins.readers.spreadsheets.addresses import MAX_COLUMN, Area, column_number
from veriharness_plugins.readers.spreadsheets.cells import DATA_TABLE, Cell, ErrorValue, Value
from veriharness_plugins.readers.spreadsheets.formulas import Template
from veriharness_plugins.readers.spreadsheets.number_formats import number_format, serial_of
from veriharness_plugins.readers.spreadsheets.workbook import (
    TOO_MANY_CELLS,
    Sheet,
    Workbook,
    rich_text,
    unescape,
)

_EXTRAS = ("hyperlink", "headerFooter", "dataValidation", "conditionalFormatting")


class SheetScan:
    """Iterating gives the filled cells. The attributes fill as it goes, a row's before its cells come."""

    def __init__(self, workbook: Workbook, sheet: Sheet) -> None:
        self._workbook = workbook
        self._sheet = sheet
        self._shared: dict[str | None, Template] = {}
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.merges: list[str] = []
        self.extras: list[Element] = []
        """Links, headers, validations and conditional formats."""

    def __iter__(self) -> Iterator[Cell]:
        if not self._sheet.part:
            return
        row = 0
        tags = ("row", "col", "mergeCell", *_EXTRAS)
        try:
            for element in self._workbook.package.stream(self._sheet.part, *tags):
                name = local(element)
                # Drawing anchors inside a sheet have a row and a col of their own.
                if name in ("row", "col") and "rawing" in str(element.tag):
                    continue
                if name == "row":
                    row = int(element.get("r") or row + 1)
                    if is_true(element.get("hidden")) or element.get("ht") == "0":
                        self.hidden_rows.add(row)
                    yield from self._row(element, row)
                else:
                    self._note(name, element)
        except (ValueError, IndexError) as error:
            where = f"sheet '{self._sheet.name}', at row {row}"
            raise UnreadableError(f"the file is damaged: {where}: {error}") from error

    def _note(self, name: str, element: Element) -> None:
        if name == "mergeCell":
            self.merges.append(element.get("ref", ""))
        elif name != "col":
            self.extras.append(deepcopy(element))
        elif is_true(element.get("hidden")) or element.get("width") == "0":
            last = min(int(element.get("max", "0")), MAX_COLUMN)
            self.hidden_columns.update(range(max(int(element.get("min", "1")), 1), last + 1))

    def _row(self, element: Element, row: int) -> list[Cell]:
        namespace = str(element.tag).removesuffix("row")
        value_tag, formula_tag, inline_tag = namespace + "v", namespace + "f", namespace + "is"
        formats = self._workbook.formats
        cells = []
        column = 0
        for source in element:
            address = source.get("r")
            column = column_number(address.rstrip("0123456789")) if address else column + 1
            value: Value = None
            formula = None
            kind = source.get("t")
            for child in source[:]:  # a slice is quicker to make than an iterator
                tag = child.tag
                if tag == value_tag:
                    text = child.text
                    value = float(text) if kind is None and text else self._value(kind, text)
                elif tag == formula_tag:
                    formula = child
                elif tag == inline_tag:
                    value = rich_text(child)
            if value is None and formula is None:
                continue
            cell = Cell(row, column, value, formats.get(source.get("s")) or formats[None])
            if kind == "d" and cell.format.shows == "number":
                cell.format = number_format("yyyy-mm-dd")
            if formula is not None:
                self._add_formula(cell, formula)
            cells.append(cell)
        self._workbook.cells_left -= len(cells)
        if self._workbook.cells_left < 0:
            raise UnreadableError(TOO_MANY_CELLS)
        return cells

    def _value(self, kind: str | None, text: str | None) -> Value:
        if kind in ("str", "inlineStr"):
            return unescape(text or "")
        if not text:
            return None
        if kind is None or kind == "n":
            return float(text)
        if kind == "s":
            if not 0 <= int(text) < len(self._workbook.strings):
                raise ValueError(f"there is no shared string {text}")
            return self._workbook.strings[int(text)]
        if kind == "d":
            return serial_of(text, self._workbook.date1904)
        return is_true(text) if kind == "b" else ErrorValue(text)

    def _add_formula(self, cell: Cell, element: Element) -> None:
        kind, text = element.get("t"), element.text
        cell.formula = text
        if kind == "shared":
            if text:
                self._shared[element.get("si")] = Template(text, cell.row, cell.column)
            elif template := self._shared.get(element.get("si")):
                cell.formula = template.at(cell.row, cell.column)
            else:
                raise ValueError("a shared formula has lost its first cell")
        elif kind in ("array", "dataTable") and (area := element.get("ref")):
            cell.array = Area.parse(area)
            if kind == "dataTable":
                inputs = [element.get("r1", ""), element.get("r2", "")]
                by_row = is_true(element.get("dt2D")) or is_true(element.get("dtr"))
                cell.formula = f"{DATA_TABLE}{','.join(inputs if by_row else inputs[::-1])})"
