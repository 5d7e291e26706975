"""Builds a task from a task folder, or from loose files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from veriharness.errors import InputError
from veriharness.task.model import Task, deliverables_folder
from veriharness.task.walk import Walker

MAX_ROLLOUTS = 1_000
_LAYOUT = "spec/task.md, rollouts/<name>/deliverables/ and, if there are inputs, workspace/"
_LOOSE_FORM = "veriharness verify --task FILE [--inputs DIR] ROLLOUT..."


def load_folder(folder: Path, allow_paths: Sequence[Path] = ()) -> Task:
    _require([folder, *allow_paths])
    if not (folder / "spec" / "task.md").is_file():
        fault = "has no spec/task.md" if folder.is_dir() else "is not a folder"
        raise InputError(f"{folder} {fault}. A task folder holds {_LAYOUT}. For loose files: {_LOOSE_FORM}")
    pool = folder / "rollouts"
    entries = sorted(pool.iterdir(), key=lambda p: _natural(p.name)) if pool.is_dir() else []
    entries = [entry for entry in entries if not entry.name.startswith(".")]
    rollouts = {entry.name: entry for entry in entries if entry.is_dir()}
    if not rollouts:
        raise InputError(f"{folder} has no rollouts. Put each agent's files in {pool}/<name>/deliverables/")

    # What lies beside these (scores, answer keys) stays hidden, even from a link.
    real = folder.resolve()
    shown = [real / "spec", real / "workspace"]
    shown += [real / "rollouts" / name / part for name in rollouts for part in ("deliverables", "trajectory")]
    walker = Walker([*(path for path in shown if path.resolve() == path), *allow_paths])
    walker.warnings += [
        f"rollouts/{e.name} was skipped: a rollout is a folder." for e in entries if not e.is_dir()
    ]
    for link in (pool, *rollouts.values()):
        walker.check_link(link)
    walker.add(folder / "spec", "spec", "spec")
    if _has_folder(folder, "workspace"):
        walker.add(folder / "workspace", "workspace", "workspace")
    for name, source in rollouts.items():
        _add_rollout_folder(walker, name, source)
    return _finish(walker, real.name, "spec/task.md", rollouts, [folder])


def load_loose(
    spec: Path, inputs: Path | None, sources: Sequence[Path], allow_paths: Sequence[Path] = ()
) -> Task:
    named = [spec, *([inputs] if inputs else []), *sources]
    _require([*named, *allow_paths])
    if not spec.is_file():
        raise InputError(f"{spec} is not a file. Give the file that holds the task's text: {_LOOSE_FORM}")
    if not sources:
        raise InputError(f"No rollouts were given. Name each agent's file or folder: {_LOOSE_FORM}")
    rollouts = dict(sorted(zip(_names(sources), sources, strict=True), key=lambda pair: _natural(pair[0])))
    walker = Walker([*named, *allow_paths])
    spec_path = "spec/task.md" if spec.suffix.lower() in ("", ".md", ".txt") else f"spec/{spec.name}"
    walker.add(spec, spec_path, "spec")
    if inputs:
        walker.add(inputs, "workspace" if inputs.is_dir() else f"workspace/{inputs.name}", "workspace")
    for name, source in rollouts.items():
        if not source.is_dir():
            walker.add(source, f"{deliverables_folder(name)}/{source.name}", "deliverables", name)
        elif {entry.name for entry in source.iterdir()} <= {"deliverables", "trajectory"}:
            _add_rollout_folder(walker, name, source)
        else:
            walker.add(source, deliverables_folder(name), "deliverables", name)
    return _finish(walker, spec.stem, spec_path, rollouts, named)


def _require(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")


def _has_folder(parent: Path, name: str) -> bool:
    """Whether the optional folder `name` is there. A near miss must not pass for its absence."""
    if (parent / name).is_dir():
        return True
    for entry in parent.iterdir():
        if entry.name.lower() == name:
            raise InputError(f"{entry} must be a folder named exactly '{name}'.")
    return False


def _add_rollout_folder(walker: Walker, name: str, source: Path) -> None:
    if _has_folder(source, "deliverables"):
        walker.add(source / "deliverables", deliverables_folder(name), "deliverables", name)
    if _has_folder(source, "trajectory"):
        walker.add(source / "trajectory", f"rollouts/{name}/trajectory", "trajectories", name)


def _finish(
    walker: Walker, name: str, spec: str, rollouts: Mapping[str, Path], sources: Sequence[Path]
) -> Task:
    if len(rollouts) > MAX_ROLLOUTS:
        raise InputError(f"{len(rollouts):,} rollouts are more than the limit of {MAX_ROLLOUTS:,}.")
    task = Task(
        name=name,
        spec_path=spec,
        files=walker.files(),
        rollouts={rollout: source.absolute() for rollout, source in rollouts.items()},
        sources=[source.resolve() for source in sources],
        warnings=walker.warnings,
    )
    if not any(file.rollout for file in task.files.values()):
        raise InputError(
            "Every rollout is empty. In a task folder, an agent's files go in rollouts/<name>/deliverables/."
        )
    for rollout in rollouts if task.has_deliverables else ():
        if not any(file.size for file in task.deliverables(rollout).values()):
            walker.warnings.append(
                f"The rollout {rollout} is empty: it delivers nothing, or only empty files."
            )
    return task


def _natural(name: str) -> list[str | int]:
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"(\d+)", name))]


def _names(sources: Sequence[Path]) -> list[str]:
    """Names that a person recognises: the files' own, else the nearest folders that tell them apart."""
    resolved = [source.resolve() for source in sources]
    if len(set(resolved)) < len(resolved):
        twice = next(source for index, source in enumerate(sources) if resolved[index] in resolved[:index])
        raise InputError(f"The rollout {twice} was given twice. Name each once.")
    paths = [
        real if source.name in ("", "..") else source.absolute()
        for source, real in zip(sources, resolved, strict=True)
    ]
    choices = [[path.name if path.is_dir() else path.stem for path in paths], [path.name for path in paths]]
    choices += [[path.parts[-up] for path in paths] for up in range(2, min(len(p.parts) for p in paths))]
    choices.append([f"{number}-{name}" for number, name in enumerate(choices[0], 1)])
    cleaned = ([re.sub(r"[^\w.-]+|^[.-]", "_", name) for name in names] for names in choices)
    return next(names for names in cleaned if len({name.casefold() for name in names}) == len(paths))
