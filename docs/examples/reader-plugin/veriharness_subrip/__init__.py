"""SubRip subtitles for VeriHarness."""

from pathlib import Path

from veriharness import Reader, hookimpl
from veriharness_subrip.reader import SubRipReader


@hookimpl
def veriharness_readers() -> list[Reader]:
    return [SubRipReader()]


@hookimpl
def veriharness_skill_dirs() -> list[Path]:
    return [Path(__file__).parent / "skills"]
