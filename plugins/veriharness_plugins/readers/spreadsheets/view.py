"""A workbook as segments."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from veriharness import Segment
from veriharness_plugins.readers.spreadsheets import attachments, sheet_extras
from veriharness_plugins.readers.spreadsheets.addresses import MAX_COLUMN, Area, column_letters, quote_sheet
from veriharness_plugins.readers.spreadsheets.cells import Cell, cell_text
from veriharness_plugins.readers.spreadsheets.formulas import as_typed
from veriharness_plugins.readers.spreadsheets.workbook import Sheet, Workbook, open_workbook
from veriharness_plugins.readers.spreadsheets.worksheet import SheetScan


def segments(path: Path) -> Iterator[Segment]:
    with open_workbook(path) as workbook:
        for sheet in workbook.sheets:
            yield from _sheet(workbook, sheet)
        yield from _workbook_extras(workbook)
        yield from workbook.package.properties()


def sheet_segments(
    name: str,
    hidden: bool,
    cells: Iterable[Cell],
    date1904: bool = False,
    hidden_rows: set[int] | frozenset[int] = frozenset(),
    hidden_columns: set[int] | frozenset[int] = frozenset(),
) -> Iterator[Segment]:
    """A heading, the cells and an outline. Each cell carries its own marks, since a search finds it alone."""
    title = quote_sheet(name)
    heading = "hidden sheet" if hidden else "sheet"
    yield Segment(locator=title, text=heading)
    count = formulas = top = bottom = right = 0
    left = MAX_COLUMN
    for cell in cells:
        row, column = cell.row, cell.column
        text = cell_text(cell, date1904)
        if hidden:
            text += " | hidden sheet"
        if row in hidden_rows:
            text += " | hidden row"
        if column in hidden_columns:
            text += " | hidden column"
        yield Segment(locator=f"{title}!{column_letters(column)}{row}", text=text)
        count += 1
        formulas += cell.formula is not None
        top, bottom = top or row, row
        if not left <= column <= right:
            left, right = min(left, column), max(right, column)
    extent = (
        f"{Area(top, left, bottom, right)}, {count:,} cells, {formulas:,} formulas" if count else "no cells"
    )
    yield Segment(locator=f"{title}!", text=f"{heading}, {extent}", kind="outline")


def _sheet(workbook: Workbook, sheet: Sheet) -> Iterator[Segment]:
    scan = SheetScan(workbook, sheet)
    yield from sheet_segments(
        sheet.name, sheet.hidden, scan, workbook.date1904, scan.hidden_rows, scan.hidden_columns
    )
    if not sheet.part:
        return
    layout = {
        "merged": " ".join(scan.merges),
        "hidden rows": _runs(scan.hidden_rows, str),
        "hidden columns": _runs(scan.hidden_columns, column_letters),
    }
    notes = (
        *layout.items(),
        *sheet_extras.describe(scan.extras, workbook.package.relationships(sheet.part)),
        *attachments.describe(workbook, sheet),
    )
    # Two notes in one place, such as two rules on one range, share a segment.
    texts: dict[str, list[str]] = {}
    for place, text in notes:
        if text:
            texts.setdefault(f"{quote_sheet(sheet.name)}!{place}", []).append(text)
    for locator, lines in texts.items():
        yield Segment(locator=locator, text="\n".join(lines) + " | hidden sheet" * sheet.hidden)
    yield from attachments.unread(workbook, sheet)


def _runs(numbers: set[int], spell: Callable[[int], str]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda p: p[1] - p[0]))
    return " ".join(spell(run[0]) + (f":{spell(run[-1])}" if run[1:] else "") for run in runs)


def _workbook_extras(workbook: Workbook) -> Iterator[Segment]:
    package = workbook.package
    for name in workbook.names:
        if name.name.startswith(("_xlfn.", "_xlpm.")):  # Excel's placeholders for newer functions
            continue
        scope = f"{quote_sheet(name.sheet)}!" if name.sheet else ""
        yield Segment(
            locator=f"name:{scope}{name.name.removeprefix('_xlnm.')}",
            text=f"={as_typed(name.formula)}" + " | hidden" * name.hidden,
        )
    for number, target in enumerate(attachments.linked_workbooks(workbook), 1):
        yield Segment(locator=f"link:[{number}]", text=target)
    calculation = workbook.root.find("{*}calcPr")
    if calculation is not None and calculation.get("calcMode") == "manual":
        yield Segment(locator="setting:calculation", text="manual: cached values may be out of date")
    if workbook.date1904:
        yield Segment(locator="setting:dates", text="serial numbers count from 1904")
    if package.related(workbook.part, "vbaProject"):
        yield Segment(locator="", text="the workbook's macros were not read", kind="warning")
