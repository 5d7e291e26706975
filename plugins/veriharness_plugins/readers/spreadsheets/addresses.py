"""A1 notation. Rows and columns count from 1."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

MAX_ROW = 1_048_576
MAX_COLUMN = 16_384

_CORNER = re.compile(r"\$?([A-Z]{1,3})?\$?([0-9]{1,7})?")
_PLAIN_SHEET = re.compile(r"[^\W\d][\w.]*")
_LIKE_A_CELL = re.compile(r"[A-Z]{1,3}\d+|(R\d*)?(C\d*)?|TRUE|FALSE", re.IGNORECASE)
_SHEET_FIRST = re.compile(r"'((?:[^']|'')+)'(?:!(.*))?|([^!]*)(?:!(.*))?", re.DOTALL)


@cache
def column_letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    """Raises `ValueError` unless `letters` names a column."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if not (letters.isascii() and letters.isalpha() and number <= MAX_COLUMN):
        raise ValueError(f"'{letters}' is not a column")
    return number


def quote_sheet(name: str) -> str:
    if _PLAIN_SHEET.fullmatch(name) and not _LIKE_A_CELL.fullmatch(name):
        return name
    return "'" + name.replace("'", "''") + "'"


def split_locator(locator: str) -> tuple[str, str]:
    """The sheet's name, unquoted, and whatever follows the `!`."""
    match = _SHEET_FIRST.fullmatch(locator.strip())
    assert match is not None
    return (match[1].replace("''", "'"), match[2] or "") if match[1] else (match[3], match[4] or "")


class Place(NamedTuple):
    sheet: str
    row: int
    column: int

    def __str__(self) -> str:
        return f"{quote_sheet(self.sheet)}!{column_letters(self.column)}{self.row}"


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """`B2`, `$B$2:C9`, `B:C` or `2:9`. Raises `ValueError` for anything else."""
        corners = [match for part in text.upper().split(":") if (match := _CORNER.fullmatch(part))]
        rows = [int(corner[2]) for corner in corners if corner[2]]
        columns = [column_number(corner[1]) for corner in corners if corner[1]]
        shape = (text.count(":"), len(rows), len(columns))
        if shape not in ((0, 1, 1), (1, 2, 2), (1, 2, 0), (1, 0, 2)) or len(corners) != shape[0] + 1:
            raise ValueError(f"'{text}' is not a cell or a range")
        rows, columns = rows or [1, MAX_ROW], columns or [1, MAX_COLUMN]
        if min(rows) < 1 or max(rows) > MAX_ROW:
            raise ValueError(f"'{text}' is outside the sheet")
        return cls(min(rows), min(columns), max(rows), max(columns))

    def __str__(self) -> str:
        first = f"{column_letters(self.left)}{self.top}"
        return first if self.size == 1 else f"{first}:{column_letters(self.right)}{self.bottom}"

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def places(self, sheet: str) -> Iterator[Place]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield Place(sheet, row, column)
