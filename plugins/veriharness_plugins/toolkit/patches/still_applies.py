"""For `no-new-errors`. Given NEW_PATCH [OLD_PATCH], prints `applies`, `broken: WHY` or `unknown: WHY`."""

import sys
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.toolkit.patches.trees import apply, find_repository, load


def verdict(new: Path, old: Path | None = None) -> str:
    try:
        repository = find_repository(load(path) for path in (new, old) if path)
        if (complaint := apply(new.read_bytes(), repository, "--check")) is None:
            return "applies"
        if old and apply(old.read_bytes(), repository, "--check") is None:
            return f"broken: {complaint}"
    except InputError as error:
        return f"unknown: {error}"
    return f"unknown: git refuses it ({complaint}), and the base had no such patch that applied."


if __name__ == "__main__":
    print(verdict(*map(Path, sys.argv[1:])))
