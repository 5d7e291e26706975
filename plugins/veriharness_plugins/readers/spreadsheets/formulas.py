"""Finds the references, names and functions in a formula. It never evaluates one."""

import re
from collections.abc import Iterator

from veriharness_plugins.readers.spreadsheets.addresses import (
    MAX_COLUMN,
    MAX_ROW,
    Area,
    column_letters,
    column_number,
)

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
_WORD = r"(?:[^\W\d]|\\)[\w.\\?]*+"
_BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
_TOKEN = re.compile(
    rf"""
    "(?:[^"]|"")*+"
    | \#(?:N/A|DIV/0!|[A-Z_]++[!?])
    | (?:(?P<sheets>'(?:[^']|'')++'|(?:\[\d+\])?(?!{_COLUMN}{_ROW}:)[\w.]++(?::[\w.]++)?|\[\d+\])!)?
      (?: (?P<area>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!])
        | (?P<function>{_WORD})(?=\()
        | (?P<table>{_WORD})?(?P<columns>{_BRACKETS})
        | (?P<name>{_WORD})
        | \#REF! )
    | [\d.]++(?:[Ee][+-]?\d++)?
    | (?P<join>:)
    """,
    re.VERBOSE,
)
_COORDINATE = re.compile(r"(\$?[A-Za-z]+|\$?[0-9]+)")
_STORAGE_PREFIX = re.compile(r'("(?:[^"]|"")*+")|\b_xl(?:fn|ws|pm)\.')


def tokens(formula: str) -> Iterator[re.Match[str]]:
    """Each token has one of the groups `area`, `function`, `columns`, `name` and `join`, or is a constant.

    `sheets` may qualify it, and `table` its `columns`. A `join` is a colon that is not inside an area.
    """
    return _TOKEN.finditer(formula)


def as_typed(formula: str) -> str:
    """Without the prefixes, such as `_xlfn.`, that files hold and Excel does not show."""
    return _STORAGE_PREFIX.sub(lambda match: match[1] or "", formula) if "_xl" in formula else formula


class Template:
    """A formula that can be copied to another cell, as Excel's fill does."""

    def __init__(self, formula: str, row: int, column: int) -> None:
        self._pieces: list[str] = []
        self._rows: list[tuple[int, int]] = []
        self._columns: list[tuple[int, int]] = []
        done = 0
        for token in tokens(formula):
            if not token["area"] or not _is_area(token["area"]):
                continue
            self._pieces.append(formula[done : token.start("area")])
            done = token.end("area")
            for piece in _COORDINATE.split(token["area"]):
                if piece.isdigit():
                    self._rows.append((len(self._pieces), int(piece) - row - 1))
                elif piece.isalpha():
                    self._columns.append((len(self._pieces), column_number(piece) - column - 1))
                self._pieces.append(piece)
        self._pieces.append(formula[done:])

    def at(self, row: int, column: int) -> str:
        """A reference that leaves the sheet wraps round, as it does in shared formulas and names."""
        pieces = self._pieces.copy()
        for index, offset in self._rows:
            pieces[index] = str((row + offset) % MAX_ROW + 1)
        for index, offset in self._columns:
            pieces[index] = column_letters((column + offset) % MAX_COLUMN + 1)
        return "".join(pieces)


def _is_area(text: str) -> bool:
    """`ZZZ1` looks like a cell, but is past the last column, so it is a name."""
    try:
        Area.parse(text)
    except ValueError:
        return False
    return True
