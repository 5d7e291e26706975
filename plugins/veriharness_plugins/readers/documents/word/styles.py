"""Properties that a paragraph or run takes from its style."""

from collections.abc import Iterator

from veriharness_plugins.readers.ooxml.markup import Element, attribute, is_true, local, value_at

MARKS = {"vanish": "hidden", "strike": "struck out", "dstrike": "struck out", "vertAlign": "superscript"}


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}
        defaults = (
            s for s in styles if attribute(s, "type") == "paragraph" and is_true(attribute(s, "default"))
        )
        self.default = attribute(next(defaults, None), "styleId")
        self._found: dict[tuple[str, str], Element | None] = {}
        self._inherited: dict[tuple[str, str], dict[str, Element]] = {}

    def find(self, style: str, path: str) -> Element | None:
        """The element at `path` in a style, or in the nearest one that it is based on."""
        if (style, path) not in self._found:
            found = (ancestor.find(path) for ancestor in self._lineage(style))
            self._found[style, path] = next((element for element in found if element is not None), None)
        return self._found[style, path]

    def value(self, style: str, path: str) -> str:
        return attribute(self.find(style, path), "val")

    def heading_level(self, style: str, properties: Element | None) -> int:
        """1 to 9, or 0 for body text."""
        level = value_at(properties, "{*}outlineLvl") or self.value(style, "{*}pPr/{*}outlineLvl")
        if level.isdigit():
            return int(level) + 1 if int(level) < 9 else 0
        name, _, number = self.value(style, "{*}name").lower().partition(" ")
        return int(number) if name == "heading" and len(number) == 1 and number.isdigit() else name == "title"

    def run_marks(self, paragraph_style: str, properties: Element | None) -> tuple[str, ...]:
        """Formatting that changes what a run means. The run's own beats its style's and its paragraph's."""
        own = {} if properties is None else {local(child): child for child in properties}
        styles = (paragraph_style, attribute(own.get("rStyle"), "val"))
        if styles not in self._inherited:
            found = ((name, self.find(style, "{*}rPr/{*}" + name)) for style in styles for name in MARKS)
            self._inherited[styles] = {name: element for name, element in found if element is not None}
        settings = self._inherited[styles] | own
        return tuple(
            mark
            for name, mark in MARKS.items()
            if name in settings and (switched_on(settings[name]) or attribute(settings[name], "val") == mark)
        )

    def _lineage(self, style: str) -> Iterator[Element]:
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            yield self._styles[style]
            style = value_at(self._styles[style], "{*}basedOn")


def switched_on(switch: Element | None) -> bool:
    """A switch such as `<w:vanish/>` is on unless its value says otherwise."""
    return switch is not None and is_true(attribute(switch, "val", "1"))
