"""Fills in the host's own prompts. Text from files and records goes in as values, never as a template."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from veriharness.engine.desk import Desk
from veriharness.engine.paging import PAGE_CHARS
from veriharness.engine.transcript import CHARS_PER_TOKEN
from veriharness.interfaces.check import Check
from veriharness.interfaces.model import Model
from veriharness.protocol.skills import Skill
from veriharness.protocol.templates import render
from veriharness.shipped import data_path
from veriharness.task.model import TaskFile, deliverables_folder
from veriharness.task.snapshot import view_warnings
from veriharness.text import counted, one_line, read_text, shorten

LISTED_INPUTS = 60
LISTED_OUTPUTS = 120
INLINE_SKILL_CHARS = 20_000
_MAX_INLINE_CHARS = 400_000
_ASSUMED_WINDOW = 100_000


@cache
def _template(name: str) -> str:
    return read_text(data_path("protocols", "prompts", "host", f"{name}.md"))


def host_prompt(name: str, **variables: Any) -> str:
    return render(_template(name), variables)


def fenced(text: str) -> str:
    """A block that the text in it cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text.strip()}\n{fence}"


def inline_chars(model: Model) -> int:
    """How much of the task's files one prompt may hold: half of the window."""
    return min(_MAX_INLINE_CHARS, (model.window or _ASSUMED_WINDOW) * CHARS_PER_TOKEN // 2)


def cut(text: str, size: int) -> str:
    return (
        text
        if len(text) <= size
        else f"{text[:size]}\n[Cut: {len(text) - size:,} more characters are not shown.]"
    )


def listing(files: Iterable[TaskFile], under: str, most: int) -> str:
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


def describe_rollouts(files: Iterable[TaskFile], rollouts: Sequence[str]) -> list[dict[str, Any]]:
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
                "deliverables": listing(deliverables, folder, most),
                "trajectory": listing(
                    owned.get((name, "trajectories"), []), f"rollouts/{name}/trajectory/", 3
                ),
                "same_as": one_line(twin) if deliverables and twin != name else None,
            }
        )
    return described


async def inline_views(
    desk: Desk, paths: Sequence[str], budget: int
) -> tuple[list[dict[str, str]], list[str]]:
    """For a context with no tools: the views, each cut to an equal share, and warnings."""
    store, share = desk.snapshot.store, budget // max(len(paths), 1)
    views, warnings, shortened = [], [], 0
    for path in paths:
        conversion = await asyncio.to_thread(store.convert, desk.root / path)
        text = await asyncio.to_thread(conversion.path.read_text, "utf-8")
        views.append({"path": one_line(path), "text": fenced(cut(text, share))})
        warnings += view_warnings(path, conversion)
        shortened += len(text) > share
    if shortened:
        warnings.append(
            f"{counted(shortened, 'file')} had to be cut to {share:,} characters to fit a prompt."
        )
    return views, warnings


def describe_skills(skills: Sequence[Skill]) -> list[dict[str, str | None]]:
    """Texts go into the prompt while they fit, which saves the turn that would fetch them."""
    room = INLINE_SKILL_CHARS
    described = []
    for skill in sorted(skills, key=lambda skill: len(skill.body)):
        room -= len(skill.body)
        described.append(
            {"name": skill.name, "description": skill.description, "body": skill.body if room >= 0 else None}
        )
    return sorted(described, key=lambda skill: skill["name"] or "")


def describe_records(records: Mapping[str, Any]) -> list[dict[str, str]]:
    return [
        {"stage": name, "json": fenced(json.dumps(record, ensure_ascii=False))}
        for name, record in records.items()
    ]


def describe_checks(checks: Iterable[Check]) -> str:
    lines = [f"{check.id}: {shorten(check.command.strip(), 1_500)}" for check in checks]
    return fenced("\n".join(lines)) if lines else ""


def describe_diffs(diffs: Mapping[str, str]) -> str:
    text = "\n".join(f"{one_line(name)}\n{diff}" for name, diff in diffs.items())
    return fenced(cut(text, PAGE_CHARS)) if text else ""
