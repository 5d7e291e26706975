"""The checks that a role makes itself, with no model. They are journaled, and not repeated on resume."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import count
from typing import Any

from veriharness.engine.desk import Desk, Scope
from veriharness.engine.errors import StageError
from veriharness.engine.state import Run
from veriharness.engine.tools import CheckTools, Output, inspect_file
from veriharness.interfaces.check import Check
from veriharness.interfaces.reader import Problem
from veriharness.threads import to_the_end


class Bench:
    def __init__(self, run: Run, stage: str, context: str, name: str, scope: Scope) -> None:
        self._run = run
        self._stage = stage
        self._context = context
        self._name = name
        self._scope = scope
        self._desk: Desk | None = None
        self._numbers = count(1)
        self._one_command = asyncio.Lock()

    async def run(self, command: str) -> Check:
        check, past = self._next()
        if past is None:
            async with self._one_command, self._run.conversing():
                self._run.budget.check()
                tools = CheckTools(
                    ["bash"], await self._open(), self._run.job.limits.for_sandbox(), self._run.warn
                )
                output = await tools.run("bash", {"command": command})
            self._keep(check, output, tool="bash", arguments={"command": command})
        return self._run.transcript(self._name).checks[check]

    async def inspect(self, path: str) -> tuple[Check, Sequence[Problem]]:
        run = self._run
        file = run.job.task.files.get(path)
        if (
            file is None
            or file.part not in self._scope.sees
            or file.rollout not in (None, *self._scope.rollouts)
        ):
            raise StageError(f"{path!r} is not one of this stage's files.")
        check, past = self._next()
        if past is None:
            async with run.conversing():
                run.budget.check()
                output, problems = await asyncio.to_thread(inspect_file, run.snapshot, path)
            past = self._keep(
                check, output, tool="inspect", arguments={"path": path}, problems=list(map(asdict, problems))
            )
        return run.transcript(self._name).checks[check], [Problem(**problem) for problem in past["problems"]]

    def _next(self) -> tuple[str, Any]:
        """The next check's id, which follows the order of asking, and what the journal holds of it."""
        check = f"{self._name}-{next(self._numbers)}"
        return check, self._run.transcript(self._name).own_checks.get(check)

    def _keep(self, check: str, output: Output, **data: Any) -> Any:
        transcript = self._run.transcript(self._name)
        if not transcript.own_checks:
            transcript.set_scope(self._stage, self._scope)
        transcript.add_own_check(self._stage, id=check, command=output.command, output=output.text, **data)
        return transcript.own_checks[check]

    async def _open(self) -> Desk:
        run = self._run
        if self._desk is None:
            self._desk = Desk(
                run.context_folder(self._name),
                run.snapshot,
                self._scope,
                partial(run.open_shell, self._context),
            )
            await to_the_end(
                self._desk.lay_out, run.job.skills, self._scope.folders(run.folder.path, run.delivered)
            )
        return self._desk

    async def close(self) -> None:
        if self._desk:
            await self._desk.close()
