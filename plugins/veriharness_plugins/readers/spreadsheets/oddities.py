"""Formulas that compute, and look wrong: a break in a run of like formulas, and a range that stops short.

The formulas say which few typed-in cells matter, so one more pass over the sheets keeps only those.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from veriharness import Problem
from veriharness_plugins.readers.spreadsheets.addresses import Area, Place
from veriharness_plugins.readers.spreadsheets.cells import Cell, value_text
from veriharness_plugins.readers.spreadsheets.formulas import Template, as_typed
from veriharness_plugins.readers.spreadsheets.model import Model
from veriharness_plugins.readers.spreadsheets.references import Resolver
from veriharness_plugins.readers.spreadsheets.workbook import open_workbook
from veriharness_plugins.readers.spreadsheets.worksheet import SheetScan

Step = tuple[int, int]
DOWN, ACROSS = (1, 0), (0, 1)
SHORTEST_RUN = 3
MOST_LEFT_OUT = 2
"""A total that stands apart from its block, and leaves out more than this, is taken to mean a part."""

_TOTALS = re.compile(
    r"\b(SUM(IFS?|PRODUCT)?|AVERAGE(IFS?)?|COUNT(A|IFS?)?|MIN|MAX|MEDIAN|SUBTOTAL|NPV|IRR)\(", re.IGNORECASE
)
_YEARS = range(1900, 2101)


@dataclass(frozen=True, slots=True)
class _Span:
    """A range that a total reads, by the ends of its last column, or of its only row."""

    total: Place
    area: Area
    first: Place
    last: Place
    step: Step


def oddities(model: Model) -> Iterator[Problem]:
    grid = _Grid(model)
    breaks, spans = dict(grid.breaks()), list(grid.spans())
    near_ends = (_moved(span.last, span.step, n) for span in spans for n in range(MOST_LEFT_OUT + 2))
    near_starts = (_moved(span.first, span.step, -n) for span in spans for n in range(3))
    grid.load({*breaks, *near_ends, *near_starts})
    for place in model.in_order(set(breaks)):
        if problem := grid.odd_one(place, breaks[place]):
            yield problem
    yield from _short_ranges(grid, spans)


def _moved(place: Place, step: Step, times: int = 1) -> Place:
    return Place(place.sheet, place.row + step[0] * times, place.column + step[1] * times)


class _Grid:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._resolver = Resolver(model)
        self._typed: dict[Place, Cell] = {}
        self.shapes = {
            # Copied to one cell, like formulas are equal.
            place: Template(cell.formula, place.row, place.column).at(1, 1).replace(" ", "").upper()
            for place, cell in model.cells.items()
            if cell.formula and not cell.array
        }

    def load(self, wanted: set[Place]) -> None:
        sheets = {place.sheet for place in wanted}
        with open_workbook(self._model.path) as workbook:
            for sheet in (sheet for sheet in workbook.sheets if sheet.name in sheets):
                for cell in SheetScan(workbook, sheet):
                    if (place := Place(sheet.name, cell.row, cell.column)) in wanted:
                        self._typed[place] = cell

    def cell(self, place: Place) -> Cell | None:
        return self._model.cells.get(place) or self._typed.get(place)

    def formula(self, place: Place) -> str:
        return f"={as_typed(self._model.cells[place].formula or '')}"

    def number(self, place: Place) -> float | None:
        """A number that was typed in."""
        cell = self._typed.get(place)
        return (
            cell.value
            if cell and isinstance(cell.value, float) and place not in self._model.computed
            else None
        )

    def areas(self, place: Place) -> list[tuple[str, Area, str]]:
        return self._resolver.inputs(self._model.cells[place].formula or "", place).areas

    def is_filled(self, place: Place, step: Step) -> bool:
        """Whether a neighbour in that direction has a like formula."""
        return any(self.shapes.get(_moved(place, step, n)) == self.shapes[place] for n in (-1, 1))

    def breaks(self) -> Iterator[tuple[Place, Step]]:
        """Each cell that differs from the like formulas on both sides of it."""
        for before, shape in self.shapes.items():
            for step in (DOWN, ACROSS):
                place = _moved(before, step)
                if self.shapes.get(place) != shape == self.shapes.get(_moved(place, step)):
                    like = sum(self.shapes.get(_moved(place, step, n)) == shape for n in (-2, -1, 1, 2))
                    if like >= SHORTEST_RUN:
                        yield place, step

    def odd_one(self, place: Place, step: Step) -> Problem | None:
        neighbour = _moved(place, step, -1)
        around = (
            f"the cells on both sides have like formulas, such as {self.formula(neighbour)} in {neighbour}"
        )
        if (number := self.number(place)) is not None:
            kind, message = (
                "constant-in-run",
                f"The cell holds the constant {value_text(number)}, but {around}",
            )
        elif place in self.shapes and not self._is_subtotal(place, step):
            kind, message = "odd-formula", f"The cell holds {self.formula(place)}, but {around}"
        else:
            return None
        return Problem(kind=kind, locator=str(place), message=message, certain=False)

    def _is_subtotal(self, place: Place, step: Step) -> bool:
        """It belongs to a run that crosses this one, or adds up cells of this one."""
        if self.is_filled(place, (step[1], step[0])):
            return True
        sides = [_moved(place, step, n) for n in (-1, 1)]
        return any(
            sheet == place.sheet and area.size > 1 and area.holds(side.row, side.column)
            for sheet, area, _ in self.areas(place)
            for side in sides
        )

    def spans(self) -> Iterator[_Span]:
        for place, shape in self.shapes.items():
            if not _TOTALS.search(shape):
                continue
            for sheet, area, _ in self.areas(place):
                if area.size == 1:
                    continue
                step = ACROSS if area.top == area.bottom else DOWN
                # Filled along its own range, it is a running total or a moving window.
                if not self.is_filled(place, step):
                    first = Place(sheet, area.top, area.right if step == DOWN else area.left)
                    yield _Span(place, area, first, Place(sheet, area.bottom, area.right), step)

    def continues(self, end: Place, beyond: Place) -> bool:
        """Whether the block goes on: with a like formula, or with a number that is shown alike."""
        if end in self.shapes:
            return self.shapes.get(beyond) == self.shapes[end]
        if self.number(end) is None or self.number(beyond) is None:
            return False
        return self._typed[end].format.code == self._typed[beyond].format.code


def _short_ranges(grid: _Grid, spans: list[_Span]) -> Iterator[Problem]:
    # A block may be cut into parts, as a year is into quarters. Then one range starts where another stops.
    starts, stops = ({(getattr(span, end), span.step) for span in spans} for end in ("first", "last"))
    reported: set[tuple[str, str]] = set()
    for span in spans:
        after, before = _moved(span.last, span.step), _moved(span.first, span.step, -1)
        if (after, span.step) not in starts and _stops_early(grid, span):
            left_out = after
        elif (before, span.step) not in stops and _starts_late(grid, span):
            left_out = before
        else:
            continue
        # The copies of a formula have one cause.
        if (likeness := (span.total.sheet, grid.shapes[span.total])) in reported:
            continue
        read = ((sheet, area) for sheet, area, _ in grid.areas(span.total))
        if any(sheet == left_out.sheet and area.holds(left_out.row, left_out.column) for sheet, area in read):
            continue
        reported.add(likeness)
        message = f"{grid.formula(span.total)} leaves out {left_out}, which continues the block {span.area}"
        yield Problem(kind="short-range", locator=str(span.total), message=message, certain=False)


def _stops_early(grid: _Grid, span: _Span) -> bool:
    beyond = (_moved(span.last, span.step, n) for n in range(1, MOST_LEFT_OUT + 2))
    going_on = [place != span.total and grid.continues(span.last, place) for place in beyond]
    left_out = [*going_on, False].index(False)
    rows, columns = span.total.row - span.last.row, span.total.column - span.last.column
    in_line = rows > 0 == columns if span.step == DOWN else columns > 0 == rows
    if in_line and span.total.sheet == span.last.sheet:
        return left_out > 0
    length = span.last.row - span.first.row + span.last.column - span.first.column + 1
    return 0 < left_out <= MOST_LEFT_OUT and length > 2 * left_out


def _starts_late(grid: _Grid, span: _Span) -> bool:
    """Only the first cell under a column's heading counts. Before a row's range stand ids and rates."""
    before, heading = _moved(span.first, DOWN, -1), grid.cell(_moved(span.first, DOWN, -2))
    if span.step != DOWN or before == span.total or not (heading and isinstance(heading.value, str)):
        return False
    return grid.continues(span.first, before) and grid.number(before) not in _YEARS
