"""A revision changes what its plan names, and nothing else."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from veriharness import Problem, Review, Rule, UnreadableError
from veriharness_plugins.rules.common import Change, capped, changes, listed

MAX_PARTS_NAMED = 12


class NoCollateralDamage(Rule):
    """No file outside the plan is changed or added, and no file loses a part."""

    name = "no-collateral-damage"

    async def check(self, review: Review) -> list[Problem]:
        if review.base is None or review.delivered is None:
            return []
        items = [*_items(review.decision, "plan"), *_items(review.decision, "unresolved")]
        planned = {name for name in review.changed_files if any(_covers(item, name) for item in items)}
        planned |= {
            c.name for c in changes(review) if c.name not in planned and await _names_inside(review, c, items)
        }
        problems = [
            _unplanned(name, in_base=(review.base / name).is_file())
            for name in review.changed_files
            if name not in planned
        ]
        for change in changes(review):
            if change.name in planned:
                problems += await _lost_parts(review, change)
        return capped(problems)


def _items(record: Mapping[str, Any] | None, key: str) -> list[Mapping[str, Any]]:
    """A protocol may give its records another shape, so nothing is taken for granted."""
    items = (record or {}).get(key)
    return [item for item in items if isinstance(item, Mapping)] if isinstance(items, list) else []


def _covers(item: Mapping[str, Any], name: str) -> bool:
    return any(PurePosixPath(name).is_relative_to(str(entry)) for entry in item.get("files") or ())


async def _names_inside(review: Review, change: Change, items: list[Mapping[str, Any]]) -> bool:
    """A plan for a patch or an archive often names the files in it, and the deliverer cannot amend a plan."""
    try:
        parts = await review.parts(change.before) if change.before else {}
    except UnreadableError:
        return False
    entries = {str(entry) for item in items for entry in item.get("files") or ()}
    return any(f" {part}".endswith(f" {entry}") for part in parts for entry in entries)


def _unplanned(name: str, *, in_base: bool) -> Problem:
    if in_base:
        message = "The plan does not name this file. Copy it back from the base's deliverables."
        return Problem(file=name, kind="unplanned-change", message=message)
    message = "The plan does not name this new file. Delete it, and keep working files in scratch/."
    return Problem(file=name, kind="unplanned-file", message=message)


async def _lost_parts(review: Review, change: Change) -> list[Problem]:
    if change.before is None:
        return []
    try:
        before = await review.parts(change.before)
        after = await review.parts(change.after) if before else {}
    except UnreadableError as error:
        review.warn(f"{change.name} was not checked for lost parts: {error}")
        return []
    if not (lost := before.keys() - after.keys()):
        return []
    named = _named(before, _statements(review, change.name))
    if meant := sorted(lost & named):
        review.warn(f"{change.name} lost {listed(meant)}. Accepted, as the plan or the changes name each.")
    if not (unmeant := sorted(lost - named)):
        return []
    message = (
        f"The edit lost these parts: {listed(unmeant, MAX_PARTS_NAMED)}. Copy the file back from the base "
        "and edit it in place, with a repair skill's script if there is one. If the plan calls for removing "
        "a part, write its name exactly as here in that file's entry of `changes`."
    )
    return [Problem(file=change.name, kind="lost-parts", message=message)]


def _statements(review: Review, name: str) -> str:
    """What the plan and the deliverer say was to be done to one file."""
    planned = [item for item in _items(review.decision, "plan") if _covers(item, name)]
    made = [item for item in _items(review.record, "changes") if item.get("file") in (name, f"out/{name}")]
    return "\n".join(str(item.get("change", "")) for item in [*planned, *made])


def _named(parts: Iterable[str], text: str) -> set[str]:
    """Whole names only, the longest first: naming "sheet Data 2" does not name "sheet Data"."""
    named = set()
    for part in sorted((part for part in parts if part in text), key=len, reverse=True):
        text, uses = re.subn(rf"(?<![\w/.-]){re.escape(part)}(?![\w/-]|\.\w)", "\n", text)
        if uses:
            named.add(part)
    return named
