"""List labels. Word stores only each paragraph's list and level, and counts when it draws the page."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from veriharness_plugins.readers.documents.numerals import letters, ordinal, roman
from veriharness_plugins.readers.documents.word.styles import Styles, switched_on
from veriharness_plugins.readers.ooxml.markup import Element, attribute, value_at

FORMATS: dict[str, Callable[[int], str]] = {
    "decimal": str,
    "decimalZero": "{:02}".format,
    "lowerLetter": letters,
    "upperLetter": lambda number: letters(number).upper(),
    "lowerRoman": roman,
    "upperRoman": lambda number: roman(number).upper(),
    "ordinal": ordinal,
    "bullet": lambda _: "",
    "none": lambda _: "",
}


@dataclass(frozen=True)
class Level:
    start: int
    format: str
    pattern: str
    style: str
    restarts_after: int
    """An item at this level, counted from 1, or at a higher one restarts the count. 0: none does."""
    all_decimal: bool


@dataclass
class _List:
    counter: str
    """Lists that share a definition share its count."""
    levels: dict[int, Level]
    restarts: dict[int, int]
    """Starts that apply once, at the list's first item on that level."""


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._definitions = _by(root, "abstractNum", "abstractNumId")
        self._instances = _by(root, "num", "numId")
        self._lists: dict[str, _List] = {}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self.unknown_formats: set[str] = set()

    def label(self, style: str, properties: Element | None) -> str:
        """Count this paragraph, and give its label; empty if it is in no list."""
        list_id = value_at(properties, "{*}numPr/{*}numId") or self._styles.value(
            style, "{*}pPr/{*}numPr/{*}numId"
        )
        if list_id == "0" or list_id not in self._instances:
            return ""
        if list_id not in self._lists:
            self._lists[list_id] = self._load(self._instances[list_id])
        found = self._lists[list_id]
        depth = self._depth(found, style, properties)
        if (level := found.levels.get(depth)) is None:
            return ""
        counts = self._count(found, depth)
        if level.format == "bullet":
            return "  " * depth + "•"

        def spell(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            if index not in counts or index not in found.levels:
                return ""
            return self._spell(counts[index], "decimal" if level.all_decimal else found.levels[index].format)

        return re.sub(r"%([1-9])", spell, level.pattern)

    def _depth(self, found: _List, style: str, properties: Element | None) -> int:
        if own := value_at(properties, "{*}numPr/{*}ilvl"):
            return _integer(own)
        linked = (depth for depth, level in found.levels.items() if style and level.style == style)
        return next(linked, _integer(self._styles.value(style, "{*}pPr/{*}numPr/{*}ilvl")))

    def _count(self, found: _List, depth: int) -> dict[int, int]:
        counts = self._counts[found.counter]
        if depth in found.restarts:
            counts[depth] = found.restarts.pop(depth)
        else:
            counts[depth] = counts.get(depth, found.levels[depth].start - 1) + 1
        for index, level in found.levels.items():
            if index < depth:
                counts.setdefault(index, level.start)
            elif index > depth and depth < level.restarts_after:
                counts.pop(index, None)
        return counts

    def _spell(self, number: int, name: str) -> str:
        if name not in FORMATS:
            self.unknown_formats.add(name)
        return FORMATS.get(name, str)(number)

    def _load(self, instance: Element) -> _List:
        counter = value_at(instance, "{*}abstractNumId")
        if link := value_at(self._definitions.get(counter), "{*}numStyleLink"):
            linked = self._instances.get(self._styles.value(link, "{*}pPr/{*}numPr/{*}numId"))
            counter = value_at(linked, "{*}abstractNumId", counter)
        elements = _by(self._definitions.get(counter), "lvl", "ilvl")
        restarts = {}
        for depth, override in _by(instance, "lvlOverride", "ilvl").items():
            if (replacement := override.find("{*}lvl")) is not None:
                elements[depth] = replacement
            if start := value_at(override, "{*}startOverride"):
                restarts[_integer(depth)] = _integer(start)
        levels = {_integer(depth): _level(element, _integer(depth)) for depth, element in elements.items()}
        return _List(counter, levels, restarts)


def _level(element: Element, depth: int) -> Level:
    # A custom format is stored twice, and the second is the nearest standard one.
    formats = element.findall(".//{*}numFmt")
    return Level(
        start=_integer(value_at(element, "{*}start")),
        format=attribute(formats[-1], "val") if formats else "decimal",
        pattern=value_at(element, "{*}lvlText"),
        style=value_at(element, "{*}pStyle"),
        restarts_after=_integer(value_at(element, "{*}lvlRestart", str(depth))),
        all_decimal=switched_on(element.find("{*}isLgl")),
    )


def _by(parent: Element | None, tag: str, key: str) -> dict[str, Element]:
    return {} if parent is None else {attribute(child, key): child for child in parent.iterfind("{*}" + tag)}


def _integer(text: str) -> int:
    return int(text) if text.isdecimal() else 0
