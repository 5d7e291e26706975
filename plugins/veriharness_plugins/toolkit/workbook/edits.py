"""One change to a cell or a range, and the changes that would damage a workbook."""

import re
from dataclasses import dataclass

from veriharness import InputError
from veriharness_plugins.readers.spreadsheets.addresses import Area, Place
from veriharness_plugins.readers.spreadsheets.formulas import Template
from veriharness_plugins.readers.spreadsheets.model import Model
from veriharness_plugins.readers.spreadsheets.number_formats import serial_of
from veriharness_plugins.toolkit.workbook.command import locate
from veriharness_plugins.toolkit.workbook.draft import Draft
from veriharness_plugins.toolkit.workbook.spelling import stored_formula

MAX_TEXT_CHARS = 32_767
MAX_FORMAT_CHARS = 255

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?|\d\d:\d\d(:\d\d)?")


@dataclass(frozen=True)
class Edit:
    action: str
    """`value`, `formula`, `text`, `format` or `clear`."""
    locator: str
    content: str = ""


def apply(edit: Edit, draft: Draft, model: Model) -> set[Place]:
    """Return the cells that it changed. `model` is the workbook before any edit."""
    name, area = locate(model.sheets, edit.locator)
    sheet, places = draft.sheet(name), list(area.places(name))
    if edit.action == "format":
        _check_format(edit.content)
        for place in places:
            draft.set_format(place, edit.content)
        return set(places)
    _check_target(edit, name, area, draft, model)
    for place in places:
        sheet.clear(place.row, place.column)
    if edit.action == "formula":
        _set_formula(edit.content.strip(), places, area, draft, model)
    elif edit.action == "value":
        _set_value(edit.content.strip(), places, draft)
    elif edit.action == "text":
        if len(edit.content) > MAX_TEXT_CHARS:
            raise InputError(f"a cell holds at most {MAX_TEXT_CHARS:,} characters")
        for place in places:
            sheet.set_text(place.row, place.column, edit.content)
    return set(places)


def _set_formula(typed: str, places: list[Place], area: Area, draft: Draft, model: Model) -> None:
    sheet = draft.sheet(places[0].sheet)
    array = typed.startswith("{=") and typed.endswith("}")
    formula = stored_formula(typed[2:-1] if array else typed.removeprefix("="), model.sheets, array=array)
    if array:
        for place in places[1:]:  # each needs a value, to count as a part of the array
            sheet.set_value(place.row, place.column, "")
        sheet.set_formula(area.top, area.left, formula, area)
        return
    template = Template(formula, area.top, area.left)
    for _, row, column in places:
        sheet.set_formula(row, column, template.at(row, column), None)


def _set_value(typed: str, places: list[Place], draft: Draft) -> None:
    value, moment_format = _parse_value(typed, draft.workbook.date1904)
    sheet, formats = draft.sheet(places[0].sheet), draft.workbook.formats
    for place in places:
        sheet.set_value(place.row, place.column, value)
        # A style that the workbook did not have is one that an earlier edit chose.
        style = sheet.cell(place.row, place.column).get("s")
        if moment_format and style in formats and formats[style].shows == "number":
            draft.set_format(place, moment_format)


def _parse_value(typed: str, date1904: bool) -> tuple[float | bool, str]:
    """The value, and the format that it needs if it is a date or a time."""
    if typed.upper() in ("TRUE", "FALSE"):
        return typed.upper() == "TRUE", ""
    if _NUMBER.fullmatch(typed) and abs(float(typed)) < float("inf"):
        return float(typed), ""
    if _MOMENT.fullmatch(typed):
        try:
            serial = serial_of(typed, date1904)
        except ValueError as error:
            raise InputError(f"{typed} is not a date or a time: {error}") from error
        if serial < 0:
            raise InputError(f"{typed} is earlier than the workbook's calendar. Write it with --text")
        return serial, " ".join(
            code for mark, code in (("-", "yyyy-mm-dd"), (":", "hh:mm:ss")) if mark in typed
        )
    raise InputError(
        f"'{typed}' is not a value such as 1234.5, TRUE or 2031-03-31. Write 7.5% as 0.075, with --format "
        "for how it shows; use --text for text and --formula for a formula"
    )


def _check_format(code: str) -> None:
    bare = re.sub(r'"[^"]*"|[\\_*].|\[[^\[\]]*\]', "", code)
    broken = re.search(r'["\[\]]', bare) or bare.count(";") > 3
    if broken or not (0 < len(code) <= MAX_FORMAT_CHARS and code.isprintable()):
        raise InputError(f"'{code}' is not a number format such as 0.0% or #,##0.00")


def _check_target(edit: Edit, sheet: str, area: Area, draft: Draft, model: Model) -> None:
    for array in draft.sheet(sheet).arrays():
        if _overlap(array, area) not in (None, array):
            raise InputError(
                f"{edit.locator} is a part of the array formula that fills {array}. Set or clear that whole range"
            )
    for table in model.tables:
        header = table.area._replace(bottom=table.area.top)
        if table.sheet == sheet and table.header_rows and _overlap(header, area):
            raise InputError(
                f"{edit.locator} heads a column of the table {table.name}. Formulas and the table itself "
                "refer to that text, and this script cannot rename it"
            )
    for merge in draft.sheet(sheet).merges() if edit.action != "clear" else ():
        if _overlap(merge, area) not in (None, merge._replace(bottom=merge.top, right=merge.left)):
            raise InputError(
                f"{edit.locator} meets the merged range {merge}, which shows only its first cell"
            )


def _overlap(first: Area, second: Area) -> Area | None:
    top, left = max(first.top, second.top), max(first.left, second.left)
    bottom, right = min(first.bottom, second.bottom), min(first.right, second.right)
    return Area(top, left, bottom, right) if top <= bottom and left <= right else None
