"""What the verifying roles submit. The descriptions are part of the prompt."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True)


class Citation(Strict):
    check: str
    """The id that follows the word `check` at the start of a tool result."""
    quote: str = ""
    """One short, unbroken passage copied from that result. An image needs none."""


class Candidate(Strict):
    value: str
    """`absent` for rollouts that leave the claim out."""
    rollouts: list[str]
    right: bool = False
    """True for the candidate that the evidence supports."""


class Dispute(Strict):
    claim: str
    """What the rollouts differ on."""
    candidates: list[Candidate]
    verdict: Literal["resolved", "all-wrong", "unresolved"]
    conclusion: str
    """What is right, and why."""
    evidence: list[Citation] = Field(default_factory=list)
    covers: list[str] = Field(default_factory=list)
    """If you were given a claim table: the ids that this finding examines."""


class Resolution(Strict):
    findings: list[Dispute]
    notes: str = ""


class Challenge(Strict):
    claim: str
    """What all the rollouts state, assume or leave out."""
    kind: Literal["value", "reading", "omission"]
    hypothesis: str
    """How that could be wrong."""
    verdict: Literal["holds", "refuted", "unresolved"]
    """On the rollouts' claim, not on the hypothesis: `refuted` means that they are all wrong."""
    conclusion: str
    evidence: list[Citation] = Field(default_factory=list)
    covers: list[str] = Field(default_factory=list)
    """If you were given a claim table: the ids that this finding examines."""


class Challenges(Strict):
    findings: list[Challenge]
    notes: str = ""


class PlannedChange(Strict):
    change: str
    """What to change, where, from what to what."""
    files: list[str]
    """Each of the base's deliverables that this changes, and any that it adds. For a patch, the patch file."""
    evidence: list[Citation] = Field(default_factory=list)


class OpenClaim(Strict):
    claim: str
    readings: list[str]
    prefer: str
    """The reading that is likelier, and why."""
    files: list[str] = Field(default_factory=list)
    """The base's deliverables in which the claim should be noted as open, if any has room for that."""


class Decision(Strict):
    base: str | None
    """A rollout's name, or null to rebuild from the inputs."""
    plan: list[PlannedChange] = Field(default_factory=list)
    unresolved: list[OpenClaim] = Field(default_factory=list)
    notes: str = ""
    """For the person who gets the result: why this base, in a few sentences."""


class Change(Strict):
    file: str
    change: str


class Skipped(Strict):
    change: str
    reason: str


class Delivery(Strict):
    changes: list[Change]
    skipped: list[Skipped] = Field(default_factory=list)
    notes: str = ""


class Objection(Strict):
    fault: str
    """What is wrong with the revision, and where."""
    evidence: list[Citation] = Field(default_factory=list)


class Acceptance(Strict):
    accept: bool
    objections: list[Objection] = Field(default_factory=list)
    notes: str = ""
