"""Zip bundles. The host reads each member with the reader that its name calls for."""

import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from veriharness import Embedded, Problem, Reader, Segment, UnreadableError
from veriharness_plugins.readers.general.locators import UniqueNames

MAX_MEMBERS = 10_000
MAX_UNPACKED_MB = 500
MAX_MEMBER_MB = 200

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_TOO_MANY = f"it has more members than the limit of {MAX_MEMBERS:,}"


class DamagedError(UnreadableError):
    """A member is broken, as against one that is sound and cannot be read here."""


class ZipReader(Reader):
    name = "zip"
    patterns = ("*.zip",)

    def read(self, path: Path) -> Iterator[Segment | Embedded]:
        with _opened(path) as archive:
            if archive.comment.strip(b"\0 "):
                yield Segment(locator="/comment", text=archive.comment.decode(errors="backslashreplace"))
            for name, member in _members(archive).items():
                size = f"[{member.file_size:,} bytes]"
                yield Segment(locator=name, text=size)
                if _is_finder_data(name):
                    continue
                yield Segment(locator=name, text=size, kind="outline")
                try:
                    yield Embedded(locator=name, name=member.filename, data=_unpack(archive, member))
                except UnreadableError as error:
                    yield Segment(locator=name, text=f"not read: {error}", kind="warning")

    def problems(self, path: Path) -> Iterator[Problem]:
        with _opened(path) as archive:
            for name, member in _members(archive).items():
                try:
                    _unpack(archive, member)
                except UnreadableError as error:
                    kind = "damaged-member" if isinstance(error, DamagedError) else "unchecked"
                    yield Problem(kind=kind, locator=name, message=f"The member cannot be read: {error}.")

    def parts(self, path: Path) -> dict[str, str]:
        with _opened(path) as archive:
            members = _members(archive).items()
        return {
            name: f"{info.CRC:08x}:{info.file_size}" for name, info in members if not _is_finder_data(name)
        }


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    if _declared_members(path) > MAX_MEMBERS:
        raise UnreadableError(_TOO_MANY)
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, NotImplementedError) as error:
        raise UnreadableError(f"it is damaged, or not a zip archive ({error})") from None
    with archive:
        if len(archive.infolist()) > MAX_MEMBERS:
            raise UnreadableError(_TOO_MANY)
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB << 20:
            raise UnreadableError(f"it unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        yield archive


def _declared_members(path: Path) -> int:
    """From the end record, because `ZipFile` builds the whole directory before it can be counted."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 22 - 0xFFFF, 0))
        _, found, record = file.read().rpartition(b"PK\x05\x06")
    return int(struct.unpack_from("<H", record, 6)[0]) if found and len(record) >= 18 else 0


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    unique = UniqueNames()
    return {unique(_name(info)): info for info in archive.infolist() if not info.filename.endswith("/")}


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME and not name.isascii():
        # macOS writes UTF-8 names without the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/") or "unnamed"


def _is_finder_data(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.rpartition("/")[2] == ".DS_Store"


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise UnreadableError("it is encrypted, and needs a password")
    if member.file_size > MAX_MEMBER_MB << 20:
        raise UnreadableError(f"it is larger than the limit of {MAX_MEMBER_MB} MB for one member")
    try:
        with archive.open(member) as file:
            # With no size given, zipfile inflates all that there is before it cuts to the declared size.
            return file.read(member.file_size + 1)
    except NotImplementedError:
        raise UnreadableError(f"its compression method ({member.compress_type}) is not supported") from None
    except _DAMAGE as error:
        raise DamagedError(f"it is damaged ({error})") from None
