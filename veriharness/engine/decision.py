"""The decision: the record that names the base, and may hold a plan and unresolved claims."""

import posixpath
from collections.abc import Mapping
from typing import Any

from veriharness.engine.job import Job
from veriharness.protocol.records import Record, RecordError
from veriharness.task.model import deliverables_folder
from veriharness.text import shorten


def checked_decision(record: Record, job: Job) -> Record:
    """The record, with its file names made relative to the deliverables. Raises if its base cannot be."""
    base, names = record.get("base"), job.task.rollouts
    choices = [*names] if job.outcomes & {"selected", "revised"} else []
    if "base" not in record or base not in [*choices, *([None] if "rebuilt" in job.outcomes else [])]:
        allowed = [shorten(", ".join(choices), 600), "null, to rebuild" if "rebuilt" in job.outcomes else ""]
        raise RecordError(
            f"base: {shorten(repr(base), 80)} cannot be the base. Give one of: {'; '.join(filter(None, allowed))}."
        )
    for item in (*listed(record, "plan"), *listed(record, "unresolved")):
        if isinstance(item, dict) and isinstance(item.get("files"), list):
            item["files"] = [
                _relative(name, base, job) if isinstance(name, str) else name for name in item["files"]
            ]
    return record


def listed(decision: Mapping[str, Any] | None, field: str) -> list[Any]:
    """A decision's `plan` or `unresolved`, whatever shape a protocol's own schema gave it."""
    value = (decision or {}).get(field) or []
    return value if isinstance(value, list) else [value]


def _relative(name: str, base: str | None, job: Job) -> str:
    path = posixpath.normpath(name)
    if base and any(f"{own}/".startswith(f"{path}/") for own in job.task.deliverables(base)):
        return path
    for folder in (*map(deliverables_folder, job.task.rollouts), "out", "deliverables"):
        if f"{path}/".startswith(f"{folder}/"):
            return posixpath.relpath(path, folder)
    return path
