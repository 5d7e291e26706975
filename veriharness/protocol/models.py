"""The shape of a protocol. The descriptions are what an editor shows."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

VERSION = 1
NAME_PATTERN = r"^[A-Za-z][A-Za-z0-9_-]{0,47}$"

Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Sight = Literal["spec", "workspace", "deliverables", "trajectories", "out"]
ToolName = Literal["bash", "read"]
Outcome = Literal["selected", "revised", "rebuilt"]


class _Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, use_attribute_docstrings=True)


class ContextSpec(_Spec):
    """What cannot change within one conversation."""

    sees: list[Sight] = ["spec", "workspace", "deliverables", "trajectories"]
    """What it may look at. `out` is the delivery, for a context that comes after it."""
    tools: list[ToolName] = ["bash", "read"]
    """With none, no sandbox starts and the views go into the prompt."""
    model: Name | None = None
    """An alias that the caller must bind, as in --model ALIAS=MODEL."""
    sandbox: Name | None = None
    """An alias that the caller must bind, as in --sandbox ALIAS=NAME."""


class StageLimits(_Spec):
    """For each conversation of the stage. The caller's limits come first."""

    turns: int | None = Field(default=None, ge=1)
    """Model calls."""
    seconds: float | None = Field(default=None, gt=0)
    """Time, tools included."""


class StageSpec(_Spec):
    """One step, which ends in a record."""

    role: str
    """The plugin that runs it. `agent` needs only a prompt and an output schema."""
    context: Name | None = None
    """Its conversation; by default one of its own, named as the stage is."""
    reads: list[str] = []
    """The stages whose records it gets, and so waits for."""
    skills: list[str] = []
    """Globs over skill names."""
    prompt: str | None = None
    """A Jinja template over task, rollouts, item, options and records, in place of the role's."""
    prompt_file: str | None = None
    """The same in a file, relative to this one."""
    output: dict[str, Any] | None = None
    """A JSON Schema for the record, in place of the role's."""
    options: dict[str, Any] = Field(default={}, alias="with")
    """The role's options."""
    limits: StageLimits = StageLimits()
    when: str | bool = True
    """A Jinja expression. If it is false the stage is skipped, and its record is null."""
    for_each: str | None = None
    """`rollouts`, `pairs`, or a list in a record that it reads, such as `resolve.findings`."""
    repeat: int = Field(default=1, ge=1, le=100)
    """How many times to run it, or each item, in fresh contexts."""

    @property
    def fans_out(self) -> bool:
        return self.for_each is not None or self.repeat > 1


class Adjudication(_Spec):
    """How records become a deliverable."""

    decision: str | None = None
    """The stage whose record has `base`. With none, the base is null."""
    acceptance: str | None = None
    """A stage after delivery whose record has `accept`. Unless that is true, the base is delivered instead."""
    outcomes: list[Outcome] = Field(default=["selected", "revised", "rebuilt"], min_length=1)
    """What the run may end in."""
    evidence: Literal["required", "optional"] = "required"
    """Whether verdicts and plan items must cite a check. A citation that is given is always verified."""
    rules: dict[str, dict[str, Any]] = {}
    """The rules that a decision or delivery must pass, each with its options."""


class Protocol(_Spec):
    """A method of verification."""

    version: Literal[1]
    """The version of the protocol language."""
    name: str = Field(min_length=1)
    description: str = ""
    extends: str | None = None
    """A protocol's name, or a file relative to this one, to merge this into. Null removes a key."""
    contexts: dict[Name, ContextSpec] = {}
    stages: dict[Name, StageSpec] = Field(min_length=1, max_length=200)
    adjudication: Adjudication = Adjudication()
