"""A citation as the page shows it: the command, the output around the quote, and the files behind it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from veriharness.report.page.history import CitedCheck
from veriharness.report.page.records import listed, plain
from veriharness.text import shorten

CONTEXT_CHARS = 800
CONTEXT_LINES = 5
MOST_QUOTED_CHARS = 4_000

_LOCATOR_COLUMN = re.compile(r"(?m)^[^\t\n]*\t")
_ROOT = r"(?:spec|workspace|rollouts|views)"
_PATH = re.compile(
    rf"""(?P<mark>["'])(?:\./)?(?P<quoted>{_ROOT}/[^"'\n]*)(?P=mark)"""
    rf"""|(?<![\w/.-])(?:\./)?(?P<bare>{_ROOT}(?:/(?:\\ |[^\s"'`;|&<>(),:])*|(?![\w.-])))"""
)
# What grep puts before a line of a view: the file's name, the line's number, or both.
_GREP_PREFIX = re.compile(rf"(?:(?P<path>{_ROOT}/[^:]*):)?(?:\d+:)?(?:[-+] )?(?P<locator>.*)")


@dataclass(frozen=True)
class Excerpt:
    before: str
    quoted: str
    after: str
    cut_before: int
    cut_after: int


@dataclass(frozen=True)
class Exhibit:
    id: str
    quote: str
    check: CitedCheck
    excerpt: Excerpt
    files: list[str]
    locators: list[str]


class Exhibits:
    def __init__(self, checks: Mapping[str, CitedCheck]) -> None:
        self._checks = checks

    def of(self, statement: Any) -> Iterator[Exhibit | str]:
        """Each of its citations. One that names no check in the journal is only text."""
        for citation in listed(statement, "evidence"):
            name = citation.get("check") if isinstance(citation, dict) else None
            if isinstance(name, str) and name in self._checks:
                yield _exhibit(name, self._checks[name], str(citation.get("quote") or ""))
            else:
                yield plain(citation)


def _exhibit(name: str, check: CitedCheck, quote: str) -> Exhibit:
    output = check.output
    span = _find(quote, output) or _find(quote, _LOCATOR_COLUMN.sub(lambda c: " " * len(c[0]), output))
    start, end = span or (0, 0)
    end = min(end, start + MOST_QUOTED_CHARS)
    lines = output[output.rfind("\n", 0, start) + 1 : end] + output[end:].partition("\n")[0] if span else ""
    files, locators = _sources(check, lines)
    return Exhibit(name, quote, check, _excerpt(output, start, end), files, locators)


def _find(quote: str, output: str) -> tuple[int, int] | None:
    """Where the quote stands, white space aside, as the evidence rule reads it."""
    wanted = "".join(quote.split())
    first = "".join(output.split()).find(wanted)
    if first < 0 or not wanted:
        return None
    last, seen, start = first + len(wanted), 0, 0
    for word in re.finditer(r"\S+", output):
        if seen <= first:
            start = word.start() + first - seen
        if seen + len(word[0]) >= last:
            return start, word.start() + last - seen
        seen += len(word[0])
    return None


def _excerpt(output: str, start: int, end: int) -> Excerpt:
    before = "\n".join(output[max(start - CONTEXT_CHARS, 0) : start].split("\n")[-CONTEXT_LINES - 1 :])
    after = "\n".join(output[end : end + CONTEXT_CHARS].split("\n")[: CONTEXT_LINES + 1])
    return Excerpt(before, output[start:end], after, start - len(before), len(output) - end - len(after))


def _sources(check: CitedCheck, quoted_lines: str) -> tuple[list[str], list[str]]:
    """The task's files that the command names, and the locators of the lines that are quoted."""
    if path := check.arguments.get("path"):
        paths = [str(path)] if _PATH.match(str(path)) else []
    else:
        paths = [
            found["quoted"] or found["bare"].replace("\\ ", " ") for found in _PATH.finditer(check.command)
        ]
    if not paths:
        return [], []
    columns = [found for c in _LOCATOR_COLUMN.findall(quoted_lines) if (found := _GREP_PREFIX.match(c[:-1]))]
    # A search of a whole folder says which file each line came from.
    paths = [column["path"] for column in columns if column["path"]] or paths
    files = [p.removeprefix("views/").removesuffix(".txt") if p.startswith("views/") else p for p in paths]
    locators = [column["locator"] for column in columns] or [str(check.arguments.get("locator") or "")]
    return _distinct(files), _distinct(list(filter(None, locators)))


def _distinct(names: list[str]) -> list[str]:
    return [shorten(name, 200) for name in dict.fromkeys(names)]
