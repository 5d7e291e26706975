"""An Office package: a zip of parts, tied together by relationships."""

import hashlib
import os
import posixpath
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import unquote

from lxml import etree

from veriharness import Segment, UnreadableError
from veriharness_plugins.readers.ooxml.markup import Element, local

MAX_UNPACKED_MB = 1000
MAX_PARTS = 50_000
MAX_PARSED_TAGS = 3_000_000
MAX_PARSED_MB = 50
"""For a part held as a tree, which takes about ten times its size. Streamed parts are exempt."""

SAFE_XML: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False}
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
MAIN_ROOTS = {"document": "Word document", "presentation": "PowerPoint deck", "workbook": "Excel workbook"}


@dataclass(frozen=True, kw_only=True)
class Relationship:
    id: str
    kind: str
    """The last word of its type, such as `chart`: the same in strict and transitional files."""
    target: str
    """A part's name or, if `external`, an address."""
    external: bool = False


class Package:
    """An open package. Every fault of the file is raised as `UnreadableError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._zip = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            raise UnreadableError(why_not_a_package(path)) from error
        entries = [entry for entry in self._zip.infolist() if not entry.is_dir()]
        # Part names are not case-sensitive, and some writers use the Windows separator.
        self._entries = {_key(entry.filename): entry for entry in entries}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        if refusal := _refusal(entries):
            self.close()
            raise UnreadableError(refusal)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def close(self) -> None:
        self._zip.close()

    def names(self) -> list[str]:
        return [entry.filename for entry in self._entries.values()]

    def size(self, name: str) -> int:
        return self._entry(name).file_size

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """A part's bytes. Zip and XML faults met inside the `with` block are reported as the part's."""
        try:
            with self._zip.open(self._entry(name)) as source:
                yield source
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, etree.XMLSyntaxError) as error:
            raise UnreadableError(f"the file is damaged: its part {name} cannot be read ({error})") from error

    def read(self, name: str) -> bytes:
        with self.open(name) as source:
            return source.read()

    def parse(self, name: str) -> Element:
        """A part's root element. Entities are never expanded or fetched."""
        if self.size(name) > MAX_PARSED_MB * 10**6:
            raise UnreadableError(f"its part {name} is over the limit of {MAX_PARSED_MB} MB of XML")
        with self.open(name) as source:
            data = source.read()
            if data.count(b"<") > MAX_PARSED_TAGS:
                raise UnreadableError(f"its part {name} is over the limit of {MAX_PARSED_TAGS:,} XML tags")
            root: Element = etree.fromstring(data, etree.XMLParser(**SAFE_XML))
        return root

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Each complete element with one of these local names. It is freed when the next is asked for."""
        with self.open(name) as source:
            for _, element in etree.iterparse(source, tag=["{*}" + tag for tag in tags], **SAFE_XML):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def relationships(self, name: str = "") -> Mapping[str, Relationship]:
        """A part's relationships by id; with no name, the package's own."""
        if name not in self._relationships:
            folder, base = posixpath.split(name)
            listing = posixpath.join(folder, "_rels", base + ".rels")
            elements = self.parse(listing).iterfind("{*}Relationship") if listing in self else ()
            found = [self._relationship(folder, element) for element in elements]
            self._relationships[name] = {relationship.id: relationship for relationship in found}
        return self._relationships[name]

    def related(self, name: str, kind: str) -> list[str]:
        """The parts of one kind that a part points to, and that exist."""
        found = self.relationships(name).values()
        return [r.target for r in found if r.kind == kind and not r.external and r.target in self]

    def main_part(self, root: str) -> str:
        """The main part's name, if its root element is `root`: `document`, `presentation` or `workbook`."""
        parts = self.related("", "officeDocument")
        if not parts:
            what = "an OpenDocument file" if "mimetype" in self else "a zip with no Office document in it"
            raise UnreadableError(f"the file is misnamed or damaged: it is {what}")
        found = "workbook"
        if not parts[0].endswith(".bin"):
            with self.open(parts[0]) as source:
                found = local(next(etree.iterparse(source, events=("start",), **SAFE_XML))[1])
        if found != root:
            what = MAIN_ROOTS.get(found, "package of another kind")
            raise UnreadableError(f"the file is misnamed: {what}, not {MAIN_ROOTS[root]}")
        return parts[0]

    def properties(self) -> Iterator[Segment]:
        """The core and custom document properties that have a value, as `property:<name>`."""
        values: dict[str, str] = {}
        for name in self.related("", "core-properties"):
            values |= {local(child): "".join(child.itertext()) for child in self.parse(name) if local(child)}
        for name in self.related("", "custom-properties") + self.related("", "customProperties"):
            for child in self.parse(name).iterfind("{*}property"):
                values[f"custom:{child.get('name')}"] = "".join(child.itertext())
        for key, value in values.items():
            if value.strip():
                yield Segment(locator=f"property:{key}", text=value.strip())

    def digest(self, name: str) -> str:
        digest = hashlib.sha256()
        with self.open(name) as source:
            while block := source.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()[:16]

    def digests(self) -> dict[str, str]:
        return {name: self.digest(name) for name in self.names()}

    def rewrite(self, changes: Mapping[str, bytes | None], destination: Path | None = None) -> None:
        """Save with these parts replaced, added or (for None) removed, and every other part as it is.

        The destination, by default the package's own file, is replaced whole or not at all.
        """
        destination = (destination or self.path).resolve()
        changed = {_key(name): data for name, data in changes.items()}
        with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".saving-") as folder:
            draft = Path(folder, "draft")
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as output:
                for key, entry in self._entries.items():
                    if key not in changed:
                        with self.open(key) as source, output.open(copy(entry), "w") as target:
                            shutil.copyfileobj(source, target)
                    elif (data := changed[key]) is not None:
                        output.writestr(copy(entry), data)
                for name, data in changes.items():
                    if name not in self and data is not None:
                        output.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
            if destination.exists():
                shutil.copymode(destination, draft)
            os.replace(draft, destination)

    def _entry(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise UnreadableError(f"the file is damaged: its part {name} is missing")
        return self._entries[_key(name)]

    def _relationship(self, folder: str, element: Element) -> Relationship:
        target = element.get("Target", "")
        external = element.get("TargetMode") == "External"
        if not external:
            target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
            target = target if target in self else unquote(target)
        kind = element.get("Type", "").rpartition("/")[2]
        return Relationship(id=element.get("Id", ""), kind=kind, target=target, external=external)


def serialize(root: Element) -> bytes:
    """A parsed part as bytes again, for `Package.rewrite`."""
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True)


def why_not_a_package(path: Path) -> str:
    with path.open("rb") as source:
        start = source.read(8)
        if start == COMPOUND_FILE:
            marker, tail = "EncryptedPackage".encode("utf-16-le"), b""
            while block := source.read(1 << 20):
                if marker in tail + block:
                    return "the file is password-protected; save a copy without the password"
                tail = block[-len(marker) :]
            return "the file is misnamed: it is in a legacy Office format (doc, xls or ppt)"
    if not start:
        return "the file is empty"
    if start.startswith(b"PK"):
        return "the file is damaged: its zip directory is missing or cut short"
    return f"the file is misnamed or damaged: it is no Office package, and starts with {start!r}"


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


def _refusal(entries: list[zipfile.ZipInfo]) -> str | None:
    # zipfile never gives more than an entry declares, so the declared sizes bound the work.
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_MB * 10**6:
        return f"the file unpacks to more than the limit of {MAX_UNPACKED_MB} MB"
    if len(entries) > MAX_PARTS:
        return f"the file has more than the limit of {MAX_PARTS} parts"
    if any(entry.header_offset < 0 for entry in entries):
        return "the file is damaged: some of its bytes are missing"
    if any(entry.flag_bits & 1 for entry in entries):
        return "the file is password-protected; save a copy without the password"
    return None
