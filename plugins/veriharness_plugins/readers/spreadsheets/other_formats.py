"""xls, xlsb and ods: converted to xlsx by LibreOffice, or else read for their values alone."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, time, timedelta
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from veriharness import Segment, UnreadableError
from veriharness_plugins.readers import libreoffice
from veriharness_plugins.readers.ooxml.package import COMPOUND_FILE, Package, why_not_a_package
from veriharness_plugins.readers.spreadsheets import view
from veriharness_plugins.readers.spreadsheets.cells import Cell
from veriharness_plugins.readers.spreadsheets.number_formats import NumberFormat, serial_of
from veriharness_plugins.readers.spreadsheets.workbook import MAX_CELLS, TOO_MANY_CELLS

LOSSES = (
    "only values were read: no formulas, number formats, comments, names, charts, shapes, or marks on "
    "hidden rows and columns, and error cells look empty"
)
_PASSWORD = "the file is password-protected; save a copy without the password"


def segments(path: Path) -> Iterator[Segment]:
    _check_container(path)
    with ExitStack() as stack:
        try:
            copy = stack.enter_context(libreoffice.converted(path, ".xlsx"))
        except UnreadableError as error:
            yield from _values(path)
            yield Segment(locator="", text=f"{LOSSES}. {error}", kind="warning")
        else:
            yield from view.segments(copy)


@contextmanager
def as_xlsx(path: Path) -> Iterator[Path]:
    _check_container(path)
    with libreoffice.converted(path, ".xlsx") as copy:
        yield copy


def _check_container(path: Path) -> None:
    """LibreOffice would take any bytes at all for a text file, and show them as cells."""
    with path.open("rb") as source:
        start = source.read(len(COMPOUND_FILE))
    if start != COMPOUND_FILE or path.suffix.lower() != ".xls":
        if not start.startswith(b"PK"):
            raise UnreadableError(why_not_a_package(path))
        Package(path).close()


def _values(path: Path) -> Iterator[Segment]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            room = MAX_CELLS
            for about in workbook.sheets_metadata:
                for segment in view.sheet_segments(
                    about.name,
                    about.visible != SheetVisibleEnum.Visible,
                    _cells(workbook.get_sheet_by_name(about.name)),
                ):
                    if (room := room - 1) < 0:
                        raise UnreadableError(TOO_MANY_CELLS)
                    yield segment
    except PasswordError as error:
        raise UnreadableError(_PASSWORD) from error
    except CalamineError as error:
        raise UnreadableError(f"the file is damaged or misnamed: {error}") from error


def _cells(sheet: CalamineSheet) -> Iterator[Cell]:
    for row, values in enumerate(sheet.to_python(skip_empty_area=False), 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, timedelta):
                yield Cell(row, column, value / timedelta(1), NumberFormat("", "duration", False))
            elif isinstance(value, date | time):
                shown = NumberFormat("", "time" if isinstance(value, time) else "date", False)
                yield Cell(row, column, serial_of(value.isoformat(), date1904=False), shown)
            elif value != "":
                typed = value if isinstance(value, str | bool) else float(value)
                yield Cell(row, column, typed, NumberFormat("", "number", False))
