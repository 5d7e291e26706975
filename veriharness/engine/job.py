"""All that a run starts from, validated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from veriharness.engine.limits import Limits
from veriharness.interfaces.model import Model
from veriharness.interfaces.sandbox import Sandbox
from veriharness.protocol.models import Outcome
from veriharness.protocol.plan import Plan
from veriharness.protocol.skills import Skill
from veriharness.registry import Registry
from veriharness.runs.folder import Identity
from veriharness.runs.origin import Origin
from veriharness.task.model import Task, digest_of


@dataclass(frozen=True, kw_only=True)
class Job:
    registry: Registry
    task: Task
    spec: str
    plan: Plan
    skills: Mapping[str, Skill]
    models: Mapping[str, Model]
    """For each context."""
    sandboxes: Mapping[str, Sandbox]
    """For each context that has bash."""
    default_sandbox: Callable[[], Sandbox]
    origin: Origin
    test_command: str | None
    seed: int
    limits: Limits
    max_cost: float | None
    replayed: bool
    warnings: Sequence[str]

    @property
    def outcomes(self) -> frozenset[Outcome]:
        """A pool of trajectories alone has nothing to edit."""
        return self.plan.outcomes if self.task.has_deliverables else self.plan.outcomes & {"selected"}

    def identity(self) -> Identity:
        return Identity(
            task=digest_of(self.task.files.values()),
            protocol=self.plan.digest(),
            skills=digest_of(file for skill in self.skills.values() for file in skill.files),
            model={context: model.name for context, model in self.models.items()},
            seed=self.seed,
            test_command=self.test_command,
        )
