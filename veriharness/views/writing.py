"""Writes a reader's segments out as a view. This runs in a worker process."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from veriharness.interfaces.reader import Embedded, Segment, UnreadableError
from veriharness.text import one_line, visible
from veriharness.views.catalog import Catalog

MAX_FILE_MB = 500
MAX_VIEW_MB = 500
MAX_NESTING = 4
OUTLINE_FROM_CHARS = 8_000
MAX_NOTES = 60


@dataclass(frozen=True)
class Conversion:
    """A view on disk, and what went wrong in making it."""

    path: Path
    warnings: tuple[str, ...] = ()
    error: str | None = None


class LimitError(UnreadableError):
    """A limit on the outermost file, which no embedded file may swallow as a fault of its own."""


def describe(error: BaseException, path: Path) -> str:
    """Why a reader failed, without the file's place on this machine."""
    if isinstance(error, MemoryError):
        return "reading it takes more memory than a reader may use"
    text = str(error) if isinstance(error, UnreadableError) else f"{type(error).__name__}: {error}"
    return one_line(text.replace(str(path), "the file"))


def write_refusal(target: Path, reason: str) -> Conversion:
    target.write_text(f"[Cannot open this file: {reason}]\n", encoding="utf-8", errors="backslashreplace")
    return Conversion(target, error=reason)


def write_view(catalog: Catalog, path: Path, target: Path) -> Conversion:
    if path.stat().st_size > MAX_FILE_MB << 20:
        raise UnreadableError(f"it is larger than the limit of {MAX_FILE_MB} MB")
    notes: dict[str, list[str]] = {"warning": [], "outline": []}
    count = size = 0
    first = last = ""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as body:
        for segment in _Unpacker(catalog).segments(path):
            if segment.kind != "content":
                notes[segment.kind].append(one_line(": ".join(filter(None, (segment.locator, segment.text)))))
                continue
            last, text = segment.locator or "-", segment.text
            if not (last.isprintable() and text.isprintable()):
                last, text = one_line(last) or "-", visible(text).replace("\n", "\n\t")
            first = first or last
            count += 1
            size += body.write(f"{last}\t{text}\n")
            if size > MAX_VIEW_MB << 20:
                raise UnreadableError(f"its text is larger than the limit of {MAX_VIEW_MB} MB")
        warnings = _capped(notes["warning"])
        header = [f"[Warning: {warning}]" for warning in warnings]
        if size > OUTLINE_FROM_CHARS:
            header += [f"[Outline: {count:,} segments, from {first} to {last}]", *_capped(notes["outline"])]
        if not count:
            header.append("[No text was found in this file.]")
        body.seek(0)
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as view:
            view.writelines(f"{line}\n" for line in header)
            shutil.copyfileobj(body, view)
    return Conversion(target, tuple(warnings))


def _capped(notes: list[str]) -> list[str]:
    return notes if len(notes) <= MAX_NOTES else [*notes[:MAX_NOTES], f"and {len(notes) - MAX_NOTES:,} more"]


class _Unpacker:
    """Reads a file and the files embedded in it, under one budget."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._unpacked = 0

    def segments(self, path: Path, depth: int = 0) -> Iterator[Segment]:
        for piece in self._catalog.find(path.name).reader.read(path):
            if isinstance(piece, Embedded):
                yield from self._embedded(piece, depth + 1)
            else:
                yield piece

    def _embedded(self, inner: Embedded, depth: int) -> Iterator[Segment]:
        self._unpacked += len(inner.data)
        if self._unpacked > MAX_FILE_MB << 20:
            raise LimitError(f"the files in it unpack to more than the limit of {MAX_FILE_MB} MB")
        if depth > MAX_NESTING:
            raise LimitError(f"it nests files deeper than the limit of {MAX_NESTING} levels")
        with tempfile.TemporaryDirectory() as folder:
            # The name only chooses the reader. It comes from a file, so it is never used as a path.
            name = re.sub(r"[^\w.-]", "_", PurePosixPath(inner.name).name, flags=re.ASCII)[-100:]
            path = Path(folder, name if name.strip(".") else "file")
            path.write_bytes(inner.data)
            try:
                for segment in self.segments(path, depth):
                    if segment.kind != "outline":
                        yield replace(
                            segment, locator=" > ".join(filter(None, (inner.locator, segment.locator)))
                        )
            except (LimitError, MemoryError):
                raise
            except Exception as error:  # noqa: BLE001 - one bad attachment must not hide the rest
                yield Segment(
                    locator=inner.locator, text=f"not read: {describe(error, path)}", kind="warning"
                )
