"""SubRip is blocks with blank lines between: a number, a start and an end time, then the text."""

import re
from dataclasses import dataclass
from pathlib import Path

from veriharness import UnreadableError

TIME = r"(\d\d:\d\d:\d\d,\d{3})"
CUE = re.compile(rf"\d+ *\n{TIME} --> {TIME}[^\n]*\n?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Cue:
    # Times have a fixed width, so they compare as text.
    start: str
    end: str
    text: str


def read_cues(path: Path) -> dict[str, Cue]:
    """By locator. It counts the cues itself, since files skip and repeat their own numbers."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableError("it is not UTF-8; save it as UTF-8") from None
    cues = {}
    for number, block in enumerate(filter(None, re.split(r"\n\s*\n", text.strip())), start=1):
        if not (found := CUE.fullmatch(block)):
            raise UnreadableError(f"cue {number} does not start with a number and then a line of times")
        cues[f"cue{number}"] = Cue(*found.groups())
    return cues
