"""Where a run's files came from, and how its commands ran. An audit starts from this."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from veriharness.errors import InputError
from veriharness.task.loading import load_folder, load_loose
from veriharness.task.model import Task

ORIGIN = "origin.json"


class Origin(BaseModel):
    task: Path
    rollouts: list[Path] | None
    inputs: Path | None
    allow_paths: list[Path]
    skills: str | None
    image: str | None
    limits: dict[str, Any] = {}
    digests: dict[str, str] = {}
    """Of each of the task's files."""

    def load_task(self) -> Task:
        if self.rollouts is not None:
            return load_loose(self.task, self.inputs, self.rollouts, self.allow_paths)
        if self.inputs:
            raise InputError(
                "--inputs goes with --task FILE. In a task folder, the inputs are in workspace/."
            )
        return load_folder(self.task, self.allow_paths)

    def settled(self, task: Task, limits: dict[str, Any]) -> "Origin":
        """Valid from any working folder."""
        return Origin(
            task=self.task.absolute(),
            rollouts=None if self.rollouts is None else [path.absolute() for path in self.rollouts],
            inputs=self.inputs.absolute() if self.inputs else None,
            allow_paths=[path.absolute() for path in self.allow_paths],
            skills=self.skills if self.skills in (None, "none") else str(Path(self.skills or "").absolute()),
            image=self.image,
            limits=limits,
            digests={path: file.digest for path, file in task.files.items()},
        )


def read_origin(folder: Path) -> Origin:
    try:
        return Origin.model_validate_json((folder / ORIGIN).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{folder} has no readable {ORIGIN}. Give the folder of a run.") from error
