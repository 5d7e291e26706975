"""Results and journals made by hand, for the cases that would be slow or awkward to run."""

import json
from pathlib import Path

from lxml import html

from veriharness.engine.findings import rank, runner_up, unexamined
from veriharness.interfaces.model import Usage
from veriharness.report.page import write_report
from veriharness.runs.result import Result, StageResult


def event(kind, time=0, stage=None, **data):
    return {"kind": kind, "time": time, "stage": stage, "data": data}


def check(name, command, output, **arguments):
    return event("check", id=name, command=command, output=output, arguments=arguments)


def stage(turns=0, cost=0.0, status="done"):
    usage = Usage(input_tokens=1000 * turns, cost_usd=cost, uncached_cost_usd=cost)
    return StageResult(
        status=status, model=None, prices=None, sandbox=None, turns=turns, checks=0, usage=usage
    )


def make_report(folder, records, events=(), rollouts=("r1", "r2", "r3"), **fields):
    folder.mkdir(exist_ok=True)
    (folder / "journal.jsonl").write_text("".join(json.dumps(e) + "\n" for e in events))
    base = fields.get("base", rollouts[0])
    ranking = rank(records, rollouts, base)
    defaults = {
        **dict.fromkeys(("error", "model", "sandbox", "decision", "delivery")),
        **{name: [] for name in ("files", "changed_files", "unresolved", "warnings")},
        "status": "complete",
        "outcome": "selected",
        "base": base,
        "protocol": "mine",
        "replayed": False,
        "seed": 0,
        "folder": folder,
        "rollouts": dict.fromkeys(rollouts, Path()),
        "diffs": {},
        "ranking": ranking,
        "runner_up": runner_up(ranking, base),
        "unexamined": unexamined(records),
        "usage": stage().usage,
        "stages": dict.fromkeys(records, stage()),
        "records": records,
        "checks": {},
    }
    write_report(Result(**{**defaults, **fields}))
    return Report(folder)


class Report:
    def __init__(self, folder):
        self.path = folder / "report.html"
        self.root = html.fromstring(self.path.read_text(encoding="utf-8"))

    def texts(self, xpath):
        return [" ".join(" ".join(node.itertext()).split()) for node in self.root.xpath(xpath)]

    def section(self, name):
        return " ".join(self.texts(f"//*[@id='{name}']"))

    def rows(self, name):
        count = len(self.root.xpath(f"//*[@id='{name}']//tr"))
        return [self.texts(f"(//*[@id='{name}']//tr)[{number}]/*") for number in range(1, count + 1)]


def survey(disputed, agreed=(), unaligned=()):
    totals = {"disputed": len(disputed), "agreed": len(agreed)}
    lists = {"disputed": disputed, "agreed": list(agreed), "unaligned": list(unaligned)}
    return {**lists, "totals": totals, "file": "records/survey/claims.txt"}


def large_pool(folder, claims=3):
    """100 rollouts with long names, and outputs with no place to break."""
    names = [f"agent-with-a-long-name-{number:03}" for number in range(100)]
    findings = [
        {
            "claim": f"Cell B{number}",
            "verdict": "resolved",
            "conclusion": "y" * 300,
            "candidates": [
                {"value": "120", "rollouts": names[number % 7 :: 7], "right": True},
                {"value": "100", "rollouts": [n for n in names if n not in names[number % 7 :: 7]]},
            ],
            "evidence": [{"check": "c-1", "quote": "needle"}],
        }
        for number in range(claims)
    ]
    events = [check("c-1", "cat workspace/" + "w" * 300, "x" * 20_000 + "needle" + "x" * 20_000)]
    return make_report(folder, {"look": {"findings": findings}}, events, rollouts=names)
