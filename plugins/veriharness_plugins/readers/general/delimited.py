"""CSV and TSV, a row a segment. Cells stay text: nothing is typed, and no row is taken for a header."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from veriharness import Problem, Reader, Segment
from veriharness_plugins.readers.general.decoding import MAX_TEXT_MB, read_text

# Rarest in ordinary text first, which settles a tie.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
SAMPLE_ROWS = 200

_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n|\r|\n|$)', re.IGNORECASE)
_NUMBER_WITH_COMMAS = re.compile(r"[-+]?\d[\d.]*(,\d+)+(\.\d+)?")
_NEEDS_QUOTES = re.compile(r'[|\r\n]|^["\s]|\s$')
_BAD_QUOTES = "A quoted cell is not closed, or has text after its closing quote"


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet counts: empty rows have a number, and a quoted line break starts no row."""
    cells: list[str]
    bad_quotes: bool = False

    @property
    def locator(self) -> str:
        return f"R{self.number}"


@dataclass(frozen=True)
class Table:
    text: str
    separator: str
    doubt: str | None = None

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty."""
        return (row for row in self._all_rows() if any(cell.strip() for cell in row.cells))

    def _all_rows(self) -> Iterator[Row]:
        csv.field_size_limit(MAX_TEXT_MB << 20)
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for line in io.StringIO(self.text, newline=""):
                taken.append(line)
                yield line

        # Spaces after nearly every separator are typing habit, as in `a, "b, c"`. Otherwise they are data.
        spaced = self.text.count(f"{self.separator} ") >= 0.8 * self.text.count(self.separator)
        records = csv.reader(lines(), delimiter=self.separator, strict=True, skipinitialspace=spaced)
        numbers = itertools.count(1)
        while True:
            taken.clear()
            try:
                cells = next(records)
            except StopIteration:
                return
            except csv.Error:
                for index, line in enumerate(taken):
                    yield Row(next(numbers), line.rstrip("\r\n").split(self.separator), bad_quotes=not index)
            else:
                yield Row(next(numbers), cells)


def find_table(text: str, usual: str) -> Table:
    """Takes the separator that gives the most rows one width, so a title or a note cannot mislead it."""
    if declared := _SEP_LINE.match(text):
        return Table(text[declared.end() :], declared[1])
    samples = {mark: list(itertools.islice(Table(text, mark).rows(), SAMPLE_ROWS)) for mark in SEPARATORS}
    fits = {mark: _fit(rows) for mark, rows in samples.items()}
    # One stray bar or semicolon does not make a table of a single column.
    able = [
        mark for mark, rows in samples.items() if mark == usual or fits[mark][0] >= min(2, len(rows) or 1)
    ]
    best, *tied = (mark for mark in able if fits[mark] == max(fits[other] for other in able))
    doubt = None
    if tied:
        doubt = f"Split at each {SEPARATORS[best]}, but the {SEPARATORS[tied[0]]} fits as well"
    elif best == "," and _may_be_one_column(samples[best]):
        doubt = "Split at each comma, but this may be one column of numbers that are written with commas"
    return Table(text, best, doubt)


def _fit(rows: list[Row]) -> tuple[int, int]:
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and not row.bad_quotes)
    return max(widths.values(), default=0), widths.total()


def _may_be_one_column(rows: list[Row]) -> bool:
    split = [",".join(row.cells) for row in rows if len(row.cells) > 1]
    return bool(split) and len(rows[0].cells) == 1 and all(map(_NUMBER_WITH_COMMAS.fullmatch, split))


def _shown(cells: list[str]) -> str:
    end = max(index for index, cell in enumerate(cells) if cell) + 1
    return " | ".join(
        json.dumps(cell, ensure_ascii=False) if _NEEDS_QUOTES.search(cell) else cell for cell in cells[:end]
    )


def _usual_separator(path: Path) -> str:
    return "\t" if path.suffix.lower() == ".tsv" else ","


class CsvReader(Reader):
    name = "csv"
    patterns = ("*.csv", "*.tsv")
    verbatim = True

    def read(self, path: Path) -> Iterator[Segment]:
        decoded = read_text(path)
        yield from decoded.warnings()
        table = find_table(decoded.text, _usual_separator(path))
        if table.doubt:
            advice = "A first line such as sep=; settles it."
            yield Segment(locator="separator", text=f"{table.doubt}. {advice}", kind="warning")
        count = width = 0
        for row in table.rows():
            count, width = count + 1, max(width, len(row.cells))
            if row.bad_quotes:
                note = (
                    f"{_BAD_QUOTES}, so quotes from here are shown as written and rows may be split wrongly."
                )
                yield Segment(locator=row.locator, text=note, kind="warning")
            yield Segment(locator=row.locator, text=_shown(row.cells))
        separator = SEPARATORS.get(table.separator, repr(table.separator))
        summary = f"{count:,} rows, up to {width:,} columns, separator: {separator}"
        yield Segment(locator="table", text=summary, kind="outline")

    def problems(self, path: Path) -> Iterator[Problem]:
        widths: dict[int, int] = {}
        for row in find_table(read_text(path).text, _usual_separator(path)).rows():
            widths[row.number] = len(row.cells)
            if row.bad_quotes:
                yield Problem(kind="bad-quotes", locator=row.locator, message=f"{_BAD_QUOTES}.")
        # Titles and second tables differ in width too. One wide row amid a table is an unquoted separator.
        for number, width in widths.items():
            above = widths.get(number - 1, 0)
            if 1 < above < width and widths.get(number + 1, above) == above:
                message = f"The row has {width} cells, not {above}. Quote a cell that holds the separator."
                yield Problem(kind="extra-cells", locator=f"R{number}", message=message)
