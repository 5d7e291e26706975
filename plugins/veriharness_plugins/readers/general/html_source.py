"""Parsing HTML, and what its scripts and styles hold."""

import re
from collections.abc import Mapping

Attributes = Mapping[str, str]

_HIDING = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)


def parse(text: str, target: object) -> None:
    from lxml import etree

    # Events, not a tree: libxml2 cuts a tree short at a depth that unclosed tags reach on real pages.
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    parser.feed(text.encode(errors="replace") or b" ")
    parser.close()


class _Code:
    def __init__(self) -> None:
        self.found: dict[str, list[str]] = {"script": [], "style": []}
        self._tag = ""

    def start(self, tag: str, attributes: Attributes) -> None:
        self._tag = tag
        if tag == "script":
            self.found[tag].append(attributes.get("src", ""))

    def end(self, tag: str) -> None:
        self._tag = ""

    def data(self, text: str) -> None:
        if self._tag in self.found:
            self.found[self._tag].append(text)

    def close(self) -> None:
        pass


def code_in(text: str) -> dict[str, str]:
    """All of a page's `script`, and all of its `style`."""
    code = _Code()
    parse(text, code)
    return {tag: "".join(pieces) for tag, pieces in code.found.items()}


def hiding_selectors(css: str) -> set[str]:
    """Selectors of the top-level rules that hide. Those under `@media` hide on some devices only."""
    selectors: set[str] = set()
    depth, head, previous = 0, "", ""
    for token in re.split(r"([{}])", re.sub(r"/\*.*?(\*/|\Z)", "", css, flags=re.DOTALL)):
        if token == "{":
            head = head if depth else previous.rpartition(";")[2].strip()
            depth += 1
        elif token == "}":
            depth = max(depth - 1, 0)
            if not depth and not head.startswith("@") and _HIDING.search(previous):
                selectors.update(selector.strip() for selector in head.split(","))
        previous = token
    return selectors


def is_hidden(tag: str, attributes: Attributes, selectors: set[str]) -> bool:
    names = [f".{name}" for name in attributes.get("class", "").split()] + [f"#{attributes.get('id')}"]
    return bool(
        tag == "template"
        or "hidden" in attributes
        or (tag == "input" and attributes.get("type", "").lower() == "hidden")
        or _HIDING.search(attributes.get("style", ""))
        or selectors.intersection([tag, *names, *(tag + name for name in names)])
    )
