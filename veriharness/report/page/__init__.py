"""`report.html`: one file, with no script, for the person who must sign off the deliverable."""

import base64
import hashlib
import os
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from veriharness.engine.evidence import citations
from veriharness.report.figures import cost_text, usage_text
from veriharness.report.page.changes import changes_of, not_done
from veriharness.report.page.evidence import Exhibits
from veriharness.report.page.grid import grid_of
from veriharness.report.page.history import read_history
from veriharness.report.page.records import findings_in, leftovers, listed, open_claims, plain, unaligned
from veriharness.report.page.timeline import duration_text, timeline_of
from veriharness.runs.files import write_atomically
from veriharness.runs.folder import REPORT
from veriharness.runs.journal import JOURNAL
from veriharness.runs.result import Result, is_final, prompt_tokens
from veriharness.text import counted, visible

MOST_FINDINGS = 200
_TEMPLATES = Path(__file__).with_name("templates")


def write_report(result: Result) -> None:
    """Write `report.html` into the run folder, from the result and the journal alone."""
    findings = findings_in(result)
    shown = findings[:MOST_FINDINGS]
    decision = result.records.get(result.decision or "")
    plan = listed(decision, "plan")
    cited = {citation["check"] for _, citation in citations([plan, *(finding.fields for finding in shown)])}
    history = read_history(result.folder / JOURNAL, cited)
    style = (_TEMPLATES / "style.css").read_text(encoding="utf-8")
    page = _environment().get_template("page.html")
    html = page.render(
        result=result,
        notes=decision.get("notes") if isinstance(decision, dict) else None,
        plan=plan,
        changes=changes_of(result),
        not_done=not_done(result),
        open_claims=open_claims(result, findings),
        unaligned=unaligned(result),
        findings=findings,
        shown=shown,
        exhibits=Exhibits(history.checks),
        grid=grid_of(result, shown),
        timeline=timeline_of(history.attempts),
        leftovers=leftovers(result, findings),
        resumable=not is_final(result),
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    write_atomically(result.folder / REPORT, html)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters.update(
        plain=plain,
        listed=listed,
        counted=counted,
        cost=cost_text,
        usage=usage_text,
        duration=duration_text,
        tokens=lambda usage: f"{prompt_tokens(usage) + usage.output_tokens:,}",
        deliverable_url=lambda file: f"deliverables/{quote(os.fsencode(file))}",
    )
    return environment
