"""Numbers as list labels spell them."""

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
LARGEST = 32_767
"""Office counts no higher. Past it, a spelled label would grow without bound."""


def letters(number: int) -> str:
    """After z, Office goes on with aa, bb, cc."""
    if not 0 < number <= LARGEST:
        return str(number)
    repeats, index = divmod(number - 1, 26)
    return chr(ord("a") + index) * (repeats + 1)


def roman(number: int) -> str:
    if not 0 < number <= LARGEST:
        return str(number)
    spelled = ""
    for symbol, value in ROMAN.items():
        count, number = divmod(number, value)
        spelled += symbol * count
    return spelled


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
