"""What the rollouts of a pool state, side by side. A program computes it, and it judges nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Camp:
    """The rollouts that give one value. Those that give none have the value `absent`."""

    value: str
    rollouts: Sequence[str]


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    """One statement, across the pool."""

    id: str
    claim: str
    """What is stated, and where."""
    camps: Sequence[Camp]
    """The largest first."""
    entropy: float
    """In bits: 0 for a consensus."""
    folded: Sequence["Claim"] = ()
    """The disputes that follow from this one."""
    in_inputs: str = ""
    """Where an agreed figure occurs in the inputs, or that it was not found. Empty if it was not sought."""
    feeds: Sequence[str] = ()
    """Up to three formulas that read it, then the one in which the first of them ends."""


@dataclass(frozen=True, kw_only=True)
class Survey:
    """The claims of a pool, the most important first."""

    disputed: Sequence[Claim]
    agreed: Sequence[Claim]
    unaligned: Sequence[str]
    """What differs, or may differ, but could not be set side by side."""
    identical: bool
    """Every rollout delivered the same bytes."""
    agreement: Mapping[str, float]
    """How far each rollout sides with the others, from 0 to 1. It is no measure of being right."""

    def table(self) -> str:
        """Everything, a claim a line, in columns parted by tabs."""
        lines = [f"{len(self.disputed):,} disputed, {len(self.agreed):,} agreed"]
        lines += (f"unaligned\t{note}" for note in self.unaligned)
        for dispute in self.disputed:
            lines += ("\t".join(_columns(claim)) for claim in (dispute, *dispute.folded))
        lines += ("\t".join(_columns(claim)) for claim in self.agreed)
        return "\n".join([*lines, ""])


def _columns(claim: Claim) -> Iterator[str]:
    yield claim.id
    yield claim.claim
    if claim.camps[1:]:
        yield from (f"{camp.value} [{' '.join(camp.rollouts)}]" for camp in claim.camps)
        yield f"{claim.entropy:g} bits"
    else:
        yield claim.camps[0].value
    if claim.in_inputs:
        yield f"inputs: {claim.in_inputs}"
    if claim.feeds:
        yield f"feeds: {', '.join(claim.feeds)}"
