"""Unified diffs, as git and `diff -u` write them. No line is dropped, however malformed."""

import codecs
import re
from dataclasses import dataclass, field

from veriharness_plugins.readers.general.decoding import split_lines

_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_GIT_NAMES = re.compile(r'diff --git ("[^"]*"|.+?) ("[^"]*"|b/.+|\S+)$')
_GIT_HEADERS = (
    *("index ", "old mode ", "new mode ", "new file mode ", "deleted file mode ", "similarity index "),
    *("dissimilarity index ", "rename from ", "rename to ", "copy from ", "copy to ", "Binary files "),
)
_BINARY_DATA = re.compile(r"GIT binary patch|(literal|delta) \d+|[A-Za-z][!-~]{5,65}|")


@dataclass
class Hunk:
    lines: list[str]
    """With the `@@` line."""
    fault: str | None = None

    @property
    def first_old_line(self) -> int:
        found = re.match(r"@@ -(\d{1,9})(,0 )?", self.lines[0])
        # A hunk with no old lines names the line before it.
        return int(found[1]) + bool(found[2]) if found else 0

    def signed(self, signs: str) -> list[str]:
        return [line for line in self.lines[1:] if line.startswith(tuple(signs))]


@dataclass
class FileDiff:
    old: str | None = None
    """None for a new file. Like `new`, it has lost its first folder, as under `git apply`."""
    new: str | None = None
    header: list[str] = field(default_factory=list)
    hunks: list[Hunk] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.new or self.old or "(no file)"

    def summary(self) -> str:
        added, removed = (sum(len(hunk.signed(sign)) for hunk in self.hunks) for sign in "+-")
        notes = [f"+{added} -{removed}"]
        if self.old != self.new:
            notes.append("new" if not self.old else "deleted" if not self.new else f"from {self.old}")
        if any(line.startswith(("Binary files ", "GIT binary patch")) for line in self.header):
            notes.append("binary")
        return ", ".join(notes)


@dataclass
class Patch:
    pieces: list[tuple[int, str | FileDiff | Hunk]]
    """In order, each with the number of its first line. A string is a line outside any diff."""

    @property
    def files(self) -> list[FileDiff]:
        return [piece for _, piece in self.pieces if isinstance(piece, FileDiff)]


def parse_patch(text: str) -> Patch:
    lines = split_lines(text)
    patch = Patch([])
    current: FileDiff | None = None
    at = 0
    while at < len(lines):
        if lines[at].startswith("diff --git ") or _names_files(lines, at):
            current = _file_header(lines, at)
            patch.pieces.append((at + 1, current))
            at += len(current.header)
        elif lines[at].startswith("@@"):
            hunk = _hunk(lines, at)
            if current is None:
                patch.pieces.append((at + 1, current := FileDiff()))
            if not current.hunks and not (current.header and current.header[-1].startswith("+++ ")):
                hunk.fault = "No --- and +++ lines name the hunk's file."
            current.hunks.append(hunk)
            patch.pieces.append((at + 1, hunk))
            at += len(hunk.lines)
            if at == len(lines) and not text.endswith("\n") and not lines[-1].startswith("\\"):
                hunk.fault = hunk.fault or "The last line of the patch has no line end."
        else:
            patch.pieces.append((at + 1, lines[at]))
            at += 1
    return patch


def _names_files(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and lines[at].startswith("--- ") and lines[at + 1].startswith("+++ ")


def _file_header(lines: list[str], start: int) -> FileDiff:
    diff, at = FileDiff(), start
    if lines[at].startswith("diff --git "):
        if names := _GIT_NAMES.match(lines[at]):
            diff.old, diff.new = _path(names[1]), _path(names[2])
        at += 1
        while at < len(lines) and lines[at].startswith(_GIT_HEADERS):
            diff.old = None if lines[at].startswith("new file") else diff.old
            diff.new = None if lines[at].startswith("deleted file") else diff.new
            at += 1
        if lines[at : at + 1] == ["GIT binary patch"]:
            while at < len(lines) and _BINARY_DATA.fullmatch(lines[at]):
                at += 1
    if _names_files(lines, at):
        diff.old, diff.new = _path(lines[at][4:]), _path(lines[at + 1][4:])
        at += 2
    diff.header = lines[start:at]
    return diff


def _path(written: str) -> str | None:
    name = written.partition("\t")[0]
    if len(name) > 1 and name[0] == name[-1] == '"':
        # git writes each byte outside ASCII as an octal escape.
        raw = re.sub(rb'\\([0-3][0-7]{2}|["\\tn])', _unescape, name[1:-1].encode(errors="replace"))
        name = raw.decode(errors="replace")
    return None if name == "/dev/null" else name.partition("/")[2] or name


def _unescape(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")


def _hunk(lines: list[str], start: int) -> Hunk:
    counts = _HUNK.match(lines[start])
    promised = (int(counts[1] or 1), int(counts[2] or 1)) if counts else (0, 0)
    old = new = 0
    at = start + 1
    while at < len(lines) and _continues(lines, at, due=old < promised[0] or new < promised[1]):
        # Editors strip the space from a blank context line, and git accepts that.
        sign = lines[at][:1] or " "
        old, new, at = old + (sign in " -"), new + (sign in " +"), at + 1
    hunk = Hunk(lines[start:at])
    if not counts:
        hunk.fault = "The hunk's header is not of the form @@ -1,2 +1,3 @@."
    elif (old, new) != promised:
        hunk.fault = (
            f"The hunk's header promises {promised[0]} old and {promised[1]} new lines, "
            f"but it has {old} and {new}."
        )
    elif not hunk.signed("+-"):
        hunk.fault = "The hunk changes nothing."
    return hunk


def _continues(lines: list[str], at: int, *, due: bool) -> bool:
    """Whether a line belongs to the hunk above it. `due`: the hunk's header promises more lines."""
    line = lines[at]
    if due:
        # Removing "-- a" and adding "++ b" looks like a file header, so that alone does not end the hunk.
        next_file = _names_files(lines, at) and "".join(lines[at + 2 : at + 3]).startswith("@@")
        return line[:1] in " +-\\" and not next_file
    ends_mail = line in ("-- ", "--", "---")
    return bool(line.strip()) and line[0] in " +-\\" and not ends_mail and not _names_files(lines, at)
