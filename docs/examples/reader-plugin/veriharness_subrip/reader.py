from collections.abc import Iterator
from pathlib import Path

from veriharness import Problem, Reader, Segment
from veriharness_subrip.cues import read_cues


class SubRipReader(Reader):
    name = "subrip"
    patterns = ("*.srt",)

    def read(self, path: Path) -> Iterator[Segment]:
        for locator, cue in read_cues(path).items():
            yield Segment(locator=locator, text=f"[{cue.start} to {cue.end}] {cue.text}")

    def problems(self, path: Path) -> Iterator[Problem]:
        last_end = ""
        for locator, cue in read_cues(path).items():
            if cue.end <= cue.start:
                yield Problem(kind="backwards", locator=locator, message="The cue must end after it starts.")
            if cue.start < last_end:
                yield Problem(kind="overlap", locator=locator, message="The cue overlaps the one before it.")
            last_end = cue.end
