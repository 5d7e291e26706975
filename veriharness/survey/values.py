"""Figures as people write them, and when two values are the same."""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Context, Decimal
from typing import NamedTuple

_SIGNS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "¥": "¥"}
_SIGNS |= {"C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "HK$": "HKD", "R$": "BRL"}
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|AED"
_CURRENCY = "|".join([*map(re.escape, _SIGNS), _CODES])
_NAMES = {"dollar": "USD", "euro": "EUR", "percent": "%", "per cent": "%"}
_MEASURES = "kg|g|lb|tonne|ton|km|cm|mm|mile|ms|second|minute|hour|day|week|month|year|kb|mb|gb|tb|bp|pp|cent"
_POWERS = {"": 0, "k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6}
_POWERS |= {"b": 9, "bn": 9, "billion": 9, "tn": 12, "trillion": 12}
_MINUS = "-\N{MINUS SIGN}"
_GROUPERS = "'\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"

# The look-arounds keep out the digits of names, dates, times, ranges and versions.
_FIGURE = re.compile(
    rf"""(?<!\w)(?<!\w[-./])(?<!\d[:,])
    (?P<sign>[+{_MINUS[::-1]}])?(?:(?P<before>{_CURRENCY})\s?(?P<inner>[{_MINUS}])?)?
    (?P<digits>\d{{1,40}}+(?:[.,{_GROUPERS}]\d{{1,40}}+){{0,12}}+|\.\d{{1,40}}+)
    (?P<scale>[kKmMbB](?!\w)|\s?(?ai:thousand|million|billion|trillion|mn|bn|tn)(?!\w))?
    (?:\s?(?P<after>%|(?:{_CURRENCY})(?!\s?\d)|(?ai:{"|".join(_NAMES)}|{_MEASURES})s?))?
    (?!\w|[-/:]\d)""",
    re.VERBOSE,
)
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,39})(?:\.[0-9]{1,40})?(?:[eE][-+]?[0-9]{1,3})?")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SPACED = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")
_WELL_FORMED = {
    mark: re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{other}{_GROUPERS}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})?(?:[{mark}]\d+)?"
    )
    for mark, other in (".,", ",.")
}
_SHOWS_MARK = {
    mark: re.compile(
        rf"(?<![\w.,])(?:\d+[{mark}](?:\d\d?|\d{{4,}})|\d+(?:[{other}]\d{{3}})+[{mark}]\d+"
        rf"|\d+(?:[{other}]\d{{3}}){{2,}})(?![.,]?\d)"
    )
    for mark, other in (".,", ",.")
}
_YEAR = re.compile(r"(?:19|20)\d\d")
# Two programs that add the same numbers may differ in the last digits.
_ROUNDING = Context(prec=13)
_EXACT = Context(prec=600)


class Figure(NamedTuple):
    readings: tuple[Decimal, ...]
    """One; or two for a spelling such as 1.234, which then equals only itself."""
    unit: str = ""
    power: int = 0
    """Of ten, from a word such as `million`. The readings include it."""

    @property
    def key(self) -> Hashable:
        return self.readings, self.unit


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(text) is not None


def is_plain(text: str) -> bool:
    """A number as a program writes it. Most cells are, and this is quicker than parsing."""
    return _PLAIN.fullmatch(text) is not None


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that the texts' unambiguous numbers use, if they all use the same."""
    text = "\n".join(texts)
    marks = [mark for mark, pattern in _SHOWS_MARK.items() if pattern.search(text)]
    return marks[0] if len(marks) == 1 else None


def parse(text: str, mark: str | None = None) -> Figure | None:
    """The figure that is the whole of `text`. `mark` settles only what could be read either way."""
    if mark == "." and is_plain(text):
        return Figure((Decimal(text),))
    bracketed = text.startswith("(") and text.endswith(")")
    match = _FIGURE.fullmatch(_SPACED.sub("'", f"-{text[1:-1]}" if bracketed else text))
    return _figure(match, mark) if match else None


def figures_in(text: str, mark: str | None = None) -> Iterator[tuple[re.Match[str], Figure]]:
    for match in _FIGURE.finditer(text):
        if figure := _figure(match, mark):
            yield match, figure


def value_key(text: str, mark: str | None = None) -> Hashable:
    """Equal for two spellings of one value."""
    figure = parse(text, mark)
    return figure.key if figure else text


def computed(figure: Figure) -> Figure:
    """Without the noise of floating point. Whole numbers may be ids, and stay as they are."""
    amount = figure.readings[0]
    noisy = amount != amount.to_integral_value() and not figure.readings[1:]
    return figure._replace(readings=(_ROUNDING.plus(amount),)) if noisy else figure


def _figure(match: re.Match[str], mark: str | None) -> Figure | None:
    digits = match["digits"]
    if not _EITHER_WAY.fullmatch(digits):
        marks = [each for each, pattern in _WELL_FORMED.items() if pattern.fullmatch(digits)][:1]
    else:
        marks = [mark] if mark else [".", ","]
    if not marks:
        return None
    power = _POWERS[(match["scale"] or "").strip().lower()]
    sign = "-" if match["inner"] or (match["sign"] or "+") != "+" else ""
    plain = (re.sub(rf"[^\d{each}]", "", digits).replace(each, ".") for each in marks)
    readings = tuple(Decimal(sign + number).scaleb(power, _EXACT) for number in plain)
    units = dict.fromkeys(_unit(unit) for unit in (match["before"], match["after"]) if unit)
    return Figure(readings, " ".join(units), power)


def _unit(text: str) -> str:
    if text in _SIGNS or text in _CODES.split("|"):
        return _SIGNS.get(text, text)
    word = text.lower() if text.lower() == "ms" else text.lower().removesuffix("s")
    return _NAMES.get(word, word)
