"""Patches, a hunk a segment."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from veriharness import Problem, Reader, Segment, Statement
from veriharness_plugins.readers.general.decoding import read_text
from veriharness_plugins.readers.general.locators import UniqueNames
from veriharness_plugins.readers.general.patch_statements import statements
from veriharness_plugins.readers.general.unified_diff import FileDiff, Hunk, Patch, parse_patch

_NO_DIFF = "The file holds no unified diff."


def _located(patch: Patch) -> Iterator[tuple[str, str | FileDiff | Hunk]]:
    unique = UniqueNames()
    file, hunks = "", 0
    for line, piece in patch.pieces:
        if isinstance(piece, FileDiff):
            file, hunks = unique(piece.path), 0
            yield file, piece
        elif isinstance(piece, Hunk):
            hunks += 1
            yield unique(f"{file}@{hunks}"), piece
        elif piece.strip():
            yield unique(f"L{line}"), piece


def _header_text(diff: FileDiff) -> str:
    if "GIT binary patch" not in diff.header:
        return "\n".join(diff.header)
    end = diff.header.index("GIT binary patch") + 1
    return "\n".join([*diff.header[:end], f"[{len(diff.header) - end:,} lines of binary data]"])


class PatchReader(Reader):
    name = "patch"
    patterns = ("*.patch", "*.diff")
    verbatim = True

    def read(self, path: Path) -> Iterator[Segment]:
        decoded = read_text(path)
        yield from decoded.warnings()
        patch = parse_patch(decoded.text)
        if decoded.text.strip() and not patch.files:
            yield Segment(locator="patch", text=f"{_NO_DIFF} It is shown as text.", kind="warning")
        for locator, piece in _located(patch):
            if isinstance(piece, FileDiff):
                yield Segment(locator=locator, text=piece.summary(), kind="outline")
                yield Segment(locator=locator, text=_header_text(piece))
            elif isinstance(piece, Hunk):
                if piece.fault:
                    yield Segment(locator=locator, text=f"Malformed. {piece.fault}", kind="warning")
                yield Segment(locator=locator, text="\n".join(piece.lines))
            else:
                yield Segment(locator=locator, text=piece)

    def states(self, segment: Segment) -> list[Statement] | None:
        return statements(segment)

    def problems(self, path: Path) -> Iterator[Problem]:
        text = read_text(path).text
        patch = parse_patch(text)
        if text.strip() and not patch.files:
            yield Problem(kind="not-a-patch", message=_NO_DIFF)
        for locator, piece in _located(patch):
            if isinstance(piece, Hunk) and piece.fault:
                yield Problem(kind="malformed-hunk", locator=locator, message=piece.fault)

    def parts(self, path: Path) -> dict[str, str]:
        """The files that the patch changes: writing it again from a tree can drop one unseen."""
        texts: dict[str, list[str]] = {}
        for diff in parse_patch(read_text(path).text).files:
            lines = texts.setdefault(f"diff of {diff.path}", [])
            lines += [line for hunk in diff.hunks for line in hunk.signed("+-")] or diff.header
        return {name: hashlib.sha256("\n".join(lines).encode()).hexdigest() for name, lines in texts.items()}
