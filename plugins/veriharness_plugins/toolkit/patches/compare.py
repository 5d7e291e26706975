"""Run one command in the unpatched repository and in each rollout's, and compare what it prints."""

import argparse
import contextlib
import difflib
import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.toolkit.patches.pool import Candidate, candidates, describe_groups, grouped, names
from veriharness_plugins.toolkit.patches.trees import SCRATCH, apply_somehow, find_repository, fresh_copy

TREES = SCRATCH / "trees"
BASE = "(unpatched)"

_DURATION = re.compile(r"\bin \d+\.\d+ ?s(econds)?\b")
_ADDRESS = re.compile(r"\bat 0x[0-9a-f]{6,}")


@dataclass(frozen=True)
class Outcome:
    status: str
    lines: tuple[str, ...]


def environment(tree: Path) -> dict[str, str]:
    # Ahead of any installed copy of the project, which would make every tree behave alike.
    search = [str(tree.resolve()), str(tree.resolve() / "src"), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(search), "SCRATCH": str(SCRATCH.resolve())}


def run_in(tree: Path, command: str, seconds: float) -> Outcome:
    log, root = tree.with_name(f"{tree.name}.log"), tree.resolve()
    with log.open("wb") as output:
        process = subprocess.Popen(
            ["bash", "-c", command],
            cwd=root,
            env=environment(root),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            process_group=0,
        )
        try:
            status = f"exit {process.wait(seconds)}"
        except subprocess.TimeoutExpired:
            status = f"stopped after {seconds:g} s"
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    # What differs on every run would hide which trees agree, and fail an audit of the check.
    text = log.read_text(errors="replace").replace(str(root), ".").replace(str(SCRATCH.resolve()), "$SCRATCH")
    return Outcome(status, tuple(_ADDRESS.sub("at 0x…", _DURATION.sub("in …s", text)).splitlines()))


def compare(pool: list[Candidate], repository: Path, command: str, seconds: float, most: int) -> list[str]:
    base = run_in(fresh_copy(repository, TREES / "_unpatched"), command, seconds)
    outcomes = {base: [BASE]}
    notes = []
    for group in grouped(pool, lambda candidate: candidate.data):
        tree = fresh_copy(repository, TREES / group[0].name.replace("/", "_"))
        applied, complaint = apply_somehow(group[0].data, tree)
        if len(group) > 1:
            notes.append(f"{names(group)}: identical patches, run once")
        if complaint:
            how = "applied only loosely; git apply refuses it" if applied else "DOES NOT APPLY, not run"
            notes.append(f"{names(group)}: {how}: {complaint}")
        if applied:
            outcomes.setdefault(run_in(tree, command, seconds), []).append(names(group))
    lines = [f"Repository: {repository}. Trees and whole logs: {TREES}/", *notes]
    for outcome, members in outcomes.items():
        lines.append(f"== {' '.join(members)}: {outcome.status}")
        lines += _excerpt(outcome, None if outcome is base else base, most)
    if len(outcomes) == 1:
        lines.append("No patch changed the result, so this command does not tell them apart.")
    return lines


def _excerpt(outcome: Outcome, base: Outcome | None, most: int) -> list[str]:
    """The end of the output, or its difference from the base's where that is shorter."""
    lines, heading = list(outcome.lines), []
    if base and len(lines) > most:
        delta = [d for d in difflib.unified_diff(base.lines, lines, n=0, lineterm="") if d[:2] != "@@"][2:]
        if len(delta) < len(lines):
            lines, heading = delta, [f"[its difference from {BASE}]"]
    if len(lines) > most:
        heading.append(f"[{len(lines) - most} earlier lines left out]")
    return [*heading, *(line if len(line) <= 300 else f"{line[:300]}…" for line in lines[-most:])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="?", help="a bash command; with none, the patches are only grouped")
    parser.add_argument("--repo", type=Path, help="the repository; by default it is looked for in workspace/")
    parser.add_argument("--patch", metavar="NAME", help="the patch's file name, if a rollout has several")
    parser.add_argument("--also", type=Path, action="append", default=[], help="one more patch to compare")
    parser.add_argument("--only", nargs="+", metavar="ROLLOUT", help="leave the other rollouts out")
    parser.add_argument("--seconds", type=float, default=30, help="the limit for each tree (30)")
    parser.add_argument("--lines", type=int, default=12, help="how many lines to show of each result (12)")
    given = parser.parse_args()
    try:
        pool, notes = candidates(given.patch, given.also, given.only)
        if given.command is None:
            lines = describe_groups(pool)
        else:
            repository = _repository(pool, given.repo)
            lines = compare(pool, repository, given.command, given.seconds, max(given.lines, 1))
    except (InputError, OSError) as error:
        sys.exit(str(error))
    print("\n".join([*notes, *lines]).encode(errors="backslashreplace").decode())


def _repository(pool: list[Candidate], given: Path | None) -> Path:
    try:
        return find_repository((candidate.patch for candidate in pool), given)
    except InputError as error:
        raise InputError(
            f"{error} Nothing was run. With no command, this script groups the patches."
        ) from None
