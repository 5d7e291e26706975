"""What the commands share: naming cells, listing results and reporting bad input."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from veriharness import InputError, VeriHarnessError
from veriharness_plugins.readers.spreadsheets.addresses import Area, Place, quote_sheet, split_locator
from veriharness_plugins.readers.spreadsheets.cells import Value, cell_text, value_text
from veriharness_plugins.readers.spreadsheets.model import Model

MAX_LISTED = 40
MAX_RANGE_CELLS = 200_000


def run(path: Path, job: Callable[[], Iterable[str]]) -> None:
    try:
        if path.suffix.lower() in (".xls", ".xlsb", ".ods"):
            raise InputError("this works on xlsx and xlsm files only")
        print(*job(), sep="\n")
    except VeriHarnessError as error:
        sys.exit(f"{path}: {error}")
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")


def locate(sheets: Sequence[str], locator: str) -> tuple[str, Area]:
    """The sheet's name may be left out if there is only one."""
    name, cells = (
        split_locator(locator) if "!" in locator else (sheets[0] if len(sheets) == 1 else "", locator)
    )
    sheet = next((sheet for sheet in sheets if sheet.casefold() == name.casefold()), None)
    if sheet is None:
        raise InputError(f"{locator} names no sheet. The sheets are: {', '.join(map(quote_sheet, sheets))}")
    try:
        area = Area.parse(cells)
    except ValueError as error:
        raise InputError(str(error)) from error
    if area.size > MAX_RANGE_CELLS:
        raise InputError(f"{locator} is larger than the limit of {MAX_RANGE_CELLS:,} cells")
    return sheet, area


def cell_line(model: Model, place: Place) -> str:
    cell = model.cells.get(place)
    text = cell_text(cell, model.date1904) if cell else "(empty)"
    return f"{place}\t" + text.replace("\n", "\n\t")


def shown(model: Model, place: Place, value: Value) -> str:
    """A value as the cell at `place` would show it in a view."""
    return value_text(value, model.cells[place].format.shows, model.date1904)


def section(
    title: str, model: Model, places: Iterable[Place], line: Callable[[Place], str], most: int = MAX_LISTED
) -> Iterator[str]:
    """A title with a count, then a line a cell; nothing if there are no cells."""
    if ordered := model.in_order(set(places)):
        yield f"{title} ({len(ordered):,}):"
        yield from (f"  {line(place)}" for place in ordered[:most])
        if len(ordered) > most:
            yield f"  and {len(ordered) - most:,} more"
