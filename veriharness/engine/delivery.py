"""From the base, through `out/`, to the run's deliverables."""

from collections.abc import Mapping
from pathlib import Path

from veriharness.engine.decision import listed
from veriharness.engine.desk import OUT
from veriharness.engine.errors import StageError
from veriharness.engine.state import Run
from veriharness.engine.untrusted import UnsafePathError, copy_tree
from veriharness.runs.files import empty_folder, remove_folder
from veriharness.runs.folder import REJECTED
from veriharness.task.model import deliverables_folder
from veriharness.task.snapshot import copy_file
from veriharness.views.diff import diff
from veriharness.views.store import file_digest

MAX_DIFFS = 200
MAX_DIFF_CHARS = 20_000


def needs_delivery(run: Run) -> bool:
    if run.base is None:
        return "rebuilt" in run.job.outcomes
    has_work = listed(run.decision, "plan") or listed(run.decision, "unresolved")
    return bool(has_work) and "revised" in run.job.outcomes and run.job.plan.decision not in run.overruled


def seed_out(run: Run, out: Path) -> None:
    empty_folder(out)
    copy_base(run, out)


def copy_base(run: Run, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name, file in run.job.task.deliverables(run.base).items() if run.base else ():
        copy_file(run.snapshot.folder / file.path, target / name, executable=file.executable)
        if file_digest(target / name) != file.digest:
            raise StageError(f"{file.path} changed while the run was going on, so it cannot be delivered.")


def collect_out(run: Run, root: Path) -> Path:
    """The host's own copy of `out/`."""
    target = run.folder.work / "delivered"
    remove_folder(target)
    copy_tree(root, OUT, target, run.job.limits.disk_mb)
    if not any(target.iterdir()):
        raise UnsafePathError("out/ holds no file. Write the deliverables there.")
    return target


def collect_base(run: Run) -> Path:
    target = run.folder.work / "delivered"
    remove_folder(target)
    copy_base(run, target)
    return target


def digests(folder: Path) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): file_digest(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def base_digests(run: Run) -> dict[str, str]:
    return (
        {name: file.digest for name, file in run.job.task.deliverables(run.base).items()} if run.base else {}
    )


def changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))


def base_diffs(run: Run) -> dict[str, str]:
    """How each delivered file differs from the base's, cut to a readable length."""
    if run.base is None or run.delivered is None:
        return {}
    base = run.snapshot.folder / deliverables_folder(run.base)
    diffs = {}
    for name in changed_files(base_digests(run), digests(run.delivered))[:MAX_DIFFS]:
        before, after = base / name, run.delivered / name
        if before.is_file() and after.is_file():
            text = diff(run.snapshot.store, before, after)
        else:
            text = "[This file was added.]\n" if after.is_file() else "[This file was removed.]\n"
        is_long = len(text) > MAX_DIFF_CHARS
        diffs[name] = text[:MAX_DIFF_CHARS] + "\n[Cut here: `veriharness diff` shows it all.]\n" * is_long
    return diffs


def set_revision_aside(run: Run) -> None:
    """Deliver the base instead. The revision was paid for, so the user still gets to see it."""
    assert run.delivered is not None
    remove_folder(run.folder.path / REJECTED)
    run.delivered.rename(run.folder.path / REJECTED)
    run.delivered = collect_base(run)


def publish(delivered: Path, target: Path, base: Mapping[str, str]) -> Path | None:
    """Move the files into place at once. If someone's edits were in the way, return where they now are."""
    kept = None
    if target.exists():
        if digests(target) in (base, digests(delivered)):
            aside = delivered.with_name("replaced")
        else:
            names = (target.with_name(f"{target.name}.kept-{number}") for number in range(1, 10_000))
            aside = kept = next(name for name in names if not name.exists())
        target.rename(aside)
    delivered.rename(target)
    return kept
