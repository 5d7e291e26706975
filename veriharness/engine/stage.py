"""What a role is given, and how a stage fans out into such items."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import combinations
from random import Random
from typing import Any

from pydantic import BaseModel

from veriharness.engine.bench import Bench
from veriharness.engine.context import Context
from veriharness.engine.desk import Scope
from veriharness.engine.errors import StageError
from veriharness.engine.state import Run
from veriharness.engine.transcript import Verdict
from veriharness.interfaces.check import Check
from veriharness.interfaces.reader import Problem
from veriharness.interfaces.role import Stage
from veriharness.interfaces.survey import Survey
from veriharness.protocol.models import ContextSpec
from veriharness.protocol.plan import StagePlan
from veriharness.protocol.records import RecordShape
from veriharness.protocol.templates import condition_template, render
from veriharness.protocol.validation import POOL_ITEMS, list_path
from veriharness.runs.files import write_atomically
from veriharness.survey import survey_pool

MAX_ITEMS = 10_000


def template_variables(run: Run, plan: StagePlan, rollouts: Sequence[str], item: Any) -> dict[str, Any]:
    return {
        "task": {"name": run.job.task.name, "spec": run.job.spec},
        "rollouts": list(rollouts),
        "item": item,
        "options": plan.options.model_dump(),
        "records": {name: run.records[name] for name in plan.spec.reads},
    }


def holds(run: Run, plan: StagePlan, rollouts: Sequence[str], item: Any) -> bool:
    """Whether the stage's `when` is true."""
    return bool(
        render(condition_template(str(plan.spec.when)), template_variables(run, plan, rollouts, item))
    )


def items(run: Run, plan: StagePlan) -> list[tuple[Any, list[str]]]:
    """Each `for_each` item, with the rollouts that it sees."""
    names, for_each = list(run.job.task.rollouts), plan.spec.for_each
    found: list[tuple[Any, list[str]]]
    if for_each is None:
        found = [(None, names)]
    elif for_each == "rollouts":
        found = [(name, [name]) for name in names]
    elif for_each == "pairs":
        found = [(list(pair), list(pair)) for pair in combinations(names, 2)]
    else:
        value: Any = run.records
        for key in list_path(for_each):
            value = value.get(key) if isinstance(value, Mapping) else value
        if not isinstance(value, list | None):
            raise StageError(f"`for_each: {for_each}` is not a list in the record that was submitted.")
        found = [(item, names) for item in value or ()]
    if len(found) * plan.spec.repeat > MAX_ITEMS:
        raise StageError(f"it fans out into more than the limit of {MAX_ITEMS:,} contexts.")
    return found


def count_pool_items(plan: StagePlan, rollouts: int) -> int:
    """How far a stage fans out, where that is known before the run."""
    sizes: dict[str | None, int] = dict(
        zip(POOL_ITEMS, (rollouts, rollouts * (rollouts - 1) // 2), strict=True)
    )
    return sizes.get(plan.spec.for_each, 1) * plan.spec.repeat


class RunningStage(Stage):
    def __init__(
        self,
        run: Run,
        plan: StagePlan,
        label: str,
        rollouts: Sequence[str],
        item: Any,
        context: Context | None,
    ) -> None:
        self.name = plan.name
        self.options = plan.options
        self.rollouts = tuple(rollouts)
        sees = run.job.plan.protocol.contexts.get(plan.context, ContextSpec()).sees
        self._scope = Scope(
            sees=sees, rollouts=self.rollouts, reads=plan.spec.reads, out="read" if "out" in sees else None
        )
        self.spec = run.job.spec if "spec" in sees else ""
        self.files = [file.path for file in self._scope.files(run.job.task)]
        self.test_command = run.job.test_command
        self.item = deepcopy(item)
        self.records = {name: deepcopy(run.records[name]) for name in plan.spec.reads}
        self.random = Random(f"{run.job.seed}/{label}")
        self.verdict: Verdict | None = None
        """On its last submission."""
        self._run = run
        self._plan = plan
        self._label = label
        self._context = context
        self._asked = False
        self._forks: dict[str, RunningStage] = {}
        has_namesake = plan.role.uses_model or label in run.job.plan.contexts
        self._bench = Bench(
            run, plan.name, plan.context, f"{label}.own.0" if has_namesake else label, self._scope
        )

    @classmethod
    def fresh(
        cls, run: Run, plan: StagePlan, label: str, rollouts: Sequence[str], item: Any, shape: RecordShape
    ) -> "RunningStage":
        """In a context of its own."""
        context = None
        if plan.role.uses_model:
            context = Context(run, run.job.plan.contexts[plan.context], label, rollouts, {plan.name: shape})
        return cls(run, plan, label, rollouts, item, context)

    async def ask(self, prompt: str | None = None) -> dict[str, Any]:
        if self._context is None:
            raise StageError(f"the role '{self._plan.role.name}' asks a model, but has `uses_model = False`.")
        if prompt is None:
            prompt = render(
                self._plan.prompt or "", template_variables(self._run, self._plan, self.rollouts, self.item)
            )
        first, self._asked = not self._asked, True
        self.verdict = await self._context.ask(self._plan, prompt, first=first)
        return deepcopy(self.verdict.record or {})

    def fork(self, label: str, *, rollouts: Sequence[str], record: type[BaseModel]) -> Stage:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", label) or label in self._forks:
            raise StageError(f"the fork label {label!r} must be new, and up to 40 letters, digits, - and _.")
        if unseen := [name for name in rollouts if name not in self.rollouts]:
            raise StageError(
                f"the fork {label} names {unseen[0]!r}, which is not one of this stage's rollouts."
            )
        if self._plan.role.delivers:
            raise StageError("a stage that delivers cannot fork.")
        name = f"{self._label}.{label}"
        self._forks[label] = self.fresh(self._run, self._plan, name, rollouts, self.item, RecordShape(record))
        return self._forks[label]

    async def run(self, command: str) -> Check:
        return await self._bench.run(command)

    async def inspect(self, path: str) -> tuple[Check, Sequence[Problem]]:
        return await self._bench.inspect(path)

    async def survey(self) -> Survey:
        if "deliverables" not in self._scope.sees:
            raise StageError("a survey needs a context that sees `deliverables`.")
        task, store, inputs = self._run.job.task, self._run.snapshot.store, "workspace" in self._scope.sees
        return await asyncio.to_thread(survey_pool, task, store, self.rollouts, inputs=inputs)

    def attach(self, name: str, text: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,80}", name):
            raise StageError(f"the attachment's name {name!r} must be a plain file name.")
        item = self._label.removeprefix(self.name).removeprefix(".")
        path = "/".join(filter(None, ("records", self.name, item, name)))
        write_atomically(self._run.folder.path / path, text)
        return path

    async def close(self) -> None:
        for fork in self._forks.values():
            await fork.close()
        await self._bench.close()

    def warn(self, message: str) -> None:
        self._run.warn(f"{self._label}: {message}")
