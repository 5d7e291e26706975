"""Text from users, files and models, on its way in and out."""

import re
from pathlib import Path

from veriharness.errors import InputError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def read_text(path: Path, max_mb: int = 1) -> str:
    """A file that a person wrote: a spec, protocol, prompt or skill."""
    try:
        if path.stat().st_size > max_mb << 20:
            raise InputError(f"{path} is larger than the limit of {max_mb} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (see byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text (it holds NUL bytes, as UTF-16 does). Save it as UTF-8.")
    return text


def visible(text: str) -> str:
    """Control characters as escapes, so that a file cannot steer the terminal that shows it."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
