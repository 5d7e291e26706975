"""A rule accepts or rejects a decision or a delivery."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from veriharness.interfaces.options import NoOptions
from veriharness.interfaces.reader import Problem
from veriharness.interfaces.sandbox import CommandResult
from veriharness.interfaces.view import View


class Review(ABC):
    """What a rule is shown. Its folders are the host's copies: regular files only, and not to be changed."""

    options: Any
    """The rule's `Options`, as the protocol set them."""
    decision: Mapping[str, Any] | None
    """The record that names the base and holds the plan."""
    record: Mapping[str, Any]
    """The submission under review."""
    base: Path | None
    """The base's deliverables; None when rebuilding."""
    delivered: Path | None
    """A copy of `out/`; None when a decision is under review."""
    changed_files: Sequence[str]
    """The paths added, removed or changed between `base` and `delivered`."""

    @abstractmethod
    async def view(self, path: Path) -> View:
        """The view of a file in `base` or `delivered`."""

    @abstractmethod
    async def problems(self, path: Path) -> Sequence[Problem]:
        """What the file's reader finds wrong. Raises `UnreadableError` if it cannot tell."""

    @abstractmethod
    async def parts(self, path: Path) -> Mapping[str, str]:
        """The file's parts, by its reader. Raises `UnreadableError` if it cannot tell."""

    @abstractmethod
    async def run(self, command: str) -> CommandResult:
        """Run a command in a new sandbox with `spec/`, `workspace/`, `base/`, `out/` and `scratch/`."""

    @abstractmethod
    def warn(self, message: str) -> None:
        """Tell the user something, such as what could not be checked, without rejecting the submission."""


class Rule(ABC):
    """A check that a submission must pass. Its problems go back to the model."""

    name: str
    Options: type[BaseModel] = NoOptions
    reviews: Literal["decision", "delivery"] = "delivery"

    @abstractmethod
    async def check(self, review: Review) -> list[Problem]:
        """Return what is wrong, each worded so that the model can put it right."""
