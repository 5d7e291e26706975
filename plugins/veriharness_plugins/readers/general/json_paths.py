"""JSON and JSON Lines, a value a segment, under its path."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from veriharness import Problem, Reader, Segment, Statement, UnreadableError
from veriharness_plugins.readers.general.decoding import read_text, split_lines
from veriharness_plugins.readers.general.locators import UniqueNames
from veriharness_plugins.readers.general.text import line_segments

MAX_DEPTH = 200
_TOO_DEEP = f"it nests values deeper than the limit of {MAX_DEPTH} levels"
_LINE = re.compile(r"L\d+")
_NOT_A_STRING = re.compile(r"-?[\d.]+(?:[eE][-+]?\d+)?|true|false|null|\{\}|\[\]|")


class Number(str):
    """As written: a float would turn 1.10 into 1.1, and round a long id."""


@dataclass(frozen=True, slots=True)
class Members:
    """An object, with every repeat of a key."""

    pairs: list[tuple[str, object]]


_DECODER = json.JSONDecoder(
    object_pairs_hook=Members, parse_int=Number, parse_float=Number, parse_constant=Number
)


def _parse(text: str) -> object:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise UnreadableError(_TOO_DEEP) from None


def _walk(value: object, locator: str, depth: int = 0) -> Iterator[Segment | Problem]:
    if depth > MAX_DEPTH:
        raise UnreadableError(_TOO_DEEP)
    if isinstance(value, Members) and value.pairs:
        unique = UniqueNames()
        for key, member in value.pairs:
            step = _step(key)
            place = locator + unique(step)
            if place != locator + step:
                message = "The key is repeated, and most programs keep only the last value."
                yield Problem(kind="duplicate-key", locator=place, message=message)
            yield from _walk(member, place, depth + 1)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _walk(item, f"{locator}[{index}]", depth + 1)
    elif isinstance(value, Number):
        if value in ("NaN", "Infinity", "-Infinity"):
            yield Problem(kind="not-a-number", locator=locator, message=f"JSON has no {value}. Use null.")
        yield Segment(locator=locator, text=str(value))
    else:
        text = "{}" if isinstance(value, Members) else json.dumps(value, ensure_ascii=False)
        yield Segment(locator=locator, text=text)


def _step(key: str) -> str:
    if key.isidentifier():
        return f".{key}"
    # A view folds white space in a locator, which must not make two keys one.
    return "[" + json.dumps(key, ensure_ascii=not key.isprintable()).replace("  ", " \\u0020") + "]"


def _outline(value: object) -> Iterator[Segment]:
    members = value.pairs if isinstance(value, Members) else []
    for locator, inner in [("$", value), *((f"${_step(key)}", member) for key, member in members)]:
        if isinstance(inner, Members):
            yield Segment(locator=locator, text=f"object of {len(inner.pairs):,} keys", kind="outline")
        elif isinstance(inner, list):
            yield Segment(locator=locator, text=f"array of {len(inner):,} items", kind="outline")


def _invalid(locator: str, reason: str) -> Iterator[Segment | Problem]:
    yield Problem(kind="invalid-json", locator=locator, message=f"Not valid JSON: {reason}.")
    yield Segment(locator=locator, text=f"Not valid JSON, so shown as text: {reason}.", kind="warning")


class JsonReader(Reader):
    name = "json"
    patterns: tuple[str, ...] = ("*.json", "*.geojson")
    verbatim = True

    def read(self, path: Path) -> Iterator[Segment]:
        decoded = read_text(path)
        yield from decoded.warnings()
        yield from (found for found in self._scan(decoded.text) if isinstance(found, Segment))

    def problems(self, path: Path) -> Iterator[Problem]:
        return (found for found in self._scan(read_text(path).text) if isinstance(found, Problem))

    def states(self, segment: Segment) -> list[Statement] | None:
        if _LINE.fullmatch(segment.locator):  # a line of invalid JSON, or a record that is one bare value
            return None
        text = segment.text
        keeps_quotes = not text.startswith('"') or _NOT_A_STRING.fullmatch(text[1:-1])
        return [Statement(key=segment.locator, value=text if keeps_quotes else text[1:-1])]

    def _scan(self, text: str) -> Iterator[Segment | Problem]:
        try:
            value = _parse(text)
        except json.JSONDecodeError as error:
            yield from _invalid("$", f"{error.msg} (line {error.lineno}, column {error.colno})")
            yield from line_segments(text)
        else:
            yield from _outline(value)
            yield from _walk(value, "$")


class JsonLinesReader(JsonReader):
    name = "jsonl"
    patterns = ("*.jsonl", "*.ndjson")

    def _scan(self, text: str) -> Iterator[Segment | Problem]:
        records = 0
        for number, line in enumerate(split_lines(text), start=1):
            if not line.strip():
                continue
            records += 1
            try:
                yield from _walk(_parse(line), f"L{number}")
            except json.JSONDecodeError as error:
                yield from _invalid(f"L{number}", f"{error.msg} (column {error.colno})")
                yield Segment(locator=f"L{number}", text=line)
        yield Segment(locator="records", text=f"{records:,}", kind="outline")
