"""Aligns table rows by their keys, and columns by their headings."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from veriharness.survey.entries import Entry, is_omission, sides_of, waning
from veriharness.survey.matching import match_up
from veriharness.survey.values import is_year, parse, value_key
from veriharness.text import shorten

MAX_ROWS_BY_CELL = 2_000
"""In a longer table, a row on which all agree is one claim."""

_CELL = re.compile(r'(?:^| \| )("(?:\\.|[^"\\])*+"(?= \| |$)|.*?(?= \| |$))')
_RULE = re.compile(r"[-:| ]*")


class Line(NamedTuple):
    locator: str
    cells: tuple[str, ...]
    """Prose has one."""
    block: str = ""
    """Rows of different blocks are never one table."""


def to_line(locator: str, text: str) -> Line | None:
    """A row has bars between its cells, or round them. None is for the rule under a heading."""
    bare = text.strip()
    if "|" not in text or "\n" in text:
        return Line(locator, (text,))
    if "-" in bare and _RULE.fullmatch(bare) and "--" in bare:
        return None
    if bare.startswith("|") and bare.endswith("|"):
        cells = re.split(r"(?<!\\)\|", bare[1:-1])
    elif text[0].isspace() and not bare.startswith("|"):
        return Line(locator, (text,))
    else:
        cells = _CELL.findall(text) if '"' in text else text.split(" | ")
    if len(cells) < 2:
        return Line(locator, (text,))
    return Line(locator, tuple(map(_unmarked, cells)), locator.rstrip("0123456789"))


def _unmarked(cell: str) -> str:
    cell = cell.strip()
    return cell[2:-2] if len(cell) > 4 and cell.startswith("**") and cell.endswith("**") else cell


@dataclass(eq=False)
class Table:
    lines: list[Line]

    @cached_property
    def headings(self) -> Sequence[str]:
        return self.lines[0].cells if _may_head(self.lines[0]) else ()

    @cached_property
    def rows(self) -> list[Line]:
        return self.lines[bool(self.headings) :]

    @cached_property
    def width(self) -> int:
        return max(len(line.cells) for line in self.lines)

    @cached_property
    def traits(self) -> tuple[frozenset[str], frozenset[str]]:
        keys = (row.cells[0] for row in self.rows)
        return frozenset(map(str.casefold, self.headings)), frozenset(map(str.casefold, keys))


def _is_amount(cell: str) -> bool:
    return not is_year(cell) and parse(cell) is not None


def _may_head(line: Line) -> bool:
    return not any(map(_is_amount, line.cells))


def split_tables(lines: Iterable[Line]) -> tuple[list[Table], list[Line]]:
    """The tables and the prose. After a gap or a note a table goes on, unless new headings follow."""
    runs: list[list[Line]] = []
    prose = []
    interrupted = False
    for line in lines:
        if len(line.cells) == 1:
            prose.append(line)
        elif runs and runs[-1][0].block == line.block and not (interrupted and _may_head(line)):
            runs[-1].append(line)
        else:
            runs.append([line])
        interrupted = len(line.cells) == 1
    prose += (Line(run[0].locator, (" | ".join(run[0].cells),)) for run in runs if len(run) == 1)
    return [Table(run) for run in runs if len(run) > 1], prose


def align_tables(versions: Sequence[Sequence[Table]], mark: str | None) -> tuple[list[Entry], list[str]]:
    entries: list[Entry] = []
    notes = []
    for tables in match_up(versions, lambda table: table.traits, _likeness):
        aligned = _Aligned(tables, mark)
        entries += aligned.entries()
        if aligned.reordered():
            notes.append(f"the rows or columns of the table at {aligned.locator} are in different orders.")
    return entries, notes


def _likeness(first: Table, second: Table) -> float:
    pairs = zip(first.traits, second.traits, strict=True)
    likeness = sum(len(ours & theirs) / (len(ours | theirs) or 1) for ours, theirs in pairs)
    return likeness if likeness >= 0.3 else 0


def _numbered(names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}\n{seen[name]}"


class _Aligned:
    """One table in each version that has it."""

    def __init__(self, tables: Sequence[Table | None], mark: str | None) -> None:
        self._tables, self._mark = tables, mark
        self._model = next(table for table in tables if table)
        self.locator = self._model.lines[0].locator
        self._positions = [self._columns_of(table) if table else {} for table in tables]
        self._columns = list(dict.fromkeys(name for positions in self._positions for name in positions))
        cells = [self._cells(*pair) for pair in zip(tables, self._positions, strict=True)]
        self._key_width = self._find_key(cells)
        self._rows = [
            dict(zip(_numbered(self._key(row).casefold() for row in rows), rows, strict=True))
            for rows in cells
        ]

    def _columns_of(self, table: Table) -> dict[str, int]:
        """A column whose heading is new takes the name of the first version's, if that one is missing."""
        ours, theirs = (
            list(_numbered(_cell(each.headings, index).casefold() for index in range(each.width)))
            for each in (table, self._model)
        )
        for index, name in enumerate(ours[: len(theirs)]):
            if name not in theirs and theirs[index] not in ours and not is_year(name):
                ours[index] = theirs[index]
        return {name: index for index, name in enumerate(ours)}

    def _cells(self, table: Table | None, positions: dict[str, int]) -> list[Sequence[str]]:
        order = [positions.get(name, -1) for name in self._columns]
        straight = order == list(range(len(order)))
        return [
            row.cells
            if straight and len(row.cells) == len(order)
            else tuple(_cell(row.cells, i) for i in order)
            for row in (table.rows if table else ())
        ]

    def _find_key(self, versions: Sequence[Sequence[Sequence[str]]]) -> int:
        """The fewest leading columns that tell the rows apart, short of the first column of amounts."""
        width = 1
        while width < self._model.width - 1:
            unique = all(len({row[:width] for row in rows}) == len(rows) for rows in versions)
            if unique or any(_is_amount(rows[0][width]) for rows in versions if rows):
                break
            width += 1
        return width

    def _key(self, row: Sequence[str]) -> str:
        return " / ".join(row[: self._key_width])

    def reordered(self) -> bool:
        for orders in (self._rows, self._positions):
            present = [order for order in orders if order]
            common = set(present[0]).intersection(*present)
            if len({tuple(key for key in order if key in common) for order in present}) > 1:
                return True
        return False

    def entries(self) -> Iterator[Entry]:
        titles = []
        for number, name in enumerate(self._columns, 1):
            pairs = zip(self._tables, self._positions, strict=True)
            headings = [
                _cell(table.headings if table else (), at.get(name, -1)) or None for table, at in pairs
            ]
            titles.append(shorten(next(filter(None, headings), f"column {number}"), 40))
            if sides := sides_of(heading and heading.casefold() for heading in headings):
                yield Entry(f"table at {self.locator}, heading of column {number}", headings, sides, 1.5)
        keys = dict.fromkeys(key for rows in self._rows for key in rows)
        for rank, key in enumerate(keys):
            loss = waning(min(rank, len(keys) - 1 - rank))
            rows = [rows.get(key) for rows in self._rows]
            for entry in self._row(rows, titles, by_cell=len(keys) <= MAX_ROWS_BY_CELL):
                entry.weight -= loss
                yield entry

    def _row(
        self, rows: Sequence[Sequence[str] | None], titles: Sequence[str], by_cell: bool
    ) -> Iterator[Entry]:
        first = next(row for row in rows if row)
        words = f"table at {self.locator}, row {shorten(self._key(first), 60)}"
        same = all(row == first for row in rows)
        if None in rows or len(first) <= self._key_width:
            sides = sides_of(self._values(row) if row else None for row in rows)
            entry = Entry(words, [" | ".join(row) if row else None for row in rows], sides)
            entry.weight = 1.5 if not entry.sides or is_omission(entry) else 3
            yield entry
        elif same and not by_cell:
            yield Entry(words, (" | ".join(first),), weight=2)
        else:
            for index in range(self._key_width, len(first)):
                if any(texts := [_cell(row or (), index) or None for row in rows]):
                    yield self._compare(f"{words}, {titles[index]}", texts)

    def _values(self, row: Sequence[str]) -> Hashable:
        return tuple(value_key(cell, self._mark) for cell in row[self._key_width :])

    def _compare(self, words: str, texts: Sequence[str | None]) -> Entry:
        keys = {text: value_key(text, self._mark) for text in set(texts) if text}
        is_figure = any(key != text for text, key in keys.items())
        entry = Entry(words, texts, sides_of(text and keys[text] for text in texts), mark=self._mark)
        if entry.sides:
            entry.weight = 1 if is_omission(entry) else 3 if is_figure else 2
        else:
            entry.weight, entry.figure = (2.5, texts[0] or "") if is_figure else (0.5, "")
        return entry


def _cell(cells: Sequence[str], index: int) -> str:
    return cells[index] if 0 <= index < len(cells) else ""
