"""Number formats, and the dates that only a format tells from numbers."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import lru_cache
from typing import Literal

# ECMA-376 part 1, 18.8.30. Excel adapts the dates and currencies to the user's region.
BUILT_IN = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: '"$"#,##0_);("$"#,##0)',
    6: '"$"#,##0_);[Red]("$"#,##0)',
    7: '"$"#,##0.00_);("$"#,##0.00)',
    8: '"$"#,##0.00_);[Red]("$"#,##0.00)',
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "mm-dd-yy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yy h:mm",
    37: "#,##0 ;(#,##0)",
    38: "#,##0 ;[Red](#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;[Red](#,##0.00)",
    41: '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)',
    42: '_("$"* #,##0_);_("$"* (#,##0);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mmss.0",
    48: "##0.0E+0",
    49: "@",
    # East Asian dates and times, whose exact codes differ by language.
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy/m/d"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
}

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_PADDING = re.compile(r"[_*].|\\? ")
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")
_MILLISECONDS_A_DAY = 86_400_000
_LAST_DAY = 2_957_003
_EPOCH_1900, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)


@dataclass(frozen=True, slots=True)
class NumberFormat:
    code: str
    shows: Literal["number", "date", "time", "duration"]
    changes_text: bool
    """Most formats leave a text as it is. Some add to it, or hide it."""


@lru_cache(maxsize=4096)
def number_format(code: str) -> NumberFormat:
    if code.lower() in ("", "general"):
        return NumberFormat("", "number", False)
    sections = _LITERAL.sub("~", _PADDING.sub("", code)).lower().split(";")
    symbols = re.sub(r"\[[^\]]*\]", "", sections[0])
    shows: Literal["number", "date", "time", "duration"] = "number"
    if _ELAPSED.search(sections[0]):
        shows = "duration"
    elif re.search("[hs]", symbols) and not re.search("[dy]", symbols):
        shows = "time"
    elif re.search("[dmy]", symbols):
        shows = "date"
    has_text_section = len(sections) > 3 or "@" in sections[-1]
    return NumberFormat(code, shows, has_text_section and sections[-1] != "@")


def number_text(number: float) -> str:
    """Excel keeps 15 digits. The rest is noise from binary fractions, except in a long identifier."""
    return f"{number:z.15g}" if not 1e15 <= abs(number) < 1e17 else f"{number:.0f}"


@lru_cache(maxsize=4096)
def moment_text(serial: float, shows: str, date1904: bool) -> str:
    """A date, time or duration as ISO 8601 spells it, or the bare number if no calendar holds it."""
    if not abs(serial) < _LAST_DAY or (serial < 0 and shows != "duration" and not date1904):
        return number_text(serial)
    total = round(serial * _MILLISECONDS_A_DAY)
    days, rest = divmod(total, _MILLISECONDS_A_DAY)
    if shows == "duration" or total < 0:
        return "-" * (total < 0) + _clock(abs(total))
    if days == 0 and (shows == "time" or not date1904):
        return _clock(rest) if rest or shows == "time" else "0"
    if date1904:
        day = str(_EPOCH_1904.date() + timedelta(days))
    else:
        # Excel counts a 29 February 1900, which never was.
        day = "1900-02-29" if days == 60 else str(_EPOCH_1900.date() + timedelta(days + (days < 60)))
    return f"{day} {_clock(rest)}" if rest else day


def serial_of(iso: str, date1904: bool) -> float:
    """The number that stands for an ISO 8601 date or time. Raises `ValueError` for other text."""
    if "-" not in iso[:5]:
        moment = datetime.combine(_EPOCH_1904, time.fromisoformat(iso), None)
        return (moment - _EPOCH_1904) / timedelta(1)
    moment = datetime.fromisoformat(iso).replace(tzinfo=None)
    serial = (moment - (_EPOCH_1904 if date1904 else _EPOCH_1900)) / timedelta(1)
    return serial - 1 if not date1904 and 1 <= serial < 61 else serial


def _clock(milliseconds: int) -> str:
    seconds, fraction = divmod(milliseconds, 1000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{text}.{fraction:03}" if fraction else text
