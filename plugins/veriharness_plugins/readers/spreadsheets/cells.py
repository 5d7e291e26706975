"""A cell's typed content, and how a view spells it."""

import json
import re
from dataclasses import dataclass
from typing import TypeAlias

from veriharness_plugins.readers.spreadsheets.addresses import Area
from veriharness_plugins.readers.spreadsheets.formulas import as_typed
from veriharness_plugins.readers.spreadsheets.number_formats import NumberFormat, moment_text, number_text

NO_VALUE = "no cached value"
DATA_TABLE = "TABLE("
"""How the formula of a what-if data table starts."""

_MISTAKABLE = re.compile(
    rf"[-+]?[\d.][\d.:eE+\- ]*|TRUE|FALSE|#[A-Z/0_]+[!?]?|{NO_VALUE}|[=\"\s].*|\{{=.*|",
    re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class ErrorValue:
    code: str


Value: TypeAlias = float | bool | str | ErrorValue | None
"""A date is a number with a date's format. None: a formula with no cached value."""


@dataclass(slots=True)
class Cell:
    row: int
    column: int
    value: Value
    format: NumberFormat
    formula: str | None = None
    """As the file spells it, without the `=`."""
    array: Area | None = None
    """The cells that an array formula fills. Only the first of them has this, and the formula."""


def value_text(value: Value, shows: str = "number", date1904: bool = False) -> str:
    """Text is quoted where it could be taken for a number, a date, an error or a formula."""
    if isinstance(value, float):
        return number_text(value) if shows == "number" else moment_text(value, shows, date1904)
    if isinstance(value, str):
        mistakable = _MISTAKABLE.fullmatch(value) or value[-1].isspace() or " | " in value
        return json.dumps(value, ensure_ascii=False) if mistakable else value
    if isinstance(value, ErrorValue):
        return value.code
    return NO_VALUE if value is None else str(value).upper()


def cell_text(cell: Cell, date1904: bool) -> str:
    text = value_text(cell.value, cell.format.shows, date1904)
    if cell.formula is not None:
        formula = as_typed(cell.formula)
        if cell.array is None:
            text += f" | ={formula}"
        else:
            text += f" | {{={formula}}}" + (f" fills {cell.array}" if cell.array.size > 1 else "")
    if cell.format.code and (cell.format.changes_text or not isinstance(cell.value, str)):
        text += f" | format {cell.format.code}"
    return text
