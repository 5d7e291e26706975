"""A sheet, or a range of it, as a picture. LibreOffice prints a copy that is set up to give one page."""

import re
import tempfile
from pathlib import Path

from veriharness import Image, UnreadableError
from veriharness_plugins.readers import libreoffice, pages
from veriharness_plugins.readers.ooxml.markup import Element
from veriharness_plugins.readers.ooxml.package import serialize
from veriharness_plugins.readers.spreadsheets.addresses import (
    MAX_COLUMN,
    MAX_ROW,
    Area,
    column_letters,
    quote_sheet,
    split_locator,
)
from veriharness_plugins.readers.spreadsheets.markup import append, child, remove
from veriharness_plugins.readers.spreadsheets.workbook import Sheet, Workbook, open_workbook
from veriharness_plugins.readers.spreadsheets.worksheet import SheetScan

# More than this cannot be read in one picture.
MAX_ROWS, MAX_COLUMNS = 80, 26


def sheet_image(path: Path, locator: str | None) -> Image:
    if not libreoffice.available():
        raise UnreadableError("showing a sheet as an image needs LibreOffice, and soffice is not on PATH")
    with open_workbook(path) as workbook, tempfile.TemporaryDirectory() as folder:
        sheet, asked = _target(workbook, locator)
        changes: dict[str, bytes] = {}
        area = None
        if sheet.kind == "worksheet":
            area = _window(_extent(workbook, sheet), asked)
            changes[sheet.part] = _on_one_page(workbook.package.parse(sheet.part), area)
        changes[workbook.part] = _printing_only(workbook, sheet, area)
        workbook.package.rewrite(changes, copy := Path(folder, "sheet" + path.suffix))
        with libreoffice.converted(copy, ".pdf") as printed:
            return pages.page_image(printed, 1)


def _target(workbook: Workbook, locator: str | None) -> tuple[Sheet, Area | None]:
    name, cells = split_locator(locator or "")
    shown = next((sheet for sheet in workbook.sheets if not sheet.hidden), None)
    sheet = workbook.find_sheet(name) if name else shown
    if sheet is None:
        known = ", ".join(quote_sheet(sheet.name) for sheet in workbook.sheets)
        raise UnreadableError(f"there is no sheet '{name}'; the sheets are {known}")
    address = cells.partition(" ")[0]
    try:
        # Other locators, such as `Sheet1!chart 1`, stand for their sheet.
        return sheet, Area.parse(address) if re.search(r"[\d:]", address) else None
    except ValueError as error:
        raise UnreadableError(str(error)) from error


def _extent(workbook: Workbook, sheet: Sheet) -> Area:
    """From A1 to the last cell or drawing, and a little more for text that runs over."""
    bottom = right = 1
    for cell in SheetScan(workbook, sheet):
        bottom, right = max(bottom, cell.row), max(right, cell.column)
    for part in workbook.package.related(sheet.part, "drawing"):
        for anchor in workbook.package.parse(part).iter("{*}twoCellAnchor", "{*}oneCellAnchor"):
            # With one corner the size is not given in cells, so leave room for a usual chart.
            corner, rows, columns = ("to", 1, 1) if anchor.find("{*}to") is not None else ("from", 20, 10)
            bottom = max(bottom, int(anchor.findtext(f"{{*}}{corner}/{{*}}row") or 0) + rows)
            right = max(right, int(anchor.findtext(f"{{*}}{corner}/{{*}}col") or 0) + columns)
    return Area(1, 1, min(bottom + 1, MAX_ROW), min(right + 2, MAX_COLUMN))


def _window(extent: Area, asked: Area | None) -> Area:
    """A range as asked; else as much as fits, moved if need be to show the cell asked for."""
    if asked is None or asked.size == 1:
        row, column = (asked.top, asked.left) if asked else (1, 1)
        top = 1 if row <= MAX_ROWS else row - MAX_ROWS // 2
        left = 1 if column <= MAX_COLUMNS else column - MAX_COLUMNS // 2
        asked = Area(top, left, max(extent.bottom, row), max(extent.right, column))
    bottom, right = (
        min(asked.bottom, asked.top + MAX_ROWS - 1),
        min(asked.right, asked.left + MAX_COLUMNS - 1),
    )
    return Area(asked.top, asked.left, bottom, right)


def _on_one_page(root: Element, area: Area) -> bytes:
    remove(root, "printOptions", "pageMargins", "pageSetup", "headerFooter", "rowBreaks", "colBreaks")
    child(child(root, "sheetPr"), "pageSetUpPr").set("fitToPage", "1")
    child(root, "printOptions").attrib.update({"headings": "1", "gridLines": "1"})
    sides = ("left", "right", "top", "bottom", "header", "footer")
    child(root, "pageMargins").attrib.update(dict.fromkeys(sides, "0.2"))
    # A usual cell is about three times as wide as it is high.
    wide = 3 * (area.right - area.left + 1) > area.bottom - area.top + 1
    child(root, "pageSetup").set("orientation", "landscape" if wide else "portrait")
    return serialize(root)


def _printing_only(workbook: Workbook, sheet: Sheet, area: Area | None) -> bytes:
    root, position = workbook.root, workbook.sheets.index(sheet)
    for index, element in enumerate(root.iterfind("{*}sheets/{*}sheet")):
        element.set("state", "visible" if index == position else "hidden")
    for view in root.iterfind("{*}bookViews/*"):
        view.set("activeTab", str(position))
    names = child(root, "definedNames")
    for name in [name for name in names if "Print_" in name.get("name", "")]:
        names.remove(name)
    if area:
        cells = f"${column_letters(area.left)}${area.top}:${column_letters(area.right)}${area.bottom}"
        printed = append(names, "definedName", localSheetId=str(position))
        printed.set("name", "_xlnm.Print_Area")
        printed.text = f"{quote_sheet(sheet.name)}!{cells}"
    return serialize(root)
