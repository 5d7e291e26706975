"""One conversation: what it sees, what it is told, and its exchanges with the model."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from veriharness.engine import prompts
from veriharness.engine.briefing import briefing
from veriharness.engine.delivery import seed_out
from veriharness.engine.desk import OUT, Desk, Scope
from veriharness.engine.errors import StageError
from veriharness.engine.evidence import cited_checks
from veriharness.engine.loop import RUNNING_OUT, ToolLoop
from veriharness.engine.state import Run
from veriharness.engine.submission import Gate
from veriharness.engine.tools import CheckTools, submit_name, tool_definitions
from veriharness.engine.transcript import Exchange, Verdict
from veriharness.interfaces.check import Check
from veriharness.interfaces.model import Message
from veriharness.protocol.plan import ContextPlan, StagePlan
from veriharness.protocol.records import RecordShape
from veriharness.protocol.skills import select_skills
from veriharness.text import counted
from veriharness.threads import to_the_end


class Context:
    def __init__(
        self,
        run: Run,
        plan: ContextPlan,
        name: str,
        rollouts: Sequence[str],
        shapes: Mapping[str, RecordShape],
    ) -> None:
        self.name = name
        self._run = run
        self._plan = plan
        self._scope = Scope(sees=plan.spec.sees, rollouts=rollouts)
        self._shapes = shapes
        self._model = run.job.models[plan.name]
        self._transcript = run.transcript(name)
        self._asked = 0
        self._inherited: dict[str, Check] = {}
        """The checks that the records given to it cite."""
        self._files = self._scope.files(run.job.task)
        self._one_at_a_time = asyncio.Lock()

    async def ask(self, stage: StagePlan, instructions: str, *, first: bool) -> Verdict:
        """The verdict on the stage's next record. On resume, what the journal holds is not asked again."""
        async with self._one_at_a_time:
            index, self._asked = self._asked, self._asked + 1
            prompt = self._prepare(stage, instructions, first=first)
            exchanges = self._transcript.exchanges
            if index < len(exchanges) - 1 and not exchanges[index].verdict:
                raise StageError("it failed before this run was resumed, and its context has moved on.")
            if index >= len(exchanges) or not exchanges[index].verdict or exchanges[index].unanswered:
                async with self._run.conversing():
                    await self._converse(stage, prompt if index >= len(exchanges) else None, first=first)
            return self._conclude(exchanges[index])

    def _prepare(self, stage: StagePlan, instructions: str, *, first: bool) -> str:
        """Take on the stage's skills and records, and word its prompt."""
        job = self._run.job
        records = {name: self._run.records[name] for name in stage.spec.reads} if first else {}
        cited = cited_checks(records, self._run.checks) if records else {}
        self._inherited |= cited
        wanted = select_skills(job.skills, stage.spec.skills, (file.path for file in self._files))
        new_skills = [skill for skill in wanted if skill.name not in self._scope.skills]
        self._scope = replace(
            self._scope,
            skills=[*self._scope.skills, *(skill.name for skill in new_skills)],
            reads=list(dict.fromkeys([*self._scope.reads, *stage.spec.reads])),
            out="write" if stage.role.delivers else "read" if self._sees_delivery else None,
        )
        return prompts.host_prompt(
            "stage",
            stage=stage.name,
            instructions=instructions,
            skills=prompts.describe_skills(new_skills),
            records=prompts.describe_records(records),
            checks=prompts.describe_checks(cited.values()),
            outcomes=job.outcomes if stage.name == job.plan.decision else None,
            delivers=stage.role.delivers and first,
            base=self._run.base,
            submit=submit_name(stage.name),
        )

    async def _converse(self, stage: StagePlan, prompt: str | None, *, first: bool) -> None:
        run, transcript = self._run, self._transcript
        run.budget.check()
        open_shell = partial(run.open_shell, self._plan.name)
        desk = Desk(run.context_folder(self.name), run.snapshot, self._scope, open_shell)
        try:
            await to_the_end(self._lay_out, desk, seed=stage.role.delivers and first and prompt is not None)
            if not transcript.messages:
                await self._open(stage, desk)
            if prompt is not None:
                while transcript.exchanges and (calls := transcript.exchanges[-1].unanswered):
                    transcript.answer(
                        Message(role="tool", call_id=calls[0].id, text="Not run: that stage has ended.")
                    )
                transcript.set_scope(stage.name, self._scope)
                transcript.begin(stage.name, prompt)
            exchange = transcript.exchanges[-1]
            turns, seconds = run.job.limits.for_stage(stage.spec.limits)
            gate = Gate(run, stage, self._shapes[stage.name], exchange, desk.root, self._citable)
            await ToolLoop(
                transcript=transcript,
                exchange=exchange,
                model=self._model,
                caller=run.caller,
                budget=run.budget,
                tools=CheckTools(
                    self._plan.spec.tools, desk, run.job.limits.for_sandbox(), run.warn, self._model
                ),
                judge=gate.judge,
                max_turns=turns,
                seconds=seconds,
            ).run()
        finally:
            await desk.close()

    def _citable(self) -> Mapping[str, Check]:
        return self._inherited | self._transcript.checks

    def _lay_out(self, desk: Desk, *, seed: bool) -> None:
        run = self._run
        desk.lay_out(run.job.skills, self._scope.folders(run.folder.path, run.delivered))
        if seed:
            seed_out(run, desk.root / OUT)

    @property
    def _sees_delivery(self) -> bool:
        return "out" in self._plan.spec.sees and not self._plan.delivers

    async def _open(self, stage: StagePlan, desk: Desk) -> None:
        tools, evidence = self._plan.spec.tools, self._run.job.plan.protocol.adjudication.evidence
        self._transcript.open(
            stage.name,
            system=prompts.host_prompt("system", tools=tools, evidence=evidence),
            tools=tool_definitions(tools, self._shapes, self._model),
            briefing=await briefing(self._run, desk, tools, self._model),
        )

    def _conclude(self, exchange: Exchange) -> Verdict:
        assert exchange.verdict is not None
        where = exchange.stage if self.name == self._plan.name else self.name
        for warning in exchange.verdict.warnings:
            self._run.warn(f"{where}: {warning}")
        for reason in sorted(exchange.nudges & RUNNING_OUT.keys()):
            self._run.warn(f"{where}: the model ran low on {RUNNING_OUT[reason]} and was told to submit.")
        if restarts := self._transcript.restarts:
            self._run.warn(
                f"{self.name}: the context window overflowed, and restarted {counted(restarts, 'time')}."
            )
        return exchange.verdict
