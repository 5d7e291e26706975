"""A claim in the making. Rollouts whose file has the same bytes are one version of it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import log2

MIN_OMISSIONS = 6
"""Fewer than this stay apart, as each may be a fault of its own."""


@dataclass(slots=True, eq=False)
class Entry:
    words: str
    values: Sequence[str | None]
    """One for each version, with None where it is absent. A consensus needs only the first."""
    sides: tuple[int, ...] = ()
    """Each version's camp. Empty for a consensus."""
    weight: float = 1
    figure: str = ""
    """What to look for in the inputs."""
    mark: str | None = "."
    """The figure's decimal mark."""
    feeds: Sequence[str] = ()
    folded: Sequence["Entry"] = ()


def sides_of(keys: Iterable[Hashable]) -> tuple[int, ...]:
    camps: dict[Hashable, int] = {}
    sides = tuple(camps.setdefault(key, len(camps)) for key in keys)
    return sides if len(camps) > 1 else ()


def is_omission(entry: Entry) -> bool:
    """Those that state it agree."""
    return None in entry.values and max(entry.sides) == 1


def waning(rank: int) -> float:
    """What the later members of a series lose in weight, so that one long column does not fill a prompt."""
    return log2(1 + rank) / 3


def fold_omissions(entries: Iterable[Entry]) -> list[Entry]:
    """A missing sheet, column or section is one dispute."""
    kept = []
    omissions: dict[tuple[bool, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.sides and is_omission(entry):
            omissions[tuple(value is None for value in entry.values)].append(entry)
        else:
            kept.append(entry)
    for first, *rest in omissions.values():
        if 1 + len(rest) < MIN_OMISSIONS:
            kept += [first, *rest]
            continue
        first.words += f", and {len(rest):,} more that the same rollouts lack"
        first.folded = [*first.folded, *(each for entry in rest for each in (entry, *entry.folded))]
        kept.append(first)
    return kept
