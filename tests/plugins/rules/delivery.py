"""A run in which a scripted model edits the base with bash, and then submits."""

from dataclasses import dataclass

import pytest

from tests.plugins.general.files import write
from veriharness import verify
from veriharness.testing import ScriptedModel, call
from veriharness.testing.sandbox_suite import skip_if_unavailable
from veriharness_plugins.sandboxes import veriharness_sandboxes

PROTOCOL = """
version: 1
name: deliver-only
stages:
  adjudicate: {role: adjudicator, context: judge}
  deliver: {role: deliverer, context: judge, reads: [adjudicate], skills: [evidence-*, repair-*]}
adjudication:
  decision: adjudicate
  outcomes: [selected, revised, rebuilt]
  evidence: optional
  rules: {%s}
"""
UNDO = "rm -rf out/*; cp -r rollouts/r1/deliverables/. out/"
ALL_RULES = ("keeps-base-files", "opens", "no-new-errors", "no-collateral-damage")
in_both_sandboxes = pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])


@dataclass
class Delivered:
    result: object
    outputs: list
    """Of each command."""
    rejection: str
    """What the first submission was told; empty if it was accepted."""

    @property
    def warnings(self):
        return "\n".join(self.result.warnings)

    def file(self, name):
        return (self.result.deliverables / name).read_bytes()


def deliver(
    folder, base, *commands, rules=ALL_RULES, decision=None, changes=(), then=UNDO, files=None, sandbox=None
):
    """`base` is the first rollout's files, and `files` the rest of the task's. `then` follows a rejection."""
    if sandbox:
        skip_if_unavailable(next(s for s in veriharness_sandboxes() if s.name == sandbox).unavailable())
    layout = {f"rollouts/r1/deliverables/{name}": content for name, content in base.items()}
    layout |= {"spec/task.md": "Do it.", "rollouts/r9/deliverables/other.txt": "other", **(files or {})}
    for name, content in layout.items():
        write(folder / "task" / name, content)
    submit = call("submit_deliver", changes=list(changes))
    decided = {"base": "r1", "plan": [{"change": "Mend it.", "files": ["."]}], **(decision or {})}
    work = [call("bash", command=command) for command in commands]
    script = [call("submit_adjudicate", **decided), *work, submit, call("bash", command=then), *[submit] * 3]
    model = ScriptedModel({"judge": script})
    protocol = write(folder / "p.yaml", PROTOCOL % ", ".join(f"{rule}: {{}}" for rule in rules))
    result = verify(folder / "task", out=folder / "run", protocol=protocol, model=model, sandbox=sandbox)
    assert result.status == "complete", result.error
    answers = [message.text for message in model.requests[-1].messages if message.role == "tool"][1:]
    outputs = [answer.partition("\n")[2] for answer in answers[: len(commands)]]
    return Delivered(result, outputs, "".join(answers[len(commands) : len(commands) + 1]))
