"""Strict and transitional OOXML differ in their namespaces, so elements are matched by local name.

In paths, that is lxml's wildcard: `element.find("{*}name")`.
"""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

RELATIONSHIP_NAMESPACES = (
    "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}",
    "{http://purl.oclc.org/ooxml/officeDocument/relationships}",
)


def local(element: Element) -> str:
    """The tag without its namespace; empty for an XML comment or instruction."""
    tag = element.tag
    return tag[tag.find("}") + 1 :] if isinstance(tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """The attribute with this local name, in any namespace."""
    if element is not None:
        suffix = "}" + name
        for key, value in element.items():
            if key == name or key.endswith(suffix):
                return value
    return default


def value_at(element: Element | None, path: str, default: str = "") -> str:
    """The `val` attribute of the element at `path`."""
    return default if element is None else attribute(element.find(path), "val", default)


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def relationship_id(element: Element | None, name: str = "id") -> str:
    """The value of `r:id`, `r:embed` and the like."""
    if element is not None:
        for namespace in RELATIONSHIP_NAMESPACES:
            if found := element.get(namespace + name):
                return found
    return ""


def children(element: Element) -> Iterator[Element]:
    """The children, with content that is stored twice (`mc:AlternateContent`) given once."""
    for child in element:
        if local(child) != "AlternateContent":
            yield child
        elif len(child):
            yield from children(child[0])


def descendants(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these local names, with content that is stored twice given once."""
    for child in children(element):
        if local(child) in names:
            yield child
        elif len(child):
            yield from descendants(child, *names)
