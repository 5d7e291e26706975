"""What the delivery rules share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from veriharness import Problem, Review

MAX_PROBLEMS = 10


@dataclass(frozen=True, kw_only=True)
class Change:
    """A delivered file that is new, or differs from the base's."""

    name: str
    before: Path | None
    after: Path


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def changes(review: Review) -> Iterator[Change]:
    if review.delivered is None:
        return
    for name in review.changed_files:
        if (after := review.delivered / name).is_file():
            before = review.base / name if review.base and (review.base / name).is_file() else None
            yield Change(name=name, before=before, after=after)


def capped(problems: Sequence[Problem]) -> list[Problem]:
    """The first few: the model pays for each line, and the rest usually have the same cause."""
    if len(problems) <= MAX_PROBLEMS:
        return list(problems)
    rest = problems[MAX_PROBLEMS:]
    files = sorted({problem.file for problem in rest})
    return [*problems[:MAX_PROBLEMS], Problem(kind="more", message=f"{len(rest)} more, in {listed(files)}.")]


def listed(names: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
