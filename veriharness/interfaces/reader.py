"""A reader turns one file format into text with locators."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Literal

from veriharness.errors import VeriHarnessError


class UnreadableError(VeriHarnessError):
    """The file, or the part asked for, cannot be read. The message says why, without the file's path."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Segment:
    """One addressable piece of a file: a cell, a paragraph, a line.

    A locator is unique in its file and the same on every read. An `outline` segment summarises a part (a
    sheet, a page) and opens the view of a big file. A `warning` says what was not read; it opens the view
    and reaches the run's warnings. Both may be yielded at any point.
    """

    locator: str
    text: str
    kind: Literal["content", "outline", "warning"] = "content"


@dataclass(frozen=True, kw_only=True)
class Embedded:
    """A file inside a file. The host reads it with the reader that `name` calls for, under `locator`."""

    locator: str
    name: str
    data: bytes


@dataclass(frozen=True, kw_only=True)
class Image:
    """A picture in a format that models accept: PNG, JPEG, GIF or WebP."""

    data: bytes
    media_type: str = "image/png"


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A fault that a program can see. Two problems with equal `kind` and `locator` are the same fault."""

    message: str
    kind: str = ""
    file: str = ""
    locator: str = ""
    certain: bool = True
    """False for what only looks wrong, such as a constant in a run of formulas."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Statement:
    """A value under a `key` that names the same thing in every rollout's file, such as a cell's address.

    An area is a grid's name, then top, left, bottom and right; the columns are 0 where there are only lines.
    Statements whose areas overlap are compared as one. A statement depends on those in its `inputs`.
    """

    key: str
    value: str | None
    """A number has a decimal point and no grouping. None: the file holds the formula without its result."""
    formula: str = ""
    area: tuple[str, int, int, int, int] | None = None
    inputs: Sequence[tuple[str, int, int, int, int]] = ()


class Reader(ABC):
    """Knows one format and nothing of rollouts. It is pickled, and runs in a worker process."""

    name: str
    patterns: Sequence[str]
    """Globs for the file's name, such as `*.xlsx`. Case is ignored."""
    version: str = "1"
    """Part of a cached view's key: change it when `read` yields something else."""
    priority: int = 0
    """The highest wins among readers whose patterns match."""
    verbatim: bool = False
    """The file is text that `grep` can search as it is, so its view is made only on demand."""
    programs: Mapping[str, str] = MappingProxyType({})
    """Optional programs that it uses, each with what is lost without it and how to get it, for `doctor`."""

    @abstractmethod
    def read(self, path: Path) -> Iterable[Segment | Embedded]:
        """Yield the content in reading order, or raise `UnreadableError`."""

    def render(self, path: Path, locator: str | None) -> Image | None:
        """The page, slide or sheet at `locator` (the first, for None); None if the format has no picture."""
        return None

    def problems(self, path: Path) -> Iterable[Problem]:
        """Faults in a file that opens, such as error cells. Rules compare them before and after an edit."""
        return ()

    def parts(self, path: Path) -> Mapping[str, str]:
        """What an edit could lose unseen (package parts, shapes), by stable name, each with a digest."""
        return {}

    def states(self, segment: Segment) -> Sequence[Statement] | None:
        """What a segment of the view states, for the survey. This runs in the host, and reads no file.

        None is for prose and table rows, whose locators are mere positions. No statement is for metadata.
        """
        return None
