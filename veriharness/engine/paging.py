"""Cuts long output to what a model is shown, and says how to get the rest."""

import re

from veriharness.errors import VeriHarnessError
from veriharness.text import shorten

PAGE_CHARS = 20_000


class NoSuchPlaceError(VeriHarnessError):
    pass


def page_chars(window: int | None) -> int:
    """Less for a small window, so that one result cannot fill it."""
    return PAGE_CHARS if window is None else max(1_000, min(PAGE_CHARS, window // 2))


def page(view: str, locator: str | None, offset: int, size: int) -> str:
    """Up to `size` characters of a view, `offset` characters on from `locator` or the start."""
    origin = _find(view, locator) if locator else 0
    start = origin + offset
    if start >= len(view):
        raise NoSuchPlaceError(
            f"offset {offset} is past the end: the view has {len(view) - origin} characters"
        )
    end = start + size
    if end >= len(view):
        return view[start:].removesuffix("\n")
    end = view.rfind("\n", start + size // 2, end) + 1 or end
    how = f"{'the same locator and ' if locator else ''}offset={end - origin}"
    return f"{view[start:end].rstrip()}\n[{len(view) - end:,} more characters. Read on with {how}.]"


def _find(view: str, locator: str) -> int:
    name = re.escape(locator)
    # The exact locator; else the first under it, as `Sheet1` is for `Sheet1!A1` but not for `Sheet10!A1`.
    for pattern in (rf"(?m)^{name}\t", rf"(?mi)^'?{name}(?:(?<!\w)|(?!\w))[^\t\n]*\t"):
        if found := re.search(pattern, view):
            return found.start()
    first = re.search(r"(?m)^([^\t\n]+)\t", view)
    example = f" Locators are the first column of the view, such as {first[1]}" if first else ""
    raise NoSuchPlaceError(f"nothing is at '{shorten(locator, 100)}'.{example}")


def head_and_tail(text: str, size: int, whole: str) -> str:
    """The end of a command's output often matters most, so the cut is in the middle."""
    head, tail = size * 2 // 3, size // 3
    return (
        f"{text[:head]}\n[{len(text) - head - tail:,} characters are left out here. "
        f"The whole output is in {whole}: grep it, or read it.]\n{text[-tail:]}"
    )
