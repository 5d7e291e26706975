"""Pairs up things that have no key, such as tables and figures, across the versions of a file."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

MAX_PAIRS = 100_000
"""For one version. Past this, things are paired only if their traits are the same."""

T = TypeVar("T")


def match_up(
    versions: Sequence[Sequence[T]], traits: Callable[[T], Hashable], likeness: Callable[[T, T], float]
) -> list[list[T | None]]:
    """Groups with a place for each version: equal traits in order, then the most alike. 0 is never alike."""
    groups: list[list[T | None]] = []
    wordings: list[dict[Hashable, T]] = []
    for version, things in enumerate(versions):
        homes = _equal(things, wordings, traits)
        free = set(range(len(groups))) - set(homes.values())
        left = [index for index in range(len(things)) if index not in homes]
        if len(left) * sum(len(wordings[group]) for group in free) <= MAX_PAIRS:
            scores = (
                (-max(likeness(things[index], other) for other in wordings[group].values()), index, group)
                for index in left
                for group in free
            )
            for _, index, group in sorted(score for score in scores if score[0]):
                if index not in homes and group in free:
                    homes[index] = group
                    free.remove(group)
        for index, thing in enumerate(things):
            if homes.setdefault(index, len(groups)) == len(groups):
                groups.append([None] * len(versions))
                wordings.append({})
            groups[homes[index]][version] = thing
            wordings[homes[index]].setdefault(traits(thing), thing)
    return groups


def _equal(
    things: Sequence[T], wordings: Sequence[dict[Hashable, T]], traits: Callable[[T], Hashable]
) -> dict[int, int]:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, thing in enumerate(things):
        waiting[traits(thing)].append(index)
    homes = {}
    for group, known in enumerate(wordings):
        if queue := next((waiting[each] for each in known if waiting.get(each)), None):
            homes[queue.popleft()] = group
    return homes
