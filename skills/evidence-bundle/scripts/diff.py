"""Show how two files, or two folders, differ: in their text, and in parts such as charts and attachments."""

import argparse
import filecmp
import sys
from pathlib import Path

from veriharness import InputError, diff_files


def files_in(folder: Path) -> set[Path]:
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in inside if ".git" not in path.parts}


def diff_folders(before: Path, after: Path) -> None:
    old, new = files_in(before), files_in(after)
    changed = [
        name for name in sorted(old & new) if not filecmp.cmp(before / name, after / name, shallow=False)
    ]
    print(f"Files that differ: {len(changed)}. Identical: {len(old & new) - len(changed)}.")
    for folder, names in ((before, old - new), (after, new - old)):
        for name in sorted(names):
            print(f"Only in {folder}: {name}")
    for name in changed:
        print(f"== {name}", diff_files(before / name, after / name), sep="\n", end="")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("before", type=Path)
parser.add_argument("after", type=Path)
given = parser.parse_args()
try:
    if given.before.is_dir() and given.after.is_dir():
        diff_folders(given.before, given.after)
    else:
        print(diff_files(given.before, given.after), end="")
except InputError as error:
    sys.exit(f"{error} Give two files or two folders.")
