"""Grids that the rollouts laid out differently, where an address no longer names one thing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from veriharness.interfaces.reader import Statement
from veriharness.survey.grids import Area
from veriharness.survey.tables import Line

MIN_MOVED_LABELS = 3


def rearranged(shared: Sequence[Statement], own: Sequence[Sequence[Statement]]) -> set[str]:
    """The grids in which labels stand at different places."""
    places: dict[str, set[Area]] = defaultdict(set)
    repeated: set[str] = set()
    for statements in own:
        labels = list(_labels(statements))
        repeated.update(text for text, count in Counter(text for text, _ in labels).items() if count > 1)
        for text, area in labels:
            places[text].add(area)
    moved = {text: areas for text, areas in places.items() if len(areas) > 1 and text not in repeated}
    if moved:
        for text, _ in _labels(shared):
            moved.pop(text, None)
    counts = Counter(grid for areas in moved.values() for grid in {area[0] for area in areas})
    return {grid for grid, count in counts.items() if count >= MIN_MOVED_LABELS}


def is_cell_of(statement: Statement, grids: set[str]) -> bool:
    return statement.area is not None and statement.area[0] in grids and statement.area[2] > 0


def as_lines(statements: Iterable[Statement]) -> Iterator[Line]:
    """Cells as the rows of a table, with an empty line for each gap."""
    cells = sorted(((each.area, each) for each in statements if each.area), key=lambda cell: cell[0])
    for _, in_grid in groupby(cells, lambda cell: cell[0][0]):
        rows = [(row, list(in_row)) for row, in_row in groupby(in_grid, lambda cell: cell[0][1])]
        columns = sorted({area[2] for _, in_row in rows if in_row[1:] for area, _ in in_row})
        last = -1
        for row, in_row in rows:
            texts = {area[2]: each.formula if each.value is None else each.value for area, each in in_row}
            if row != last + 1:
                yield Line("", ("",))
            padded = [texts.get(column, "") for column in columns] if in_row[1:] else texts.values()
            yield Line(in_row[0][1].key, tuple(padded), block=in_row[0][0][0])
            last = row


def _labels(statements: Iterable[Statement]) -> Iterator[tuple[str, Area]]:
    for each in statements:
        if each.area and each.area[2] and not each.formula and each.value and each.value[0].isalpha():
            yield each.value, each.area
