"""Mail: headers, bodies and attachments."""

import codecs
import email.policy
import hashlib
import itertools
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from pathlib import Path
from typing import cast

from veriharness import Embedded, Reader, Segment, Statement, UnreadableError
from veriharness_plugins.readers.general.decoding import Decoded, decode, read_bytes
from veriharness_plugins.readers.general.html_text import html_segments
from veriharness_plugins.readers.general.locators import UniqueNames
from veriharness_plugins.readers.general.text import line_segments

# Routing, signatures and MIME plumbing often outweigh the message.
_TRANSPORT = re.compile(
    r"x-|arc-|content-|dkim-|domainkey-|received|return-path|authentication-results|mime-version",
    re.IGNORECASE,
)


class MailReader(Reader):
    name = "mail"
    patterns = ("*.eml",)

    def read(self, path: Path) -> Iterator[Segment | Embedded]:
        return _Walk().message(_parse(path))

    def states(self, segment: Segment) -> list[Statement] | None:
        return [] if segment.locator.lower() in ("date", "message-id") else None

    def parts(self, path: Path) -> dict[str, str]:
        attachments = (piece for piece in self.read(path) if isinstance(piece, Embedded))
        unique = UniqueNames()
        return {unique(piece.name): hashlib.sha256(piece.data).hexdigest() for piece in attachments}


def _parse(path: Path) -> EmailMessage:
    data = read_bytes(path).removeprefix(codecs.BOM_UTF8).lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not message.keys():
        raise UnreadableError("it does not start with mail headers; if it is another format, rename it")
    return message


class _Walk:
    """One message. An attached message gets a walk of its own."""

    def __init__(self) -> None:
        self._unique = UniqueNames()
        self._attachments = itertools.count(1)

    def message(self, message: EmailMessage) -> Iterator[Segment | Embedded]:
        skipped: dict[str, None] = {}
        for name, raw in message.raw_items():
            if _TRANSPORT.match(name):
                skipped[name] = None
            else:
                yield from _header(self._unique(name), raw)
        if hidden := [name for name in skipped if not name.lower().startswith(("content-", "mime-"))]:
            yield Segment(locator="other headers", text=f"[not shown: {', '.join(hidden)}]")
        yield from self._part(message)

    def _part(self, part: EmailMessage) -> Iterator[Segment | Embedded]:
        if part.get_content_maintype() == "message" and part.is_multipart():
            for inner in _children(part):
                locator = f"attachment{next(self._attachments)}"
                yield Segment(locator=locator, text=f"[{part.get_filename() or 'attached message'}]")
                yield from (_under(locator, piece) for piece in _Walk().message(inner))
        elif part.get_content_type() == "multipart/alternative" and part.is_multipart():
            yield from self._alternatives(_children(part))
        elif part.is_multipart():
            for child in _children(part):
                yield from self._part(child)
        elif _is_body(part):
            yield from self._body(part)
        else:
            yield from self._attachment(part)
        # Decoding a payload adds to its defects, so they come last.
        for defect in part.defects:
            note = f"The mail is damaged, and some of it may be missing ({type(defect).__name__})."
            yield Segment(locator=part.get_content_type(), text=note, kind="warning")

    def _alternatives(self, forms: list[EmailMessage]) -> Iterator[Segment | Embedded]:
        """The forms should say the same, but some senders put a stub in one. So only a repeat is left out."""
        said: set[str] = set()
        for form in forms:
            pieces = list(self._part(form))
            texts = [piece.text for piece in pieces if isinstance(piece, Segment) and piece.kind == "content"]
            words = set(re.findall(r"\w+(?:[.,]\d+)*", " ".join(texts)))
            if not words <= said or not said:
                yield from pieces
            else:
                yield from (
                    piece for piece in pieces if isinstance(piece, Embedded) or piece.kind == "warning"
                )
            said |= words

    def _body(self, part: EmailMessage) -> Iterator[Segment | Embedded]:
        is_html = part.get_content_subtype() == "html"
        locator = self._unique("html body" if is_html else "text body")
        try:
            decoded = _text(part)
        except UnreadableError:
            yield from self._attachment(part)
            return
        yield from decoded.warnings(locator)
        segments = html_segments(decoded.text) if is_html else line_segments(decoded.text)
        yield from (_under(locator, segment) for segment in segments if segment.text.strip())

    def _attachment(self, part: EmailMessage) -> Iterator[Segment | Embedded]:
        locator, kind = f"attachment{next(self._attachments)}", part.get_content_type()
        name = part.get_filename() or "unnamed"
        if "." not in name:
            name += mimetypes.guess_extension(kind) or ""
        data = _payload(part)
        label = f"[{name}, {kind}, {len(data):,} bytes]"
        yield Segment(locator=locator, text=label)
        yield Segment(locator=locator, text=label, kind="outline")
        # The reader of an attachment never sees the charset that the mail declares for it.
        with suppress(UnreadableError):
            if (
                kind.startswith("text/")
                and part.get_content_charset()
                and not (decoded := _text(part)).guessed
            ):
                data = decoded.text.encode(errors="replace")
        yield Embedded(locator=locator, name=name, data=data)


def _children(part: EmailMessage) -> list[EmailMessage]:
    return cast(list[EmailMessage], part.get_payload())


def _payload(part: EmailMessage) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _is_body(part: EmailMessage) -> bool:
    # A multipart that has no parts has lost its boundary, and is shown as it stands.
    textual = (
        part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    )
    return textual and not part.is_attachment() and not part.get_filename()


def _text(part: EmailMessage) -> Decoded:
    data, charset = _payload(part), part.get_content_charset("")
    # Seven-bit charsets, as in Japanese mail, are valid UTF-8 too. Only the declaration tells them apart.
    if charset and data.isascii():
        with suppress(LookupError, ValueError):
            return Decoded(text=data.decode(charset), encoding=charset, guessed=False)
    return decode(data, charset)


def _header(locator: str, raw: str) -> Iterator[Segment]:
    """As written, but for encoded words: the typed header classes rewrite dates and drop comments."""
    decoded = decode(raw.replace("\0", "").encode("ascii", "surrogateescape"))
    yield from decoded.warnings(locator)
    unfolded = " ".join(line.strip() for line in decoded.text.splitlines())
    yield Segment(locator=locator, text=str(email.policy.default.header_factory("Comments", unfolded)))


def _under(locator: str, piece: Segment | Embedded) -> Segment | Embedded:
    return replace(piece, locator=f"{locator} > {piece.locator}")
