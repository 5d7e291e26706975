"""What a segment of a patch states, for the survey: its changes, whatever context stands round them."""

from collections.abc import Iterator
from itertools import groupby

from veriharness import Segment, Statement
from veriharness_plugins.readers.general.unified_diff import Hunk

# These lines differ with the program that wrote the patch, and not with what it does.
_NAMING = ("diff ", "index ", "--- ", "+++ ", "similarity index ", "dissimilarity index ")


def statements(segment: Segment) -> list[Statement] | None:
    lines = segment.text.split("\n")
    if lines[0].startswith("@@ -") and "@" in segment.locator:
        return list(_changes(segment.locator.rpartition("@")[0], Hunk(lines)))
    if not (lines[1:] and lines[0].startswith(_NAMING)):
        return None
    binary = any(line.startswith(("Binary files ", "GIT binary patch")) for line in lines)
    facts = [line for line in lines if not line.startswith(_NAMING) or (binary and line.startswith("index "))]
    return [Statement(key=f"file {segment.locator}", value="; ".join(facts) or "changed")]


def _changes(file: str, hunk: Hunk) -> Iterator[Statement]:
    at = hunk.first_old_line
    for changed, run in groupby(hunk.lines[1:], lambda line: line.startswith(("+", "-", "\\"))):
        lines = list(run)
        old = sum(not line.startswith(("+", "\\")) for line in lines)
        if changed and any(line[0] != "\\" for line in lines):
            yield Statement(
                key=f"{file} line {at}",
                value="".join(f"{line}\n" for line in lines),
                area=(file, at, 0, at + max(old - 1, 0), 0),
            )
        at += old
