"""The checks and attachments of a role that uses no model."""

import asyncio

import pytest
from pydantic import BaseModel

from tests.support.tasks import bash, cite, opening, told, write_files
from veriharness import ModelError, Role, hookimpl
from veriharness.engine.audit import audit
from veriharness.registry import Registry
from veriharness.testing import call

PROTOCOL = """
stages:
  probe: {role: prober}
  judge: {role: adjudicator, reads: [probe]}
adjudication: {decision: judge}
"""


class Probed(BaseModel):
    stamp: str
    findings: list[dict]


class Prober(Role):
    name = "prober"
    Record = Probed
    uses_model = False

    def __init__(self, quote="south 50"):
        self.quote = quote

    async def run(self, stage):
        grep = await stage.run("grep south workspace/sales.txt")
        stamp = await stage.run("date +%N")
        check, (problem,) = await stage.inspect("rollouts/r1/deliverables/bad.xlsx")
        assert problem.kind == "unreadable"
        stage.attach("table.txt", "the whole table")
        evidence = [*cite(grep.id, self.quote), *cite(check.id, problem.message)]
        return {
            "stamp": stamp.output,
            "findings": [
                {"claim": "It is broken", "verdict": "fault", "rollouts": ["r1"], "evidence": evidence}
            ],
        }

    @hookimpl
    def veriharness_roles(self):
        return [self]


@pytest.fixture
def probed(run, task, protocol, tmp_path):
    write_files(task, {"rollouts/r1/deliverables/bad.xlsx": b"not a workbook"})
    file = protocol(PROTOCOL)
    return lambda *turns, role=None: run(
        {"judge": turns}, protocol=file, plugins=[role or Prober()], out=tmp_path / "run"
    )


def test_its_checks_are_citable_auditable_and_not_repeated_on_resume(probed):
    first, _ = probed(ModelError("down"))
    result, model = probed(bash("cat records/probe/table.txt"), call("submit_judge", base="r2"))
    assert result.records["probe"] == first.records["probe"]
    assert result.stages["probe"].checks == 3
    assert "probe-3: inspect rollouts/r1/deliverables/bad.xlsx" in opening(model, "judge")
    assert told(model, "judge")[0].endswith("the whole table")
    assert [(standing.rollout, standing.opposing) for standing in result.ranking][-1] == (
        "r1",
        ["probe.findings[0]"],
    )
    found = asyncio.run(audit(result.folder, Registry()))
    assert (found.passed, found.citations) == (True, 2)


def test_its_record_is_held_to_the_evidence_rule(probed):
    result, _ = probed(role=Prober("invented"))
    assert result.status == "failed"
    assert "the quote is not in the output of probe-1" in result.error
