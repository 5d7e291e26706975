"""The role that finds faults by program."""

import json
from collections.abc import Mapping
from typing import Any

from veriharness import Role, Stage
from veriharness_plugins.roles.mechanical.contents import Inspector
from veriharness_plugins.roles.mechanical.findings import Finding, Inspection, summarise
from veriharness_plugins.roles.mechanical.outputs import absences
from veriharness_plugins.roles.mechanical.patches import try_patches
from veriharness_plugins.roles.mechanical.pool import load_pool


class Mechanic(Role):
    """Finds missing and broken files, faulty cells, and patches that fail. It uses no model."""

    name = "mechanic"
    Record = Inspection
    uses_model = False

    async def run(self, stage: Stage) -> Mapping[str, Any]:
        findings, notes = await _examine(stage)
        file = stage.attach("findings.jsonl", "".join(f"{json.dumps(f.model_dump())}\n" for f in findings))
        return summarise(findings, stage.rollouts, notes, file).model_dump()


async def _examine(stage: Stage) -> tuple[list[Finding], str]:
    if not any(path.startswith("rollouts/") and path.split("/")[2] == "deliverables" for path in stage.files):
        stage.warn("there are no deliverables, and it cannot judge trajectories.")
        return [], "Nothing was checked."
    pool = await load_pool(stage)
    findings = [finding async for finding in absences(stage, pool)]
    inspector = Inspector(stage, pool)
    findings += await inspector.findings()
    of_patches, note = await try_patches(stage, pool)
    return findings + of_patches, f"Distinct files opened: {inspector.count}. {note}".strip()
