"""Which of the rollouts' files stand for one another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from veriharness.task.model import Task, TaskFile, deliverables_folder


@dataclass(frozen=True)
class Version:
    file: TaskFile
    rollouts: Sequence[str]


@dataclass(frozen=True)
class Deliverable:
    files: Mapping[str, TaskFile]
    """By rollout, for those that delivered it."""

    @cached_property
    def names(self) -> dict[str, str]:
        return {r: f.path.removeprefix(f"{deliverables_folder(r)}/") for r, f in self.files.items()}

    @cached_property
    def title(self) -> str:
        name, count = Counter(self.names.values()).most_common(1)[0]
        suffixes = {_suffix(name) for name in self.names.values()}
        if count > 1 or len(self.files) == 1:
            return name
        return f"*{suffixes.pop()}" if len(suffixes) == 1 else "*"

    @cached_property
    def versions(self) -> list[Version]:
        holders = defaultdict(list)
        for rollout, file in self.files.items():
            holders[file.digest].append(rollout)
        return [Version(self.files[rollouts[0]], rollouts) for rollouts in holders.values()]


def align_files(task: Task, rollouts: Sequence[str]) -> list[Deliverable]:
    """By path; then by name, by suffix and by being the only file, wherever that leaves no choice."""
    by_path: dict[str, dict[str, TaskFile]] = defaultdict(dict)
    for rollout in rollouts:
        for path, file in task.deliverables(rollout).items():
            by_path[path][rollout] = file
    likenesses: list[Callable[[str], str]] = [lambda path: PurePosixPath(path).name.casefold(), _suffix]
    if all(len(task.deliverables(rollout)) <= 1 for rollout in rollouts):
        likenesses.append(lambda path: "")
    for likeness in likenesses:
        alike = defaultdict(list)
        for path, files in by_path.items():
            if len(files) < len(rollouts):
                alike[likeness(path)].append(path)
        for first, *rest in alike.values():
            holders = [rollout for path in (first, *rest) for rollout in by_path[path]]
            if len(set(holders)) == len(holders):
                for path in rest:
                    by_path[first] |= by_path.pop(path)
    order = {rollout: index for index, rollout in enumerate(rollouts)}
    return [
        Deliverable({rollout: files[rollout] for rollout in sorted(files, key=order.__getitem__)})
        for _, files in sorted(by_path.items())
    ]


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
