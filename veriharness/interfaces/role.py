"""A role runs a stage and returns its record."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from pydantic import BaseModel

from veriharness.interfaces.check import Check
from veriharness.interfaces.options import NoOptions
from veriharness.interfaces.reader import Problem
from veriharness.interfaces.survey import Survey


class Stage(ABC):
    """What a role is given: one stage, or one item of a stage that fans out."""

    name: str
    options: Any
    """The role's `Options`, as the stage's `with` set them."""
    rollouts: Sequence[str]
    """The rollouts that this context sees, in the order shown."""
    spec: str
    """The task's text; empty if the context does not see it."""
    files: Sequence[str]
    """The task's files that it sees, such as `rollouts/r1/deliverables/memo.docx`."""
    test_command: str | None
    """The user's command for testing the repository in `workspace/`."""
    item: Any
    """The `for_each` item, else None."""
    records: Mapping[str, Any]
    """The records of the stages that it `reads`."""
    random: Random
    """Seeded from the run. A resumed run repeats `Role.run`, so take all chance from here."""

    @abstractmethod
    async def ask(self, prompt: str | None = None) -> dict[str, Any]:
        """Converse until the model submits a valid record. `prompt`, plain text, replaces the stage's."""

    @abstractmethod
    def fork(self, label: str, *, rollouts: Sequence[str], record: type[BaseModel]) -> "Stage":
        """A fresh context that sees only `rollouts` and submits a `record`. Labels are unique in a stage."""

    @abstractmethod
    async def run(self, command: str) -> Check:
        """Run a bash command in a sandbox of the role's own, with the files that the context sees."""

    @abstractmethod
    async def inspect(self, path: str) -> tuple[Check, Sequence[Problem]]:
        """What its reader finds wrong with one of `files`. Each message is a quote from the check.

        A file that does not open has one problem, of the kind `unreadable`; one that could not be examined
        has one of the kind `unchecked`.
        """

    @abstractmethod
    async def survey(self) -> Survey:
        """The claims of the rollouts that it sees, aligned and grouped by value."""

    @abstractmethod
    def attach(self, name: str, text: str) -> str:
        """Keep a file beside the record. Returns its path, which is the same for the stages that read this one."""

    @abstractmethod
    def warn(self, message: str) -> None:
        """Add to the run's warnings."""


class Role:
    """By default one conversation, which starts from `prompt` and ends in a `Record`."""

    name: str
    Options: type[BaseModel] = NoOptions
    Record: type[BaseModel] | None = None
    """None if each stage must give an `output` schema."""
    prompt: str | Path | None = None
    """A Jinja template or its file. A relative path is one in the built-in protocols' folder."""
    delivers: bool = False
    """The stage edits `out/`, and what it leaves there is the deliverable."""
    uses_model: bool = True

    async def run(self, stage: Stage) -> Mapping[str, Any]:
        """Return the stage's record, as JSON values."""
        return await stage.ask()
