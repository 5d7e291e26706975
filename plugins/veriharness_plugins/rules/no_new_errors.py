"""A revision may leave old faults, but may add none."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from veriharness import Problem, Review, Rule, UnreadableError
from veriharness_plugins.rules.common import Change, capped, changes, listed

UNCHECKED = "unchecked"
PATCH_READER = "patch"


@dataclass(frozen=True)
class Fault:
    problem: Problem
    likeness: tuple[str, str, str]
    """What stays the same when a fault moves: its kind, its message and the text at its place."""


class NoNewErrors(Rule):
    """A changed file has no problem that the base's had not, and a patch that applied still applies."""

    name = "no-new-errors"

    async def check(self, review: Review) -> list[Problem]:
        problems = []
        for change in changes(review):
            try:
                found = await _new_problems(review, change)
            except UnreadableError as error:
                review.warn(f"{change.name} was not checked for new errors: {error}")
                continue
            if not found and (await review.view(change.after)).reader == PATCH_READER:
                found = await _stopped_applying(review, change)
            problems += [replace(problem, file=change.name) for problem in found]
        return capped(problems)


async def _new_problems(review: Review, change: Change) -> list[Problem]:
    found = await review.problems(change.after)
    if unchecked := [_placed(problem) for problem in found if problem.kind == UNCHECKED]:
        review.warn(f"{change.name} was not fully checked: {listed(unchecked, most=2)}")
    new = [problem for problem in found if problem.kind != UNCHECKED]
    if new and change.before:
        new = await _not_in_base(review, change.name, (change.before, change.after), new)
    if doubtful := [_placed(problem) for problem in new if not problem.certain]:
        review.warn(f"{change.name} has something new that looks wrong: {listed(doubtful, most=2)}")
    fix = "Your edit brought this in: mend it, or undo that edit." if change.before else "Mend it."
    return [
        replace(problem, message=f"{problem.message.rstrip('.')}. {fix}")
        for problem in new
        if problem.certain
    ]


async def _not_in_base(
    review: Review, name: str, paths: tuple[Path, Path], now: list[Problem]
) -> list[Problem]:
    before = await review.problems(paths[0])
    if {_place(problem) for problem in now} <= {_place(problem) for problem in before}:
        return []
    old, new = await _faults(review, paths[0], before), await _faults(review, paths[1], now)
    old, new = _unpaired(old, new, lambda fault: (_place(fault.problem), fault.likeness))
    # Likeness goes before place: when rows shift, one old fault may land where another was.
    count = len(new)
    old, new = _unpaired(old, new, lambda fault: fault.likeness)
    if moved := count - len(new):
        review.warn(f"{name}: {moved} of the base's faults are still there, and seem only to have moved.")
    _, new = _unpaired(old, new, lambda fault: _place(fault.problem))
    return [fault.problem for fault in new]


def _place(problem: Problem) -> tuple[str, str]:
    return problem.kind, problem.locator


def _placed(problem: Problem) -> str:
    return f"{problem.locator}: {problem.message}" if problem.locator else problem.message


async def _faults(review: Review, path: Path, problems: Sequence[Problem]) -> list[Fault]:
    texts = {segment.locator: segment.text for segment in (await review.view(path)).segments}
    return [
        Fault(
            p, (p.kind, _unnumbered(p.message.replace(p.locator, "")), _unnumbered(texts.get(p.locator, "")))
        )
        for p in problems
    ]


def _unnumbered(text: str) -> str:
    """Without the words that hold a digit, such as B7, since references shift along with a fault."""
    return re.sub(r"[\w$]+", lambda word: "#" if re.search(r"\d", word[0]) else word[0], text)


def _unpaired(
    old: list[Fault], new: list[Fault], key: Callable[[Fault], Hashable]
) -> tuple[list[Fault], list[Fault]]:
    """What is left on each side once faults with equal keys are paired off, one for one."""
    waiting = defaultdict(list)
    for fault in old:
        waiting[key(fault)].append(fault)
    left = []
    for fault in new:
        if twins := waiting[key(fault)]:
            twins.pop()
        else:
            left.append(fault)
    return [fault for twins in waiting.values() for fault in twins], left


async def _stopped_applying(review: Review, change: Change) -> list[Problem]:
    base = [f"base/{change.name}"] if change.before else []
    module = "veriharness_plugins.toolkit.patches.still_applies"
    result = await review.run(shlex.join(["python3", "-m", module, f"out/{change.name}", *base]))
    verdict, _, detail = result.output.strip().rpartition("\n")[2].partition(": ")
    if verdict == "broken":
        message = (
            f"The base's patch applied to the workspace, and this one does not ({detail}). "
            "Make the edit in a copy of the repository, and let git write the patch."
        )
        return [Problem(kind="does-not-apply", message=message)]
    if verdict != "applies":
        reason = detail if verdict == "unknown" else result.exceeded or result.output.strip()[-200:]
        review.warn(f"{change.name} is not known to apply: {reason}")
    return []
