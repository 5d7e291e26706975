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
# Below the library's own threshold, a difference in its score for garbled text means little.
PLAUSIBLE_CHAOS = 0.2
# Logs and database exports hold the odd NUL. Binary formats hold far more.
STRAY_NULS = 0.01


@dataclass(frozen=True, kw_only=True)
class Decoded:
    text: str
    encoding: str
    guessed: bool

    def warnings(self, locator: str = "encoding") -> Iterator[Segment]:
        if self.guessed:
            yield Segment(
                locator=locator,
                text=f"Not UTF-8: read as {self.encoding}, which is a guess. Characters outside ASCII may be "
                "wrong; save the file as UTF-8 to be sure.",
                kind="warning",
            )


def decode(data: bytes, declared: str | None = None) -> Decoded:
    """`declared` is the charset that the format names, if any. Raises `UnreadableError` for binary data."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import iana_name

    certain = ENCODINGS[:3]
    if declared:
        # Browsers and mail programs read Latin-1 as Windows-1252, and senders rely on it.
        certain.append(iana_name(declared, strict=False).replace("latin_1", "cp1252"))
    order = certain + ENCODINGS[3:]
    # With its defaults the library drops UTF-8 for short or odd text ("1 °C" becomes Big5), so it is asked
    # for every encoding that fits. Bytes that fit UTF-8 are UTF-8.
    matches = from_bytes(data, cp_isolation=order, threshold=math.inf, preemptive_behaviour=False)
    ranked = [
        ((0, 0) if name in certain else (max(fit.chaos, PLAUSIBLE_CHAOS), -fit.coherence), place, fit)
        for place, name in enumerate(order)
        for fit in matches
        if name in fit.could_be_from_charset
    ]
    if ranked:
        _, place, best = min(ranked, key=lambda entry: entry[:2])
        text, guessed = str(best), order[place] not in certain
        if text.count("\0") <= (0 if guessed else len(text) * STRAY_NULS):
            return Decoded(text=text, encoding=order[place], guessed=guessed)
    raise UnreadableError("it is a binary file, not text")


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_TEXT_MB << 20:
        raise UnreadableError(
            f"it is larger than the limit of {MAX_TEXT_MB} MB for text; use grep or a script"
        )
    return path.read_bytes()


def read_text(path: Path) -> Decoded:
    return decode(read_bytes(path))


def split_lines(text: str) -> list[str]:
    """Lines as grep and sed count them. `str.splitlines` also breaks at form feeds and the like."""
    lines = text.split("\n" if "\n" in text else "\r")
    if not lines[-1]:
        lines.pop()
    return [line.removesuffix("\r") for line in lines]
