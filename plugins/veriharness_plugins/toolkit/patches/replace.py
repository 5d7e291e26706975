"""Replace exact text in a text file. Every other byte stays, and so do its encoding and line ends."""

import argparse
import codecs
import re
import sys
from collections import Counter
from pathlib import Path

from veriharness import InputError, UnreadableError
from veriharness_plugins.readers.general.decoding import decode, read_bytes

_LINE_END = re.compile(r"\r\n|\n|\r")
MAX_LINES_NAMED = 10


def replace_text(path: Path, old: str, new: str, count: int) -> str:
    if not old:
        raise InputError(
            "The text to replace is empty. To insert, replace a nearby line with itself and more."
        )
    data = read_bytes(path)
    decoded = decode(data)
    codec = _exact_codec(decoded.encoding, data)
    text = data.decode(codec)
    pattern = r"(?:\r\n|(?<!\r)\n|\r(?!\n))".join(map(re.escape, _LINE_END.split(old)))
    matches = list(re.finditer(pattern, text))
    where = _lines(text, matches)
    if not matches:
        raise InputError(
            "The text is not in the file. Copy it from the file itself (grep -n), not from a view."
        )
    if len(matches) != count:
        raise InputError(
            f"The text occurs {len(matches)} times ({where}), not {count}. "
            f"Give more of the text around it, or --count {len(matches)}."
        )
    usual = Counter(_LINE_END.findall(text) or ["\n"]).most_common(1)[0][0]
    # Spliced as bytes: some encodings write one character in two ways, so a round trip could alter others.
    pieces, at, offset = [], 0, 0
    for match in matches:
        start = offset + len(text[at : match.start()].encode(codec))
        line_end = own[0] if (own := _LINE_END.search(match[0])) else usual
        pieces += [data[offset:start], _encode(line_end.join(_LINE_END.split(new)), codec)]
        at, offset = match.end(), start + len(match[0].encode(codec))
    path.write_bytes(b"".join([*pieces, data[offset:]]))
    guess = f" The encoding, {codec}, is a guess." if decoded.guessed else ""
    return f"Replaced {count} in {path}, at {where}.{guess}"


def _exact_codec(encoding: str, data: bytes) -> str:
    """One that keeps the byte order, and takes the mark for a character."""
    if encoding not in ("utf_16", "utf_32"):
        return encoding
    return encoding + ("_le" if data.startswith(codecs.BOM_UTF16_LE) else "_be")


def _encode(text: str, codec: str) -> bytes:
    try:
        return text.encode(codec)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The file is in {codec}, which has no {text[error.start]!r}. Spell it out."
        ) from None


def _lines(text: str, matches: list[re.Match[str]]) -> str:
    named = [f"L{len(_LINE_END.findall(text, 0, match.start())) + 1}" for match in matches[:MAX_LINES_NAMED]]
    return ", ".join(named) + (" and more" if len(matches) > MAX_LINES_NAMED else "")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Put -- before a text that starts with a dash."
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("--count", type=int, default=1, help="how many times the text must occur (1)")
    given = parser.parse_args()
    try:
        print(replace_text(given.file, given.old, given.new, given.count))
    except (InputError, UnreadableError, OSError) as error:
        sys.exit(f"{given.file} was not changed: {error}")
