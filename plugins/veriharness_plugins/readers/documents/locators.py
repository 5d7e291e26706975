"""Pages and slides by number."""

import re
from collections.abc import Iterable
from itertools import groupby

from veriharness import UnreadableError


def named_number(locator: str | None, unit: str) -> int | None:
    """3 for `page3`, `Page 3`, `3` and `page3.note1`; 1 for no locator."""
    found = re.match(rf"(?:{unit}\s*)?(\d{{1,9}})(?:$|[. ])", (locator or "1").strip(), re.IGNORECASE)
    return int(found[1]) if found else None


def number_in(locator: str | None, unit: str, count: int) -> int:
    number = named_number(locator, unit)
    if number is None or not 1 <= number <= count:
        raise UnreadableError(f"no {unit} is known for '{locator or 1}'; {choices(unit, count)}")
    return number


def choices(unit: str, count: int) -> str:
    if not count:
        return f"the file has no {unit}s"
    return f"use {unit}1" + (f" to {unit}{count}" if count > 1 else "")


def page_list(numbers: Iterable[int]) -> str:
    """Such as `pages 1-3, 7`."""
    ordered = sorted(numbers)
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' if len(ordered) > 1 else ''} {spans}"
