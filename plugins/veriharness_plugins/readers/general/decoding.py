"""Bytes to text, and text to lines, for every text format."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from veriharness import Segment, UnreadableError

MAX_TEXT_MB = 64

# What editors and spreadsheets save in, likeliest first. Given every encoding it knows, the library takes
# short Western files for EBCDIC or UTF-16.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5"]


@dataclass(frozen=True, kw_only=True)
class Decoded:
    text: str
    encoding: str

    def warnings(self) -> Iterator[Segment]:
        """A warning, unless the bytes themselves prove the encoding."""
        if not self.encoding.startswith("utf"):
            yield Segment(
                locator="encoding",
                text=f"Not UTF-8: read as {self.encoding}, which is a guess. Characters outside ASCII may be "
                "wrong; save the file as UTF-8 to be sure.",
                kind="warning",
            )


def decode(data: bytes) -> Decoded:
    """Raises `UnreadableError` if the bytes are not text."""
    from charset_normalizer import from_bytes

    # With its defaults the library drops UTF-8 for short or odd text ("1 °C" becomes Big5), so it is asked
    # for every encoding that fits. Bytes that fit UTF-8 are UTF-8.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    ranked = [
        (name != "utf_8", match.chaos, -match.coherence, ENCODINGS.index(name), match)
        for match in matches
        for name in match.could_be_from_charset
        if name in ENCODINGS
    ]
    if ranked:
        *_, place, best = min(ranked, key=lambda entry: entry[:4])
        if "\0" not in (text := str(best)):
            return Decoded(text=text, encoding=ENCODINGS[place])
    raise UnreadableError("This is a binary file, not text, and no installed reader takes it by its name.")


def read_text(path: Path) -> Decoded:
    if path.stat().st_size > MAX_TEXT_MB * 2**20:
        raise UnreadableError(
            f"The file is over {MAX_TEXT_MB} MB, the limit for text formats. Search it with grep or a script."
        )
    return decode(path.read_bytes())


def split_lines(text: str) -> list[str]:
    """Lines as grep and sed count them. `str.splitlines` also breaks at form feeds and the like."""
    lines = text.split("\n" if "\n" in text else "\r")
    if not lines[-1]:
        lines.pop()
    return [line.removesuffix("\r") for line in lines]
