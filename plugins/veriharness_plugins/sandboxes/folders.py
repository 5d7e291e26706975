"""The folders that a shell may write to."""

import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

from veriharness import InputError


def writable_folders(root: Path, names: Sequence[str]) -> list[Path]:
    """The named folders. A link is refused, since granting it would grant its target."""
    folders = [root / name for name in names]
    for folder in folders:
        if not folder.is_dir() or folder.resolve() != folder or folder.parent != root:
            raise InputError(
                f"{folder} cannot be made writable: it must be a real folder directly in {root}."
            )
    return folders


class PrivateFolder:
    """One shell's HOME and TMPDIR, and `support`: files that it needs and may only read."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="veriharness-shell-")).resolve()
        self.remove = weakref.finalize(self, remove_tree, self.path)
        self.home, self.tmp, self.support = self.path / "home", self.path / "tmp", self.path / "support"
        for folder in (self.home, self.tmp, self.support):
            folder.mkdir()


def remove_tree(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if sys.platform != "win32":
            # A command left folders that are locked or very deep. Neither program follows links.
            script = 'chmod -R u+rwx "$0"; rm -rf "$0"'
            subprocess.run(["/bin/sh", "-c", script, folder], capture_output=True, check=False)
