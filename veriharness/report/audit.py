"""An audit, in words."""

from veriharness.engine.audit import Audit
from veriharness.text import counted, one_line, shorten

_MEANINGS = {
    "gone": "no longer appears in the output",
    "unfounded": "appears even with the task's files hidden, so it does not come from them",
}


def audit_text(audit: Audit) -> str:
    lines = [f"Changed since the run: {one_line(path)}" for path in audit.changed_files]
    for doubt in audit.doubts:
        lines += [
            one_line(f'{doubt.where}: "{shorten(doubt.quote, 200)}" {_MEANINGS[doubt.kind]}.'),
            f"  {one_line(doubt.check)}: {shorten(one_line(doubt.command), 200)}",
        ]
    quotes = counted(audit.citations, "quote")
    if not audit.passed:
        lines.append(
            f"Failed: {len(audit.doubts)} of {quotes} in doubt, {counted(len(audit.changed_files), 'file')} changed."
        )
    elif audit.citations:
        lines.append(f"Passed: {quotes} appeared again, and none did with the task's files hidden.")
    else:
        lines.append("Passed, but the run cites no check. The task's files are unchanged.")
    return "".join(f"{line}\n" for line in lines)
