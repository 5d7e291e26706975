"""The closing summary: what was picked, what changed and why, what is open, and where the files are."""

import textwrap
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.text import Text

from veriharness.engine.decision import listed
from veriharness.engine.findings import findings_of, sides
from veriharness.report.figures import cost_text, usage_text
from veriharness.runs.folder import REPORT
from veriharness.runs.result import Result, is_final
from veriharness.text import counted, one_line, shorten

MOST_ITEMS = 20
FEW_CLAIMS = 5
MOST_CHARS = 2_000
_CONFIRMED = "holds"


class _Line(NamedTuple):
    text: object
    indent: int = 0
    style: str = ""


def print_summary(result: Result, console: Console) -> None:
    for line in _lines(result):
        margin = " " * line.indent
        text = margin + shorten(one_line(str(line.text)), MOST_CHARS)
        if console.is_terminal:
            text = textwrap.fill(text, console.width, subsequent_indent=margin, break_on_hyphens=False)
        # As Text, so that brackets in a model's words are never taken for markup.
        console.print(Text(text, style=line.style), soft_wrap=True)
    for label, value in _footer(result):
        console.print(Text.assemble((f"{label:<13}", "bold"), one_line(value)), soft_wrap=True)


def _lines(result: Result) -> Iterator[_Line]:
    decision = result.records.get(result.decision or "")
    delivery = result.records.get(result.delivery or "")
    not_done = list(_not_done(result, decision, delivery))
    left = f" Not made: {counted(len(not_done), 'planned correction')}." if not_done else ""
    yield _Line(_headline(result) + left, style="bold")
    if result.status == "complete" and (notes := (decision or {}).get("notes")):
        yield _Line(notes)
    sections = {
        "Findings": list(_findings(result)),
        "Changed": list(_changes(result, delivery)),
        "Planned, but not done": not_done,
        "Still open": [_open_claim(claim) for claim in result.unresolved],
        "Surveyed, but not examined": [[_Line(claim, 2)] for claim in _few(result.unexamined)],
        "Warnings": [[_Line(warning, 2, "yellow")] for warning in result.warnings],
    }
    for title, items in sections.items():
        if items:
            yield from (_Line(""), _Line(title, style="bold"), *chain.from_iterable(items[:MOST_ITEMS]))
        if len(items) > MOST_ITEMS:
            yield _Line(f"and {len(items) - MOST_ITEMS} more, in result.json", 2)
    yield _Line("")


def _few(claims: list[str]) -> list[str]:
    return claims if len(claims) <= FEW_CLAIMS + 1 else [*claims[:FEW_CLAIMS], "and more, in result.json"]


def _near(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _headline(result: Result) -> str:
    pool = counted(len(result.rollouts), "rollout")
    match result.status, result.outcome:
        case "failed", _:
            return f"Failed. {result.error}"
        case "partial", _:
            return f"Stopped early. {result.error}"
        case _, "selected":
            return f"Selected {result.base} of {pool}, unchanged."
        case _, "revised":
            return f"Revised {result.base}, chosen from {pool}."
        case _, "rebuilt":
            return f"Rebuilt from the inputs, with none of the {pool} as a base."
    return "Finished, with records and no deliverable."


def _findings(result: Result) -> Iterator[list[_Line]]:
    """Faults first. What merely held comes last, and without its evidence."""
    findings = [finding for _, finding in findings_of(result.records) if "claim" in finding]
    for finding in sorted(findings, key=lambda finding: finding.get("verdict") == _CONFIRMED):
        against = sides(finding, result.rollouts)[1]
        whom = "all" if len(against) == len(result.rollouts) > 1 else shorten(", ".join(against), 100)
        lines = [
            _Line(
                f"[{finding.get('verdict', 'noted')}] {finding['claim']}" + f" (against {whom})" * bool(whom),
                2,
            )
        ]
        if finding.get("verdict") != _CONFIRMED:
            lines += [_Line(finding["conclusion"], 4)] if finding.get("conclusion") else []
            lines += _evidence(finding, result)
        yield lines


def _evidence(statement: dict[str, Any], result: Result) -> Iterator[_Line]:
    for citation in listed(statement, "evidence"):
        if isinstance(citation, dict) and (check := str(citation.get("check"))) in result.checks:
            quote = shorten(one_line(str(citation.get("quote") or "(a picture)")), 200)
            yield _Line(f'"{quote}" ({check}: {shorten(one_line(result.checks[check]), 70)})', 4, "dim")


def _changes(result: Result, delivery: Any) -> Iterator[list[_Line]]:
    """By the bytes. The deliverer's account only explains them."""
    described = [change for change in listed(delivery, "changes") if isinstance(change, dict)]
    for file in result.changed_files:
        reasons = [c.get("change") for c in described if f"/{c.get('file')}".endswith(f"/{file}")]
        yield [_Line(file, 2), *(_Line(reason, 4) for reason in reasons)]


def _not_done(result: Result, decision: Any, delivery: Any) -> Iterator[list[_Line]]:
    left = listed(delivery, "skipped") or (listed(decision, "plan") if result.outcome == "selected" else [])
    for item in left:
        fields = item if isinstance(item, dict) else {}
        yield [
            _Line(fields.get("change", item), 2),
            *([_Line(fields["reason"], 4)] if "reason" in fields else []),
        ]


def _open_claim(claim: Any) -> list[_Line]:
    fields = claim if isinstance(claim, dict) else {}
    lines = [_Line(fields.get("claim", claim), 2), *(_Line(f"- {r}", 4) for r in listed(fields, "readings"))]
    return lines + ([_Line(f"Preferred: {fields['prefer']}", 4)] if fields.get("prefer") else [])


def _footer(result: Result) -> Iterator[tuple[str, str]]:
    if result.files:
        yield (
            "Deliverable",
            _near(result.deliverables / result.files[0] if len(result.files) == 1 else result.deliverables),
        )
    if result.runner_up and result.outcome:
        yield "Runner-up", result.runner_up
    if (result.folder / REPORT).exists():
        yield "Report", _near(result.folder / REPORT)
    turns = sum(stage.turns for stage in result.stages.values())
    checks = sum(stage.checks for stage in result.stages.values())
    setting = ", ".join(
        filter(None, (result.protocol, result.model, result.sandbox and f"sandbox {result.sandbox}"))
    )
    yield "Run", f"{setting}; {counted(turns, 'turn')}, {counted(checks, 'check')}"
    if result.replayed:
        yield "Cost", "none: the model's turns were replayed, and the commands and checks were real"
    elif turns:
        yield "Tokens", usage_text(result.usage)
        by_stage = ", ".join(
            f"{name} {cost_text(s.usage.cost_usd)}" for name, s in result.stages.items() if s.turns
        )
        uncached = result.usage.uncached_cost_usd
        saving = (
            f"; {cost_text(uncached)} without caching"
            if uncached and uncached != result.usage.cost_usd
            else ""
        )
        known = result.usage.cost_usd is not None
        yield (
            "Cost",
            f"{cost_text(result.usage.cost_usd)} ({by_stage}){saving}" if known else "unknown; see --price",
        )
    if not is_final(result):
        yield "To resume", f"repeat the command with --out {_near(result.folder)}"
