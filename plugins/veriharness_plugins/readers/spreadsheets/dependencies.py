"""Which formulas read a cell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from veriharness_plugins.readers.spreadsheets.addresses import Area, Place
from veriharness_plugins.readers.spreadsheets.model import Model
from veriharness_plugins.readers.spreadsheets.references import Resolver

# A sheet, then the level and index of a run of rows, then those of a run of columns.
_Block = tuple[str, int, int, int, int]


class Dependencies:
    """Ranges are indexed as a few blocks whose sides are powers of two, as in a segment tree.

    A walk visits each block once, so a column of running totals costs n log n steps and not n squared.
    """

    def __init__(self, model: Model) -> None:
        self.functions: set[str] = set()
        self.volatile: set[Place] = set()
        self.indirect: set[Place] = set()
        self._readers: defaultdict[_Block, list[Place]] = defaultdict(list)
        self._levels: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        resolver = Resolver(model)
        for place, holder in model.computed.items():
            if place != holder:
                self._add(holder.sheet, Area(holder.row, holder.column, holder.row, holder.column), place)
                continue
            inputs = resolver.inputs(model.cells[place].formula or "", place)
            for sheet, area, _ in inputs.areas:
                self._add(sheet, area, place)
            self.functions |= inputs.functions
            if inputs.volatile:
                self.volatile.add(place)
            if inputs.indirect:
                self.indirect.add(place)

    def steps(self, sources: Iterable[Place]) -> Iterator[set[Place]]:
        """The cells that read `sources`, then those that read these, and so on. Each comes once."""
        visited: set[_Block] = set()
        reached: set[Place] = set()
        while True:
            found: set[Place] = set()
            for sheet, row, column in sources:
                for rows, columns in self._levels.get(sheet, ()):
                    block = (sheet, rows, (row - 1) >> rows, columns, (column - 1) >> columns)
                    if block in self._readers and block not in visited:
                        visited.add(block)
                        found.update(self._readers[block])
            if not (found := found - reached):
                return
            reached |= found
            yield found
            sources = found

    def downstream(self, sources: Iterable[Place]) -> set[Place]:
        """It holds a source only if that reads a source."""
        return set().union(*self.steps(sources))

    def influenced(self, sources: set[Place]) -> set[Place]:
        """The sources and every cell that may depend on them, which an indirect reference always may."""
        seeds = sources | self.indirect if sources else sources
        return seeds | self.downstream(seeds)

    def _add(self, sheet: str, area: Area, reader: Place) -> None:
        for rows, row in _runs(area.top - 1, area.bottom):
            for columns, column in _runs(area.left - 1, area.right):
                self._readers[sheet, rows, row, columns, column].append(reader)
                self._levels[sheet].add((rows, columns))


def _runs(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """`range(start, stop)` as the fewest aligned runs: each is the numbers n with `n >> level == index`."""
    level = 0
    while start < stop:
        if start & 1:
            yield level, start
        if stop & 1:
            yield level, stop - 1
        start, stop, level = (start + 1) >> 1, stop >> 1, level + 1
