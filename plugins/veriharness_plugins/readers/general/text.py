"""Plain text: any file that no other reader takes."""

from collections.abc import Iterator
from pathlib import Path

from veriharness import Reader, Segment
from veriharness_plugins.readers.general.decoding import read_text, split_lines


def line_segments(text: str) -> Iterator[Segment]:
    for number, line in enumerate(split_lines(text), start=1):
        yield Segment(locator=f"L{number}", text=line)


class TextReader(Reader):
    name = "text"
    patterns = ("*",)
    priority = -100
    verbatim = True

    def read(self, path: Path) -> Iterator[Segment]:
        decoded = read_text(path)
        yield from decoded.warnings()
        yield from line_segments(decoded.text)
