"""What the host makes of a reader's output, for rules and scripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from veriharness.interfaces.reader import Segment


@dataclass(frozen=True, kw_only=True)
class View:
    """A file as text with locators."""

    reader: str
    text: str
    """Notes, which hold no tab, then `locator<TAB>text` lines. A segment runs on in lines with no locator."""
    warnings: Sequence[str] = ()
    """What was not read."""
    error: str | None = None
    """Why the file could not be read at all."""

    @cached_property
    def segments(self) -> Sequence[Segment]:
        """The content alone."""
        found: list[tuple[str, list[str]]] = []
        for line in self.text.split("\n"):
            locator, tab, text = line.partition("\t")
            if tab and locator:
                found.append((locator, [text]))
            elif tab:
                found[-1][1].append(text)
        return [Segment(locator=locator, text="\n".join(lines)) for locator, lines in found]
