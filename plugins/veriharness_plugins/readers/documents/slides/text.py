"""A shape's paragraphs, with their levels and automatic numbers."""

from collections.abc import Callable, Mapping

from veriharness_plugins.readers.documents.numerals import letters, roman
from veriharness_plugins.readers.ooxml.drawings import paragraph_text
from veriharness_plugins.readers.ooxml.markup import Element, descendants
from veriharness_plugins.readers.ooxml.package import Relationship

ALPHABETS: dict[str, Callable[[int], str]] = {"alpha": letters, "roman": roman}
PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
MAX_LEVEL = 8


def placeholder(shape: Element) -> str | None:
    """The kind of placeholder that a shape fills, if it fills one."""
    found = shape.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get("type", "obj")


def body_text(body: Element, links: Mapping[str, Relationship]) -> str:
    lines = []
    counts: dict[int, tuple[tuple[str, int], int]] = {}
    for paragraph in descendants(body, "p"):
        if not (text := paragraph_text(paragraph, links)).strip():
            continue
        properties = paragraph.find("{*}pPr")
        level = 0 if properties is None else min(int(properties.get("lvl", "0")), MAX_LEVEL)
        earlier = counts.get(level)
        counts = {depth: count for depth, count in counts.items() if depth < level}
        if (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            scheme = (numbering.get("type", ""), int(numbering.get("startAt", "1")))
            number = earlier[1] + 1 if earlier and earlier[0] == scheme else scheme[1]
            counts[level] = (scheme, number)
            text = f"{_label(scheme[0], number)} {text}"
        lines.append("  " * level + text)
    return "\n".join(lines)


def _label(scheme: str, number: int) -> str:
    """A scheme's name spells it out, as in `romanUcPeriod` or `alphaLcParenR`."""
    spelled = ALPHABETS.get(scheme[:5], str)(number)
    pattern = next((form for ending, form in PUNCTUATION.items() if scheme.endswith(ending)), "{}.")
    return pattern.format(spelled.upper() if "Uc" in scheme else spelled)
