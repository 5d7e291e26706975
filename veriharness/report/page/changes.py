"""What was changed, by the bytes delivered, and what was planned but not done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from veriharness.report.page.records import listed, plain
from veriharness.runs.result import Result

MOST_FILES = 50
MOST_EDITS = 50
# Comparing is quadratic at worst. Longer passages are shown whole, with no word marked.
_MOST_COMPARED_WORDS = 400

Words = list[tuple[str, bool]]
"""Runs of text, and whether each differs from the other side."""


@dataclass
class Edit:
    locator: str
    old: str | None = None
    new: str | None = None

    def sides(self) -> tuple[Words, Words]:
        old, new = (re.findall(r"\w+(?:[.,]\d+)*|\s+|.", plain(text or "")) for text in (self.old, self.new))
        if not old or not new or max(len(old), len(new)) > _MOST_COMPARED_WORDS:
            return [("".join(old), False)], [("".join(new), False)]
        steps = SequenceMatcher(None, old, new).get_opcodes()
        return (
            [("".join(old[a:b]), action != "equal") for action, a, b, _, _ in steps if a < b],
            [("".join(new[a:b]), action != "equal") for action, _, _, a, b in steps if a < b],
        )


@dataclass
class FileChange:
    file: str
    reasons: list[str]
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def changes_of(result: Result) -> list[FileChange]:
    described = [
        c for c in listed(result.records.get(result.delivery or ""), "changes") if isinstance(c, dict)
    ]
    changes = []
    for file in result.changed_files[:MOST_FILES]:
        reasons = [plain(c.get("change")) for c in described if f"/{c.get('file')}".endswith(f"/{file}")]
        change = FileChange(file, reasons)
        _read_diff(result.diffs.get(file, ""), change)
        if left_out := len(change.edits[MOST_EDITS:]):
            change.notes.append(f"{left_out:,} more changes are in result.json")
            del change.edits[MOST_EDITS:]
        changes.append(change)
    return changes


def not_done(result: Result) -> list[Any]:
    skipped = listed(result.records.get(result.delivery or ""), "skipped")
    planned = listed(result.records.get(result.decision or ""), "plan")
    return skipped or ([] if result.changed_files else planned)


def _read_diff(text: str, change: FileChange) -> None:
    removed: dict[str, Edit] = {}
    for sign, locator, content in _entries(text):
        if sign == "-":
            removed[locator] = Edit(locator, old=content)
            change.edits.append(removed[locator])
        elif sign == "+" and locator in removed:
            removed.pop(locator).new = content
        elif sign == "+":
            change.edits.append(Edit(locator, new=content))
        else:
            change.notes.append(content[1:-1] if content[0] + content[-1] == "[]" else content)


def _entries(text: str) -> Iterator[tuple[str, str, str]]:
    """The sign, locator and whole text of each segment. A note has only text."""
    for found in re.finditer(r"(?m)^([-+]) ([^\t\n]*)\t(.*(?:\n\1 \t.*)*)|^.+", text):
        sign = found[1]
        yield (sign, found[2], found[3].replace(f"\n{sign} \t", "\n")) if sign else ("", "", found[0])
