"""A task: its spec, its input files and its pool of rollouts."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

Part = Literal["spec", "workspace", "deliverables", "trajectories"]


@dataclass(frozen=True, kw_only=True, slots=True)
class TaskFile:
    path: str
    """As a model sees it, such as `rollouts/r1/deliverables/memo.docx`."""
    source: Path
    part: Part
    rollout: str | None
    size: int
    digest: str
    executable: bool


def deliverables_folder(rollout: str) -> str:
    return f"rollouts/{rollout}/deliverables"


def digest_of(files: Iterable[TaskFile]) -> str:
    return hashlib.sha256(ascii(sorted((file.path, file.digest) for file in files)).encode()).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    spec_path: str
    files: Mapping[str, TaskFile]
    rollouts: Mapping[str, Path]
    """Each rollout's name, and where it came from."""
    sources: Sequence[Path]
    """The files and folders that the user named. Nothing is ever written there."""
    warnings: Sequence[str]

    def deliverables(self, rollout: str) -> Mapping[str, TaskFile]:
        """A rollout's deliverables, by their paths within its folder."""
        return self._deliverables[rollout]

    @property
    def has_deliverables(self) -> bool:
        return any(self._deliverables.values())

    @cached_property
    def _deliverables(self) -> dict[str, dict[str, TaskFile]]:
        found: dict[str, dict[str, TaskFile]] = {name: {} for name in self.rollouts}
        for file in self.files.values():
            if file.part == "deliverables" and file.rollout:
                found[file.rollout][file.path.removeprefix(f"{deliverables_folder(file.rollout)}/")] = file
        return found
