"""Revise a patch by editing files: `open` it into a tree, edit there, then `save` it."""

import argparse
import shutil
import sys
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.toolkit.patches.trees import (
    SCRATCH,
    apply,
    apply_somehow,
    find_repository,
    fresh_copy,
    git,
    load,
)

TREE, INDEX = SCRATCH / "edit", SCRATCH / "edit.git"
STATE = INDEX / "opened"
# Left by running the tests, whatever the repository's own .gitignore says.
LITTER = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "*.egg-info")
# The patch must hold the files' own bytes, whatever the repository's .gitattributes would convert.
NO_CONVERSION = "* -text -filter -ident -working-tree-encoding\n"


def _git(*arguments: str) -> bytes:
    output, complaint = git(*arguments, cwd=TREE, index=INDEX)
    if complaint:
        raise InputError(f"git {arguments[0]} failed: {complaint}")
    return output


def _add_even_ignored() -> None:
    """A repository may track a file that it also ignores, and a patch may add one."""
    _git("add", "--all", "--force", "--", ".", *(f":(exclude,glob)**/{name}/**" for name in LITTER))


def open_patch(patch: Path, given: Path | None) -> str:
    """Leaves the repository, patched, in `TREE`. A patch that does not exist yet starts empty."""
    data = patch.read_bytes() if patch.exists() else b""
    repository = find_repository([load(patch)] if data else [], given)
    fresh_copy(repository, TREE)
    shutil.rmtree(INDEX, ignore_errors=True)
    _git("init", "--quiet", "--template=")
    (INDEX / "info").mkdir(exist_ok=True)
    (INDEX / "info/exclude").write_text("\n".join(LITTER))
    (INDEX / "info/attributes").write_text(NO_CONVERSION)
    _add_even_ignored()
    original = _git("write-tree").decode().strip()
    applied, complaint = apply_somehow(data, TREE)
    _add_even_ignored()
    STATE.write_text(f"{original}\n{patch.resolve()}\n{repository}")
    if not applied:
        return f"{patch} does not apply ({complaint}). {TREE}/ is UNPATCHED: make all its changes there."
    loosely = f" It applied only loosely ({complaint}), so read the result." if complaint else ""
    return f"{TREE}/ is {repository} with {patch if data else 'no patch'} applied.{loosely}"


def save_patch(patch: Path) -> str:
    if not STATE.is_file():
        raise InputError(f"No patch is open. Run `open {patch}` first.")
    original, opened, repository = STATE.read_text().split("\n")
    if patch.resolve() != Path(opened):
        raise InputError(f"{TREE}/ was opened from another patch. Run `open {patch}` first.")
    _git("add", "--all")
    data = _git("diff", "--cached", "--binary", "--find-renames", original)
    if not data:
        raise InputError(f"{TREE}/ does not differ from {repository}, so nothing was written.")
    if complaint := apply(data, Path(repository), "--check"):
        raise InputError(f"The new patch would not apply, so nothing was written: {complaint}")
    patch.parent.mkdir(parents=True, exist_ok=True)
    patch.write_bytes(data)
    lines = [f"Wrote {patch}, which applies to {repository}."]
    lines += [f"  {diff.path}: {diff.summary()}" for diff in load(patch).files]
    untracked = _git("ls-files", "--others", "--directory", "--no-empty-directory")
    if ignored := untracked.decode(errors="replace").splitlines():
        lines.append(f"Left out, as git ignores them: {', '.join(ignored[:10])}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["open", "save"])
    parser.add_argument("patch", type=Path)
    parser.add_argument("--repo", type=Path, help="the repository; by default it is looked for in workspace/")
    given = parser.parse_args()
    try:
        print(open_patch(given.patch, given.repo) if given.action == "open" else save_patch(given.patch))
    except (InputError, OSError) as error:
        sys.exit(str(error))
