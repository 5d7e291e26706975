"""Runs a finished run's checks again, with no model: once on the task's files, and once without them."""

import asyncio
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from veriharness.engine.bindings import choose_sandbox
from veriharness.engine.desk import OUT, Desk, Scope
from veriharness.engine.evidence import citations, quotes
from veriharness.engine.limits import Limits
from veriharness.engine.tools import CheckTools, inspect_file
from veriharness.errors import InputError
from veriharness.interfaces.check import Check
from veriharness.interfaces.event import Event
from veriharness.interfaces.sandbox import SandboxSpec, Shell
from veriharness.protocol.skills import load_library
from veriharness.registry import Registry
from veriharness.runs.files import empty_folder, remove_folder
from veriharness.runs.folder import REJECTED, RunFolder
from veriharness.runs.journal import JOURNAL, read_journal
from veriharness.runs.origin import Origin, read_origin
from veriharness.runs.result import Result
from veriharness.task.snapshot import Snapshot, copy_file
from veriharness.threads import to_the_end
from veriharness.views.store import ViewStore


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """A citation that did not stand up."""

    kind: Literal["gone", "unfounded"]
    """`gone`: the quote no longer appears. `unfounded`: it appears even with the task's files hidden."""
    where: str
    check: str
    command: str
    quote: str


@dataclass(frozen=True, kw_only=True)
class Audit:
    citations: int
    doubts: Sequence[Doubt]
    changed_files: Sequence[str]
    """The task's files that were added, removed or changed since the run."""

    @property
    def passed(self) -> bool:
        return not self.doubts and not self.changed_files


async def audit(
    folder: Path, registry: Registry, *, task: Path | None = None, sandbox: str | None = None
) -> Audit:
    """The sandbox is never taken from the run folder, which may be someone else's."""
    origin = read_origin(folder)
    result = RunFolder(folder, ()).result()
    if result is None:
        raise InputError(f"{folder} has no result yet. Resume the run first.")
    if not (task or origin.task).exists():
        raise InputError(
            f"The run's task, {task or origin.task}, is not there. Say where it is now with --task."
        )
    origin = origin.model_copy(update={"task": task or origin.task})
    pool = await asyncio.to_thread(origin.load_task)
    cited = list(citations(result.records))
    steps = _steps(folder, {citation["check"] for _, citation in cited})
    work = Path(tempfile.mkdtemp(prefix="vh-"))
    try:
        with closing(
            Snapshot(pool, ViewStore(registry.readers.values(), work / "views"), work / "task")
        ) as snapshot:
            await snapshot.take()
            rerun = _Rerun(registry, origin, result, snapshot, sandbox)
            shown, hidden = [
                await rerun.checks(steps, work / name, hide=name == "hidden") for name in ("shown", "hidden")
            ]
    finally:
        remove_folder(work)
    now = {path: file.digest for path, file in pool.files.items()}
    return Audit(
        citations=len(cited),
        doubts=list(_doubts(cited, result, shown, hidden)),
        changed_files=sorted(
            path for path in now.keys() | origin.digests.keys() if now.get(path) != origin.digests.get(path)
        ),
    )


def _check_of(event: Event) -> Mapping[str, Any] | None:
    return (
        event.data
        if event.kind == "check"
        else event.data.get("check")
        if event.kind == "tool_result"
        else None
    )


def _steps(folder: Path, cited: set[str]) -> list[list[Event]]:
    """For each context: its cited checks, and every command before one, since that may have written what it reads."""
    contexts: dict[str | None, list[Event]] = {}
    for event, _ in read_journal(folder / JOURNAL):
        check = _check_of(event)
        if event.kind == "scope" or (check and (check["id"] in cited or check["tool"] == "bash")):
            contexts.setdefault(event.context, []).append(event)
    for events in contexts.values():
        while events and (_check_of(events[-1]) or {}).get("id") not in cited:
            events.pop()
    return list(contexts.values())


def _doubts(
    cited: Sequence[tuple[str, Mapping[str, Any]]],
    result: Result,
    shown: Mapping[str, Check],
    hidden: Mapping[str, Check],
) -> Iterator[Doubt]:
    def stands(citation: Mapping[str, Any], checks: Mapping[str, Check]) -> bool:
        check = checks.get(citation["check"])
        return check is not None and (check.is_image or quotes(str(citation.get("quote") or ""), check))

    for where, citation in cited:
        if not stands(citation, shown) or stands(citation, hidden):
            yield Doubt(
                kind="unfounded" if stands(citation, shown) else "gone",
                where=where,
                check=citation["check"],
                command=result.checks.get(citation["check"], "(no such check)"),
                quote=str(citation.get("quote") or ""),
            )


class _Rerun:
    def __init__(
        self, registry: Registry, origin: Origin, result: Result, snapshot: Snapshot, sandbox: str | None
    ) -> None:
        self._registry = registry
        self._origin = origin
        self._result = result
        self._snapshot = snapshot
        self._sandbox = sandbox
        self._library = load_library(origin.skills, registry)
        self._limits = Limits.parse(origin.limits).for_sandbox()

    def _open_shell(self, root: Path, writable: Sequence[str]) -> Shell:
        sandbox = choose_sandbox(self._sandbox, self._origin.image, self._registry)
        image = self._origin.image if sandbox.takes_image else None
        code = self._registry.code_paths
        return sandbox.open(
            SandboxSpec(root=root, writable=writable, code=code, limits=self._limits, image=image)
        )

    async def checks(
        self, contexts: Sequence[Sequence[Event]], work: Path, *, hide: bool
    ) -> dict[str, Check]:
        made: dict[str, Check] = {}
        for number, events in enumerate(contexts):
            desk: Desk | None = None
            try:
                for event in events:
                    if event.kind == "scope":
                        previous, desk = desk, self._desk(work / str(number), Scope(**event.data), hide=hide)
                        if previous:
                            await previous.close()
                        await to_the_end(self._lay_out, desk, previous, hide=hide)
                    elif desk and (check := _check_of(event)):
                        made[check["id"]] = await self._run(desk, check)
            finally:
                if desk:
                    await desk.close()
        return made

    def _desk(self, root: Path, scope: Scope, *, hide: bool) -> Desk:
        scope = replace(
            scope,
            sees=() if hide else scope.sees,
            rollouts=[name for name in scope.rollouts if name in self._snapshot.task.rollouts],
            skills=[name for name in scope.skills if name in self._library],
            reads=[name for name in scope.reads if name.replace("-", "_").isidentifier()],
        )
        return Desk(root, self._snapshot, scope, self._open_shell)

    def _lay_out(self, desk: Desk, previous: Desk | None, *, hide: bool) -> None:
        result, task = self._result, self._snapshot.task
        revision = result.folder / REJECTED if (result.folder / REJECTED).is_dir() else result.deliverables
        desk.lay_out(self._library, {} if hide else desk.scope.folders(result.folder, revision))
        if desk.scope.out == "write" and not (previous and previous.scope.out == "write"):
            empty_folder(desk.root / OUT)
            base = (
                task.deliverables(result.base)
                if result.base and result.base in task.rollouts and not hide
                else {}
            )
            for name, file in base.items():
                copy_file(
                    self._snapshot.folder / file.path, desk.root / OUT / name, executable=file.executable
                )

    async def _run(self, desk: Desk, check: Mapping[str, Any]) -> Check:
        if check["tool"] == "inspect":
            path = check["arguments"]["path"]
            text = (
                (await asyncio.to_thread(inspect_file, self._snapshot, path))[0].text
                if path in desk.files
                else ""
            )
            return Check(id=check["id"], command=check["command"], output=text)
        tools = CheckTools([check["tool"]], desk, self._limits, warn=lambda _: None)
        output = await tools.run(check["tool"], check["arguments"])
        # A later command may look into the file in which a long output is kept.
        tools.keep_whole(output, check["id"])
        return Check(id=check["id"], command=output.command, output=output.text, is_image=bool(output.images))
