"""The rollouts' patches, and which of them make the same change."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.readers.general.unified_diff import FileDiff, Patch
from veriharness_plugins.toolkit.patches.trees import load

ROLLOUTS = Path("rollouts")


@dataclass(frozen=True)
class Candidate:
    name: str
    data: bytes
    patch: Patch


def candidates(
    pattern: str | None, extra: Iterable[Path], only: list[str] | None
) -> tuple[list[Candidate], list[str]]:
    """Each rollout's patch, and a note for each rollout that has none."""
    found, notes = [], []
    known = sorted(path.name for path in ROLLOUTS.glob("*") if path.is_dir())
    if unknown := sorted(set(only or ()) - set(known)):
        raise InputError(f"There is no rollout {unknown[0]}. Choose from: {', '.join(known)}.")
    for rollout in (ROLLOUTS / name for name in only or known):
        files = sorted(path for path in (rollout / "deliverables").rglob("*") if path.is_file())
        paths = [
            p for p in files if (p.match(pattern) if pattern else p.suffix.lower() in (".patch", ".diff"))
        ]
        if len(paths) > 1:
            raise InputError(
                f"{rollout.name} has {paths[0].name} and {paths[1].name}. Choose with --patch NAME."
            )
        if paths:
            found.append(_candidate(rollout.name, paths[0]))
        else:
            notes.append(f"{rollout.name}: no patch among its deliverables")
    found += [_candidate(str(path), path) for path in extra]
    if not found:
        raise InputError(
            "No rollout delivers a *.patch or *.diff. If it has another name, give --patch NAME."
        )
    return found, notes


def _candidate(name: str, path: Path) -> Candidate:
    patch = load(path)
    return Candidate(name, path.read_bytes(), patch)


def grouped(pool: Iterable[Candidate], key: Callable[[Candidate], Hashable]) -> list[list[Candidate]]:
    groups: dict[Hashable, list[Candidate]] = {}
    for candidate in pool:
        groups.setdefault(key(candidate), []).append(candidate)
    return list(groups.values())


def names(group: Iterable[Candidate]) -> str:
    return " ".join(candidate.name for candidate in group)


def _edits(diff: FileDiff) -> tuple[object, ...]:
    """The changed lines and where they fall in the old file, whatever context is shown around them."""
    edits: list[object] = [diff.old, diff.new]
    edits += [
        line for line in diff.header if " mode " in line or (not diff.hunks and line.startswith("index"))
    ]
    for hunk in diff.hunks:
        old_line = hunk.first_old_line
        for line in hunk.lines[1:]:
            if line.startswith(("+", "-")):
                edits.append((old_line, line))
            old_line += line[:1] in " -"
    return tuple(edits)


def describe_groups(pool: list[Candidate]) -> list[str]:
    """Groups the pool by the whole change, then by the change to each file."""
    by_file: dict[str, dict[str, list[FileDiff]]] = {}
    for candidate in pool:
        for diff in candidate.patch.files:
            by_file.setdefault(diff.path, {}).setdefault(candidate.name, []).append(diff)
    whole = grouped(pool, lambda candidate: frozenset(map(_edits, candidate.patch.files)))
    lines = [f"{len(pool)} patches make {len(whole)} distinct changes: " + " | ".join(map(names, whole))]
    for path, diffs in sorted(by_file.items()):
        lines.append(path)
        edits = {name: tuple(map(_edits, own)) for name, own in diffs.items()}
        for group in grouped(pool, lambda candidate: edits.get(candidate.name)):  # noqa: B023 - used at once
            own = diffs.get(group[0].name, [])
            lines.append(f"  {names(group)}: {'; '.join(diff.summary() for diff in own) or 'untouched'}")
    for candidate in pool:
        faults = [hunk.fault for diff in candidate.patch.files for hunk in diff.hunks if hunk.fault]
        if faults or not candidate.patch.files:
            lines.append(f"{candidate.name}: {faults[0] if faults else 'The patch holds no diff.'}")
    return lines
