"""Compares the versions of one file: whole lines first, then closely those that differ."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from veriharness.interfaces.reader import Reader, Segment, Statement
from veriharness.survey.entries import Entry, fold_omissions
from veriharness.survey.layouts import as_lines, is_cell_of, rearranged
from veriharness.survey.prose import align_prose
from veriharness.survey.statements import align_statements
from veriharness.survey.tables import Line, align_tables, split_tables, to_line
from veriharness.survey.values import decimal_mark
from veriharness.text import one_line, shorten

MAX_LINES = 500_000
"""Distinct lines over all versions of a file. Past this, those that differ and those shared get half each."""

_SEGMENT_END = re.compile(r"\n(?!\t)")


class StatementError(Exception):
    """A reader failed to say what a segment states."""


@dataclass
class Comparison:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, entries: list[Entry], notes: list[str]) -> None:
        self.entries += entries
        self.notes += notes


def view_lines(view: Path) -> list[str]:
    """One string for each segment, with its locator."""
    text = view.read_bytes().decode()
    lines = _SEGMENT_END.split(text) if "\n\t" in text else text.split("\n")
    return [line for line in lines if "\t" in line]


def read_line(reader: Reader, line: str) -> tuple[Segment, Sequence[Statement] | None]:
    locator, _, text = line.partition("\t")
    segment = Segment(locator=locator, text=text.replace("\n\t", "\n"))
    try:
        return segment, reader.states(segment)
    except Exception as error:
        raise StatementError(f"its reader failed at {locator}: {type(error).__name__}: {error}") from error


def compare(views: Sequence[Path], readers: Sequence[Reader]) -> Comparison:
    result = Comparison()
    known: dict[str, str] = {}
    versions = [[known.setdefault(line, line) for line in view_lines(view)] for view in views]
    one_reader = len({reader.name for reader in readers}) == 1
    common = set(versions[0]).intersection(*versions[1:]) if one_reader else set()
    if len(known) > MAX_LINES:
        versions = _within_limit(versions, common, result)
    del known
    stated = _Stated(versions, readers, common)
    shared, own, lines = stated.shared, stated.own, stated.lines
    if grids := rearranged(shared, own):
        for statements, rows in zip(own, lines, strict=True):
            rows += as_lines(each for each in chain(shared, statements) if is_cell_of(each, grids))
        shared, *own = ([each for each in some if not is_cell_of(each, grids)] for some in (shared, *own))
        result.notes.append(
            f"the layouts of {', '.join(sorted(grids))} differ, so cells were aligned by their labels, "
            "and formulas were not compared."
        )
    result.add(*align_statements(shared, own))
    result.notes += stated.unstated_differences()
    mark = decimal_mark({cell for rows in lines for line in rows for cell in line.cells})
    tables, prose = zip(*map(split_tables, lines), strict=True)
    result.add(*align_tables(tables, mark))
    result.add(*align_prose(prose, mark))
    result.entries = fold_omissions(result.entries)
    return result


def _within_limit(versions: list[list[str]], common: set[str], result: Comparison) -> list[list[str]]:
    """Cuts by locator, so that what is left out of one version is left out of all."""
    differing = [[_locator(line) for line in lines if line not in common] for lines in versions]
    room = MAX_LINES // 2 // len(versions)
    kept = {locator for locators in differing for locator in locators[:room]}
    if beyond := next((at for locators in differing for at in locators if at not in kept), None):
        result.notes.append(f"too much differs, and nothing was compared from {beyond} on.")
    shared = set(islice((line for line in versions[0] if line in common), MAX_LINES // 2))
    return [
        [line for line in lines if (line in shared if line in common else _locator(line) in kept)]
        for lines in versions
    ]


def _locator(line: str) -> str:
    return line.partition("\t")[0]


class _Stated:
    """What the readers make of the lines. A line that several versions have is read once."""

    def __init__(
        self, versions: Sequence[Sequence[str]], readers: Sequence[Reader], common: set[str]
    ) -> None:
        self.shared: list[Statement] = []
        self.own: list[list[Statement]] = []
        self.lines: list[list[Line]] = []
        self._read: dict[str, dict[str, Sequence[Statement] | Line]] = defaultdict(dict)
        done = set()
        for line in versions[0]:
            if line in common:
                found = self._take(readers[0], line)
                if isinstance(found, Line):
                    self._read[readers[0].name][line] = found
                else:
                    self.shared += found
                    done.add(line)
        for lines, reader in zip(versions, readers, strict=True):
            self._add([line for line in lines if line not in done], reader)

    def _add(self, lines: Sequence[str], reader: Reader) -> None:
        read = self._read[reader.name]
        self.own.append([])
        self.lines.append([])
        for line in lines:
            if (found := read.get(line)) is None:
                found = read[line] = self._take(reader, line)
            if isinstance(found, Line):
                self.lines[-1].append(found)
            else:
                self.own[-1] += found

    @staticmethod
    def _take(reader: Reader, line: str) -> Sequence[Statement] | Line:
        segment, statements = read_line(reader, line)
        return (to_line(segment.locator, segment.text) or ()) if statements is None else statements

    def unstated_differences(self) -> Iterator[str]:
        """Such as a cell's format, or its being hidden: the lines differ, and their statements do not."""
        twins = []
        for read in self._read.values():
            first: dict[tuple[str, str | None, str], str] = {}
            for line, found in read.items():
                if not isinstance(found, Line) and len(found) == 1 and "\n" not in line:
                    other = first.setdefault((found[0].key, found[0].value, found[0].formula), line)
                    if other is not line:
                        twins.append((other, line))
        if twins:
            count = len({_locator(line) for line, _ in twins})
            example = " against ".join(f'"{shorten(one_line(line), 80)}"' for line in twins[0])
            yield f"equal values are shown differently in {count:,} of the places, such as {example}."
