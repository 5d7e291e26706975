"""What a line of a workbook's view states, for the survey."""

import re
from collections.abc import Iterator
from functools import lru_cache

from veriharness import Segment, Statement
from veriharness_plugins.readers.spreadsheets.addresses import Area, column_number, split_locator
from veriharness_plugins.readers.spreadsheets.cells import NO_VALUE
from veriharness_plugins.readers.spreadsheets.formulas import tokens

_Area = tuple[str, int, int, int, int]

_CELL = re.compile(r"(.+)!([A-Z]{1,3})([0-9]+)")
_AFTER_FORMULA = re.compile(r"(?: \| format (.*?))?(?: \| hidden (?:sheet|row|column))*$", re.DOTALL)
_QUOTED = re.compile(r'"(?:\\.|[^"\\])*+"')
_LOCALE = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£¥₹]|\b(?:USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD)\b")


def statements(segment: Segment) -> list[Statement]:
    key, text = segment.locator, segment.text
    if key.startswith("property:"):
        return []
    if key.startswith("name:"):
        name = key.removeprefix("name:").rpartition("!")[2]
        return [Statement(key=key, value=None, formula=text, area=_name(name), inputs=_inputs(text, ""))]
    if not (cell := _CELL.fullmatch(key)):
        return [Statement(key=key, value=text)]
    sheet, row, column = _sheet(cell[1]), int(cell[3]), column_number(cell[2])
    value, formula = _split(text) if " | " in text else (text, "")
    return [
        Statement(
            key=key,
            value=None if value == NO_VALUE else value,
            formula=formula,
            area=(sheet, row, column, row, column),
            inputs=_inputs(formula, sheet) if formula else (),
        )
    ]


def _split(text: str) -> tuple[str, str]:
    """The value, with the currency that its format shows, and the formula."""
    quoted = _QUOTED.match(text)
    end = quoted.end() if quoted else text.index(" | ")
    value = text[:end]
    marks = _AFTER_FORMULA.search(text, end)
    assert marks is not None
    if marks[1] and value[-1:].isdigit() and (currency := _currency(marks[1])):
        value = f"{currency} {value}"
    return value, text[end + 3 : marks.start()]


@lru_cache(maxsize=256)
def _currency(code: str) -> str:
    found = _CURRENCY.search(_LOCALE.sub(r" \1 ", code))
    return found[0] if found else ""


@lru_cache(maxsize=256)
def _sheet(title: str) -> str:
    return split_locator(title)[0].casefold()


def _name(name: str) -> _Area:
    return f"name:{name.casefold()}", 0, 0, 0, 0


@lru_cache(maxsize=100_000)
def _inputs(formula: str, sheet: str) -> tuple[_Area, ...]:
    """Its ranges and names. A table's columns, and what INDIRECT or OFFSET reach, are not followed."""
    return tuple(_areas(formula, sheet))


def _areas(formula: str, sheet: str) -> Iterator[_Area]:
    for token in tokens(formula):
        if token["name"]:
            yield _name(token["name"])
        elif token["area"]:
            try:
                yield (_sheet(token["sheets"]) if token["sheets"] else sheet, *Area.parse(token["area"]))
            except ValueError:  # past the last column, it is a name
                yield _name(token["area"])
