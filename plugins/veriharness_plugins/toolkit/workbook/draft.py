"""Changes to a workbook's parts, held until they are saved together."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.readers.ooxml.markup import Element
from veriharness_plugins.readers.ooxml.package import serialize
from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import Value
from veriharness_plugins.readers.spreadsheets.markup import append, child
from veriharness_plugins.readers.spreadsheets.number_formats import BUILT_IN
from veriharness_plugins.readers.spreadsheets.workbook import Workbook, custom_formats
from veriharness_plugins.toolkit.workbook.sheet_xml import SheetXml

_FIRST_CUSTOM_FORMAT = 164
# The other built-in formats look different from region to region.
_SAME_EVERYWHERE = {BUILT_IN[number]: number for number in (0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 49)}


class Draft:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self._sheets: dict[str, SheetXml] = {}
        self._parts: dict[str, Element] = {}
        self._styles: dict[tuple[str, str], str] = {}

    def sheet(self, name: str) -> SheetXml:
        if name not in self._sheets:
            sheet = self.workbook.find_sheet(name)
            if sheet is None or sheet.kind != "worksheet":
                raise InputError(f"'{name}' is not a sheet of cells")
            self._sheets[name] = SheetXml(self._part(sheet.part))
        return self._sheets[name]

    def cache(self, values: Mapping[Place, Value]) -> None:
        for (sheet, row, column), value in values.items():
            self.sheet(sheet).set_value(row, column, value)

    def set_format(self, place: Place, code: str) -> None:
        """Cells share styles, so the cell gets a copy of its own with this number format."""
        cell = self.sheet(place.sheet).cell(place.row, place.column)
        key = (cell.get("s", "0"), code)
        if key not in self._styles:
            self._styles[key] = self._new_style(int(key[0]), code)
        cell.set("s", self._styles[key])

    def recalculate_on_opening(self) -> None:
        child(self._part(self.workbook.part), "calcPr").set("fullCalcOnLoad", "1")

    def save(self, destination: Path) -> None:
        """The destination is replaced whole or not at all."""
        dropped = (
            self._drop_calculation_chain() if any(s.lost_a_formula for s in self._sheets.values()) else []
        )
        changed = {name: serialize(root) for name, root in self._parts.items()}
        self.workbook.package.rewrite({**changed, **dict.fromkeys(dropped)}, destination)

    def _part(self, name: str) -> Element:
        if name not in self._parts:
            self._parts[name] = self.workbook.package.parse(name)
        return self._parts[name]

    def _new_style(self, original: int, code: str) -> str:
        parts = self.workbook.package.related(self.workbook.part, "styles")
        styles = self._part(parts[0]).findall("{*}cellXfs/{*}xf") if parts else []
        if original >= len(styles):
            raise InputError("the workbook lacks the cell's style, so a number format cannot be added to it")
        style = deepcopy(styles[original])
        style.set("numFmtId", str(_format_number(self._part(parts[0]), code)))
        style.set("applyNumberFormat", "1")
        styles[-1].addnext(style)
        for listing in self._part(parts[0]).iterfind("{*}cellXfs"):
            listing.set("count", str(len(styles) + 1))
        return str(len(styles))

    def _drop_calculation_chain(self) -> list[str]:
        """Excel calls a file corrupt if the chain lists a cell with no formula, and rebuilds a missing one."""
        chains = self.workbook.package.related(self.workbook.part, "calcChain")
        folder, _, name = self.workbook.part.rpartition("/")
        if chains:
            for listing in map(
                self._part, ("[Content_Types].xml", f"{folder}/_rels/{name}.rels".lstrip("/"))
            ):
                for entry in list(listing):
                    if "calcChain" in entry.get("ContentType", "") + entry.get("Type", ""):
                        listing.remove(entry)
        return chains


def _format_number(styles: Element, code: str) -> int:
    custom = custom_formats(styles)
    known = {text: number for text, number in _SAME_EVERYWHERE.items() if number not in custom}
    known |= {text: number for number, text in custom.items()}
    if code not in known:
        taken = (int(element.get("numFmtId", "0")) + 1 for element in styles.iter("{*}numFmt"))
        known[code] = max((_FIRST_CUSTOM_FORMAT, *taken))
        listing = child(styles, "numFmts")
        append(listing, "numFmt", numFmtId=str(known[code]), formatCode=code)
        listing.set("count", str(len(listing)))
    return known[code]
