"""The rollouts' files, and which are the same."""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath

from veriharness import Check, Stage

HOLDINGS = "python3 -m veriharness_plugins.toolkit.holdings"
PATCH_SUFFIXES = (".patch", ".diff")
_CLUTTER = {".git", "__pycache__", "__MACOSX", "node_modules", ".venv", ".DS_Store", "Thumbs.db"}


@dataclass(frozen=True)
class File:
    path: str
    name: str
    """Its path within the deliverables, or the workspace."""
    digest: str
    """Empty for a file that holds only white space."""

    @property
    def basename(self) -> str:
        return PurePosixPath(self.name).name.casefold()

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.basename).suffix


@dataclass(frozen=True)
class Pool:
    delivered: dict[str, list[File]]
    inputs: list[File]
    listing: Check

    def working(self) -> dict[str, list[File]]:
        """The rollouts that deliver anything other than blank files and unchanged inputs."""
        given = {"", *(file.digest for file in self.inputs)}
        return {name: own for name, own in self.delivered.items() if any(f.digest not in given for f in own)}


async def load_pool(stage: Stage) -> Pool:
    listing = await stage.run(HOLDINGS)
    lines = listing.output.splitlines()
    digests = dict(json.loads(line) for line in lines if line.startswith('["') and line.endswith('"]'))
    pool = Pool({rollout: [] for rollout in stage.rollouts}, [], listing)
    for path in stage.files:
        parts = path.split("/")
        if _CLUTTER.intersection(parts) or parts[-1].startswith(("~$", ".~lock.", "._")):
            continue
        digest = digests.get(path, path)
        if parts[0] == "workspace":
            pool.inputs.append(File(path, "/".join(parts[1:]), digest))
        elif parts[0] == "rollouts" and parts[2] == "deliverables":
            pool.delivered[parts[1]].append(File(path, "/".join(parts[3:]), digest))
    if any(file.path not in digests for own in pool.delivered.values() for file in own):
        stage.warn(f"empty and unchanged files may go unseen, as listing them failed: {''.join(lines[-1:])}")
    return pool
