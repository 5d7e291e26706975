"""Writing and removing files so that a kill leaves nothing half done."""

import os
import shutil
import stat
from pathlib import Path

DRAFT_SUFFIX = ".draft"


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(path.name + DRAFT_SUFFIX)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(text.encode(errors="backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def empty_folder(folder: Path) -> None:
    """Remove all that a folder holds, whatever modes and depth a command left, following no link."""
    folder.chmod(stat.S_IRWXU)
    lifted = 0
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            # Subfolders are lifted to the top rather than entered, so that no path grows past the system's limit.
            os.chmod(entry, stat.S_IRWXU)
            for inner in list(os.scandir(entry)):
                if inner.is_dir(follow_symlinks=False):
                    while os.path.lexists(target := folder / f".lifted-{lifted}"):
                        lifted += 1
                    os.chmod(inner, stat.S_IRWXU)
                    os.rename(inner, target)
                else:
                    os.unlink(inner)
            os.rmdir(entry)


def remove_folder(folder: Path) -> None:
    if folder.exists():
        empty_folder(folder)
        folder.rmdir()


def link_file(source: Path, target: Path) -> None:
    """Give `target` the bytes of `source`, without a second copy where the file system allows."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)
