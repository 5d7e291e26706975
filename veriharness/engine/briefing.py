"""A context's first message: the task, and the files that it may see."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from veriharness.engine.delivery import base_diffs
from veriharness.engine.desk import OUT, Desk
from veriharness.engine.paging import PAGE_CHARS
from veriharness.engine.prompts import fenced, host_prompt
from veriharness.engine.state import Run
from veriharness.engine.transcript import CHARS_PER_TOKEN
from veriharness.interfaces.model import Model
from veriharness.task.model import TaskFile, deliverables_folder
from veriharness.task.snapshot import view_warnings
from veriharness.text import counted, one_line

LISTED_INPUTS = 60
LISTED_OUTPUTS = 120
_MAX_INLINE_CHARS = 400_000
_ASSUMED_WINDOW = 100_000


async def briefing(run: Run, desk: Desk, tools: Sequence[str], model: Model) -> str:
    job, scope = run.job, desk.scope
    room = _inline_chars(model)
    spec = _cut(job.spec, room // 2) if "spec" in scope.sees else ""
    others = [file for file in desk.files.values() if file.path != job.task.spec_path]
    views: list[dict[str, str]] = []
    if not tools:
        rank = {name: position for position, name in enumerate(scope.rollouts)}
        paths = [file.path for file in sorted(others, key=lambda file: rank.get(file.rollout or "", -1))]
        delivered = sorted((desk.root / OUT).rglob("*")) if scope.out == "read" else []
        paths += [path.relative_to(desk.root).as_posix() for path in delivered if path.is_file()]
        views, warnings = await _inline_views(desk, paths, room - len(spec))
        for warning in warnings:
            run.warn(warning)
    shows_diffs = scope.out == "read" and "deliverables" in scope.sees and run.base in scope.rollouts
    return host_prompt(
        "briefing",
        sees=scope.sees,
        sees_delivery=scope.out == "read",
        diffs=_describe_diffs(await asyncio.to_thread(base_diffs, run)) if shows_diffs else "",
        test_command=job.test_command and fenced(job.test_command),
        tools=tools,
        spec=spec and fenced(spec),
        spec_path=job.task.spec_path,
        attachments=_listing((f for f in others if f.part == "spec"), "spec/", LISTED_INPUTS),
        inputs=_listing((f for f in others if f.part == "workspace"), "workspace/", LISTED_INPUTS),
        rollouts=_describe_rollouts(others, scope.rollouts),
        has_views=bool(desk.views),
        views=views,
    )


def _inline_chars(model: Model) -> int:
    """How much of the task's files one prompt may hold: half of the window."""
    return min(_MAX_INLINE_CHARS, (model.window or _ASSUMED_WINDOW) * CHARS_PER_TOKEN // 2)


def _cut(text: str, size: int) -> str:
    return (
        text
        if len(text) <= size
        else f"{text[:size]}\n[Cut: {len(text) - size:,} more characters are not shown.]"
    )


def _listing(files: Iterable[TaskFile], under: str, most: int) -> str:
    """The files' names; or, if they are many, the folders that hold them."""
    names = [one_line(file.path.removeprefix(under)) + " (empty)" * (not file.size) for file in files]
    if len(names) <= most:
        return ", ".join(names)
    tops = Counter(name.partition("/")[0] + "/" * ("/" in name) for name in names)
    shown = [
        f"{top} ({counted(n, 'file')})" if top.endswith("/") else top for top, n in tops.most_common(most)
    ]
    return f"{counted(len(names), 'file')}, all listed in views/index.txt: {', '.join(shown)}" + ", ..." * (
        len(tops) > most
    )


def _describe_rollouts(files: Iterable[TaskFile], rollouts: Sequence[str]) -> list[dict[str, Any]]:
    owned: dict[tuple[str | None, str], list[TaskFile]] = {}
    for file in files:
        owned.setdefault((file.rollout, file.part), []).append(file)
    most = max(3, LISTED_OUTPUTS // len(rollouts)) if rollouts else 0
    first_with: dict[tuple[tuple[str, str], ...], str] = {}
    described = []
    for name in rollouts:
        folder = f"{deliverables_folder(name)}/"
        deliverables = owned.get((name, "deliverables"), [])
        twin = first_with.setdefault(
            tuple((f.path.removeprefix(folder), f.digest) for f in deliverables), name
        )
        described.append(
            {
                "name": one_line(name),
                "deliverables": _listing(deliverables, folder, most),
                "trajectory": _listing(
                    owned.get((name, "trajectories"), []), f"rollouts/{name}/trajectory/", 3
                ),
                "same_as": one_line(twin) if deliverables and twin != name else None,
            }
        )
    return described


async def _inline_views(
    desk: Desk, paths: Sequence[str], budget: int
) -> tuple[list[dict[str, str]], list[str]]:
    """For a context with no tools: the views, each cut to an equal share, and warnings."""
    store, share = desk.snapshot.store, budget // max(len(paths), 1)
    views, warnings, shortened = [], [], 0
    for path in paths:
        conversion = await asyncio.to_thread(store.convert, desk.root / path)
        text = await asyncio.to_thread(conversion.path.read_text, "utf-8")
        views.append({"path": one_line(path), "text": fenced(_cut(text, share))})
        warnings += view_warnings(path, conversion)
        shortened += len(text) > share
    if shortened:
        warnings.append(
            f"{counted(shortened, 'file')} had to be cut to {share:,} characters to fit a prompt."
        )
    return views, warnings


def _describe_diffs(diffs: Mapping[str, str]) -> str:
    text = "\n".join(f"{one_line(name)}\n{diff}" for name, diff in diffs.items())
    return fenced(_cut(text, PAGE_CHARS)) if text else ""
