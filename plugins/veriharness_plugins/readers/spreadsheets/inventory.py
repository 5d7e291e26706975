"""What a careless save can lose. Things are counted by kind, since writers rename and renumber parts."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from veriharness_plugins.readers.ooxml.markup import Element, local
from veriharness_plugins.readers.ooxml.package import Package
from veriharness_plugins.readers.spreadsheets.attachments import drawn_items
from veriharness_plugins.readers.spreadsheets.workbook import open_workbook

# Excel rebuilds these, or they belong to a printer, or what is in them is counted instead.
_DISPENSABLE = {
    *("calcChain", "sharedStrings", "volatileDependencies", "xlBinaryIndex", "printerSettings"),
    *("thumbnail", "core-properties", "extended-properties", "extendedProperties"),
    *("officeDocument", "worksheet", "chartsheet", "drawing", "vmlDrawing", "comments", "threadedComment"),
    "person",
}
_INSIDE = {
    "comments": ("comment",),
    "threadedComment": ("threadedComment",),
    "worksheet": ("cfRule", "dataValidation", "sparklineGroup"),
}
_PLAIN_NAMES = {
    "cfRule": "conditional format",
    "vbaProject": "VBA project",
    "sp": "shape",
    "cxnSp": "connector",
    "pic": "picture",
}


def parts(path: Path) -> dict[str, str]:
    with open_workbook(path) as workbook:
        package = workbook.package
        found = {f"sheet {sheet.name}": package.digest(sheet.part) for sheet in workbook.sheets if sheet.part}
        counts: Counter[str] = Counter()
        for kind, digest in _things(package):
            counts[kind] += 1
            found[f"{kind} {counts[kind]}"] = digest
        return found


def _things(package: Package) -> Iterator[tuple[str, str]]:
    images = set()
    for kind, part, owner in _reachable(package):
        if kind == "drawing":
            items = (item for _, item in drawn_items(package.parse(part)))
            yield from (_thing(item) for item in items if local(item) != "graphicFrame")
        elif kind in _INSIDE:
            # Rows are asked for only so that they are freed.
            elements = package.stream(part, "row", *_INSIDE[kind])
            yield from (_thing(element) for element in elements if local(element) != "row")
        elif kind == "image":
            # Writers differ in whether they store a repeated picture once.
            if owner != "drawing" and (digest := package.digest(part)) not in images:
                images.add(digest)
                yield "image", digest
        elif kind not in _DISPENSABLE:
            yield _plain(kind), package.digest(part)


def _reachable(package: Package) -> Iterator[tuple[str, str, str]]:
    """Each part that is linked to, with its kind and its owner's. A part that nothing links to is lost."""
    owners, seen = [("", "")], {""}
    for owner, name in owners:
        for link in sorted(package.relationships(name).values(), key=lambda r: (len(r.target), r.target)):
            if not link.external and link.target in package and link.target not in seen:
                seen.add(link.target)
                owners.append((link.kind, link.target))
                yield link.kind, link.target, owner


def _thing(element: Element) -> tuple[str, str]:
    newer = "extended " if "/office/spreadsheetml/2009/" in str(element.tag) else ""
    digest = hashlib.sha256(etree.tostring(element, with_tail=False)).hexdigest()[:16]
    return newer + _plain(local(element)), digest


def _plain(kind: str) -> str:
    return _PLAIN_NAMES.get(kind) or re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).lower()
