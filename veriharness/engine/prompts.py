"""Fills in the host's own prompts. Text from files and records goes in as values, never as a template."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from veriharness.interfaces.check import Check
from veriharness.protocol.skills import Skill
from veriharness.protocol.templates import render
from veriharness.shipped import data_path
from veriharness.text import read_text, shorten

INLINE_SKILL_CHARS = 20_000


@cache
def _template(name: str) -> str:
    return read_text(data_path("protocols", "prompts", "host", f"{name}.md"))


def host_prompt(name: str, **variables: Any) -> str:
    return render(_template(name), variables)


def fenced(text: str) -> str:
    """A block that the text in it cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text.strip()}\n{fence}"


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
