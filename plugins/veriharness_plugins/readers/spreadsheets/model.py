"""A whole workbook's cells in memory, for work that follows formulas."""

from dataclasses import dataclass
from pathlib import Path

from veriharness_plugins.readers.spreadsheets.addresses import Area, Place
from veriharness_plugins.readers.spreadsheets.cells import Cell
from veriharness_plugins.readers.spreadsheets.workbook import DefinedName, Table, open_workbook
from veriharness_plugins.readers.spreadsheets.worksheet import SheetScan


@dataclass(frozen=True, kw_only=True)
class Model:
    path: Path
    sheets: list[str]
    names: list[DefinedName]
    tables: list[Table]
    date1904: bool
    cells: dict[Place, Cell]
    computed: dict[Place, Place]
    """Each cell that a formula fills, with the cell that holds the formula: itself, except in an array."""

    def in_order(self, places: set[Place]) -> list[Place]:
        position = {sheet: index for index, sheet in enumerate(self.sheets)}
        return sorted(places, key=lambda place: (position[place.sheet], place.row, place.column))


def load_model(path: Path, *, typed_in: bool = True) -> Model:
    """Without `typed_in`, plain numbers and texts are left out, to save memory."""
    cells: dict[Place, Cell] = {}
    computed: dict[Place, Place] = {}
    with open_workbook(path) as workbook:
        for sheet in workbook.sheets:
            arrays: dict[int, tuple[Area, Place]] = {}  # the latest to cover each column
            for cell in SheetScan(workbook, sheet):
                place = Place(sheet.name, cell.row, cell.column)
                if cell.formula is not None:
                    computed[place] = place
                    if area := cell.array:
                        arrays |= dict.fromkeys(range(area.left, area.right + 1), (area, place))
                elif (array := arrays.get(cell.column)) and array[0].holds(cell.row, cell.column):
                    computed[place] = array[1]
                elif not typed_in and isinstance(cell.value, float | str | bool):
                    continue
                cells[place] = cell
        return Model(
            path=path,
            sheets=[sheet.name for sheet in workbook.sheets],
            names=workbook.names,
            tables=[table for sheet in workbook.sheets if sheet.part for table in workbook.tables(sheet)],
            date1904=workbook.date1904,
            cells=cells,
            computed=computed,
        )
