"""For the role `mechanic`: what the rollouts deliver, seen from the sandbox.

With no argument, prints a JSON line for each deliverable and for each input of the same size as one.
Given rollouts' names, says in words what each holds.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

MOST_NAMED = 8


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _delivered() -> dict[str, list[Path]]:
    return {folder.parent.name: _files(folder) for folder in sorted(Path().glob("rollouts/*/deliverables"))}


def digests() -> Iterator[str]:
    delivered = [path for paths in _delivered().values() for path in paths]
    sizes = {path.stat().st_size for path in delivered}
    inputs = [path for path in _files(Path("workspace")) if path.stat().st_size in sizes]
    for path in (*delivered, *inputs):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
            file.seek(0)
            is_blank = not any(block.strip() for block in iter(lambda: file.read(1 << 16), b""))
        yield json.dumps([path.as_posix(), "" if is_blank else digest])


def in_words(rollouts: list[str]) -> Iterator[str]:
    delivered = _delivered()
    total = sum(map(len, delivered.values()))
    for rollout in rollouts:
        paths = delivered.get(rollout, [])
        named = ", ".join(f"{path.name!a} ({path.stat().st_size} bytes)" for path in paths[:MOST_NAMED])
        yield f"{rollout} holds {len(paths)} of the pool's {total} files{': ' if named else ''}{named}"


if __name__ == "__main__":
    print("\n".join(in_words(sys.argv[1:]) if sys.argv[1:] else digests()))
