"""Finding the repository that patches are for, and applying them to copies of it."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.readers.general.unified_diff import Patch, parse_patch

WORKSPACE, SCRATCH = Path("workspace"), Path("scratch")
MAX_REPOSITORY_DEPTH = 3


def load(path: Path) -> Patch:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    # git takes a patch as bytes, and this keeps each one apart.
    return parse_patch(path.read_bytes().decode(errors="surrogateescape"))


def git(
    *arguments: str, cwd: Path, index: Path | None = None, stdin: bytes = b""
) -> tuple[bytes, str | None]:
    """The output, and the complaint if git failed. `index` is a git folder that holds `cwd` as its tree."""
    if not shutil.which("git"):
        raise InputError("git is not installed in this sandbox, so no patch can be applied.")
    # Inside some other repository `git apply` would skip files in silence. With this GIT_DIR it is in none.
    place = {"GIT_DIR": str(index.absolute()), "GIT_WORK_TREE": "."} if index else {"GIT_DIR": os.devnull}
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
    done = subprocess.run(
        ["git", *arguments], cwd=cwd, env=os.environ | place | settings, input=stdin, capture_output=True
    )
    lines = done.stderr.decode(errors="replace").splitlines()
    complaint = "; ".join(line.removeprefix("error: ") for line in lines[:2]) or "git failed"
    return done.stdout, complaint if done.returncode else None


def apply(patch: bytes, tree: Path, *options: str) -> str | None:
    """None, or why `git apply` refuses. An empty patch changes nothing, and applies."""
    return git("apply", "--whitespace=nowarn", *options, cwd=tree, stdin=patch)[1] if patch.strip() else None


def apply_somehow(patch: bytes, tree: Path) -> tuple[bool, str | None]:
    """Whether the patch went in, and what plain `git apply` had against it."""
    if (complaint := apply(patch, tree)) is None:
        return True, None
    ended = patch if patch.endswith(b"\n") else patch + b"\n"
    attempts = (("--ignore-whitespace", "-C1"), ("--ignore-whitespace", "-C1", "--recount"))
    return any(apply(ended, tree, *options) is None for options in attempts), complaint


def find_repository(patches: Iterable[Patch], given: Path | None = None) -> Path:
    """The folder of the workspace that holds the most of the files which the patches change."""
    if given:
        if not given.is_dir():
            raise InputError(f"{given} is not a folder.")
        return given
    if not WORKSPACE.is_dir() or not any(WORKSPACE.iterdir()):
        raise InputError("The workspace holds no repository: it is empty.")
    wanted = sorted({diff.old for patch in patches for diff in patch.files if diff.old})
    scores = {
        folder: (sum(os.path.lexists(folder / name) for name in wanted), (folder / ".git").exists(), -depth)
        for depth, folder in _folders()
    }
    top = max(scores.values())
    if wanted and not top[0]:
        raise InputError(f"The workspace holds no repository for the patch: no folder in it has {wanted[0]}.")
    best, *tied = (folder for folder, score in scores.items() if score == top)
    if tied:
        raise InputError(f"Both {best} and {tied[0]} could be the repository. Name one with --repo.")
    return best


def _folders() -> Iterator[tuple[int, Path]]:
    level = [WORKSPACE]
    for depth in range(MAX_REPOSITORY_DEPTH + 1):
        yield from ((depth, folder) for folder in level)
        level = sorted(
            child for folder in level for child in folder.iterdir() if child.is_dir() and child.name != ".git"
        )


def fresh_copy(repository: Path, target: Path) -> Path:
    """A writable copy, in place of whatever was at `target`."""
    if target.exists():
        shutil.rmtree(target)
    # History can outweigh the tree many times, and there is a copy for every rollout.
    shutil.copytree(repository, target, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    for path in (target, *target.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | stat.S_IWUSR)
    return target
