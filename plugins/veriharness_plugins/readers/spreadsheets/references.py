"""Which cells a formula reads, through names, tables and other sheets."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from veriharness_plugins.readers.spreadsheets.addresses import Area, Place, split_locator
from veriharness_plugins.readers.spreadsheets.formulas import Template, as_typed, tokens
from veriharness_plugins.readers.spreadsheets.model import Model
from veriharness_plugins.readers.spreadsheets.workbook import Table

_VOLATILE = {"NOW", "TODAY", "RAND", "RANDBETWEEN", "RANDARRAY", "CELL", "INFO", "RTD", "WEBSERVICE"}
_INDIRECT = {"INDIRECT", "OFFSET", "TABLE", "ANCHORARRAY"}
_SPECIFIER = re.compile(r"\[((?:'.|[^\[\]'])*)\]")


@dataclass(slots=True)
class Inputs:
    areas: list[tuple[str, Area, str]] = field(default_factory=list)
    """A sheet, an area, and the name or table through which the formula reaches it, if any."""
    functions: set[str] = field(default_factory=set)
    volatile: bool = False
    """Its value depends on the clock, on chance or on the machine."""
    indirect: bool = False
    """It works out which cells to read, so `areas` may lack some."""
    external: bool = False


class Resolver:
    def __init__(self, model: Model) -> None:
        self._sheets = model.sheets
        self._positions = {sheet.casefold(): index for index, sheet in enumerate(model.sheets)}
        self._tables = {table.name.casefold(): table for table in model.tables}
        # A name's relative references are stored as seen from A1.
        self._names = {(n.sheet, n.name.casefold()): Template(n.formula, 1, 1) for n in model.names}

    def inputs(self, formula: str, place: Place) -> Inputs:
        found = Inputs()
        pending = [(formula, "")]
        followed: set[Template] = set()
        while pending:
            text, through = pending.pop()
            for token in tokens(text):
                name = self._take(token, place, through, found)
                if name and name not in followed:
                    followed.add(name)
                    pending.append((name.at(place.row, place.column), through or token[0]))
        return found

    def _take(self, token: re.Match[str], place: Place, through: str, found: Inputs) -> Template | None:
        """Add what one token reads. If it is a defined name, return the name's formula."""
        if "[" in (token["sheets"] or ""):
            found.external = True
            return None
        sheets = self._span(token["sheets"]) if token["sheets"] else [place.sheet]
        if token["area"]:
            with suppress(ValueError):  # past the last column, it is a name
                area = Area.parse(token["area"])
                found.areas += [(sheet, area, through) for sheet in sheets]
                return None
        word = (token["function"] or token["table"] or token["name"] or token["area"] or "").casefold()
        if token["join"]:
            found.indirect = True
        elif token["function"]:
            found.functions.add(function := as_typed(word).upper())
            found.volatile |= function in _VOLATILE
            found.indirect |= function in _INDIRECT
        elif table := self._tables.get(word) or (token["columns"] and not word and self._table_at(place)):
            area = _table_area(table, token["columns"] or "", place.row)
            found.areas.append((table.sheet, area, through or token[0]))
        return self._names.get((sheets[0] if sheets else None, word)) or self._names.get((None, word))

    def _span(self, qualifier: str) -> list[str]:
        """The sheets of `Costs!` or `Jan:Dec!`; none, if one is unknown."""
        ends = [self._positions.get(end.casefold(), -1) for end in split_locator(qualifier)[0].split(":")]
        return self._sheets[min(ends) : max(ends) + 1] if min(ends) >= 0 else []

    def _table_at(self, place: Place) -> Table | None:
        here = (table for table in self._tables.values() if table.sheet == place.sheet)
        return next((table for table in here if table.area.holds(place.row, place.column)), None)


def _table_area(table: Table, brackets: str, row: int) -> Area:
    top, left, bottom, right = table.area
    first, last = top + table.header_rows, bottom - table.totals_rows
    bands = {
        "#all": (top, bottom),
        "#data": (first, last),
        "#headers": (top, top),
        "#totals": (bottom, bottom),
        "#this row": (row, row),
    }
    numbers = {name.casefold(): number for number, name in enumerate(table.columns, left)}
    words = [word.casefold() for word in _SPECIFIER.findall(brackets)]
    rows = [end for word in words for end in bands.get(word, ())] or [first, last]
    unescaped = (re.sub("'(.)", r"\1", word) for word in words if word not in bands)
    columns = [numbers[name] for name in unescaped if name in numbers] or [left, right]
    return Area(min(rows), min(columns), max(rows), max(columns))
