"""Which reader a file's name calls for."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pickle import PicklingError

import cloudpickle

from veriharness.interfaces.reader import Reader, UnreadableError


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


@dataclass(frozen=True)
class Listing:
    """A reader, packed so that a worker imports only the readers that it uses."""

    name: str
    version: str
    patterns: tuple[str, ...]
    verbatim: bool
    packed: bytes

    @cached_property
    def reader(self) -> Reader:
        reader: Reader | UnreadableError = cloudpickle.loads(self.packed)
        if isinstance(reader, UnreadableError):
            raise reader
        return reader


class Catalog:
    def __init__(self, readers: Iterable[Reader]) -> None:
        self._listings = [
            Listing(reader.name, reader.version, tuple(reader.patterns), reader.verbatim, _pack(reader))
            for reader in sorted(readers, key=lambda reader: -reader.priority)
        ]

    def find(self, name: str) -> Listing:
        return next((listing for listing in self._listings if matches(name, listing.patterns)), _NO_READER)


def _pack(reader: Reader | UnreadableError) -> bytes:
    try:
        return bytes(cloudpickle.dumps(reader))
    except (PicklingError, TypeError) as error:
        return _pack(UnreadableError(f"its reader cannot be pickled for a worker process: {error}"))


_NO_READER = Listing("none", "", (), True, _pack(UnreadableError("no reader takes a file of this name")))
