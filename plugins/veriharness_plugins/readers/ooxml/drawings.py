"""The text of DrawingML shapes and of SmartArt."""

from collections import defaultdict
from collections.abc import Mapping

from veriharness_plugins.readers.ooxml.equations import equation_text
from veriharness_plugins.readers.ooxml.markup import (
    Element,
    children,
    descendants,
    local,
    relationship_id,
)
from veriharness_plugins.readers.ooxml.package import Package, Relationship


def paragraph_text(paragraph: Element, links: Mapping[str, Relationship] | None = None) -> str:
    """One `a:p`. Given its part's relationships, a link's address follows its words."""
    pieces: list[str] = []
    open_link = ""
    for child in children(paragraph):
        link = (links or {}).get(relationship_id(child.find("{*}rPr/{*}hlinkClick")))
        address = f" <{link.target}>" if link and link.external else ""
        if address != open_link:
            pieces.append(open_link)
            open_link = address
        match local(child):
            case "r" | "fld":
                pieces.append(child.findtext("{*}t") or "")
            case "br":
                pieces.append("\n")
            case "m":
                pieces.append(f"[equation: {equation_text(child)}]")
    return "".join(pieces) + open_link


def drawing_text(element: Element, links: Mapping[str, Relationship] | None = None) -> str:
    """Every paragraph under a shape or text body, one a line."""
    lines = (paragraph_text(paragraph, links) for paragraph in descendants(element, "p"))
    return "\n".join(line for line in lines if line.strip())


def description(shape: Element) -> str:
    """A shape's or picture's name and alternative text."""
    for properties in descendants(shape, "docPr", "cNvPr"):
        said = (properties.get(key, "").strip() for key in ("name", "title", "descr"))
        return ": ".join(dict.fromkeys(text for text in said if text))
    return ""


def smartart_text(package: Package, part: str) -> str:
    """A diagram's data part as a list, indented by depth."""
    root = package.parse(part)
    texts = {point.get("modelId", ""): drawing_text(point) for point in root.iter("{*}pt")}
    below: defaultdict[str, list[str]] = defaultdict(list)
    connections = [c for c in root.iter("{*}cxn") if c.get("type", "parOf") == "parOf"]
    for connection in sorted(connections, key=lambda c: c.get("srcOrd", "").zfill(10)):
        below[connection.get("srcId", "")].append(connection.get("destId", ""))
    nested = {point for points in below.values() for point in points}
    # Nested points come last too, so that those in a cycle are not lost.
    pending = [(point, 0) for point in sorted(texts, key=nested.__contains__)[::-1]]
    lines = []
    while pending:
        point, depth = pending.pop()
        if (text := texts.pop(point, None)) is None:
            continue
        if text:
            lines.append("  " * depth + "- " + text.replace("\n", " "))
        pending += [(child, depth + bool(text)) for child in reversed(below[point])]
    return "\n".join(lines)
