"""A protocol that has been validated, with its plugins bound."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from veriharness.interfaces.role import Role
from veriharness.interfaces.rule import Rule
from veriharness.protocol.models import ContextSpec, Outcome, Protocol, StageSpec
from veriharness.protocol.records import RecordShape
from veriharness.protocol.source import dump_yaml


@dataclass(frozen=True, kw_only=True)
class StagePlan:
    name: str
    spec: StageSpec
    role: Role
    options: BaseModel
    shape: RecordShape
    prompt: str | None
    context: str
    after: frozenset[str]
    """Every stage that it waits for, directly or not."""


@dataclass(frozen=True, kw_only=True)
class ContextPlan:
    name: str
    spec: ContextSpec
    stages: Sequence[StagePlan]
    """Those that use a model, in order."""

    @property
    def delivers(self) -> bool:
        return any(stage.role.delivers for stage in self.stages)


@dataclass(frozen=True, kw_only=True)
class Plan:
    protocol: Protocol
    stages: Mapping[str, StagePlan]
    """Each after those that it reads."""
    contexts: Mapping[str, ContextPlan]
    rules: Sequence[tuple[Rule, BaseModel]]
    delivery: str | None
    """The stage that delivers."""

    @property
    def decision(self) -> str | None:
        return self.protocol.adjudication.decision

    @property
    def outcomes(self) -> frozenset[Outcome]:
        """Those that are both allowed and possible."""
        allowed = frozenset(self.protocol.adjudication.outcomes)
        return allowed if self.delivery else allowed & {"selected"}

    def as_data(self) -> dict[str, Any]:
        return self.protocol.model_dump(by_alias=True, exclude_unset=True)

    def as_yaml(self) -> str:
        """The protocol as one file that needs no other."""
        return dump_yaml(self.as_data())

    def digest(self) -> str:
        """What must be the same to resume. Limits may change."""
        data = self.as_data()
        data.pop("description", None)
        for stage in data["stages"].values():
            stage.pop("limits", None)
        return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
