"""Small tasks, and the turns that take `full` through them."""

from veriharness.testing import call

FILES = {
    "spec/task.md": "Report the total of workspace/sales.txt in answer.txt.\n",
    "workspace/sales.txt": "north 70\nsouth 50\ncurrency EUR\n",
    "rollouts/r1/deliverables/answer.txt": "Total: USD 100\n",
    "rollouts/r2/deliverables/answer.txt": "Total: USD 120\n",
    "rollouts/r3/deliverables/answer.txt": "Total: USD 100\n",
}


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def make_task(root, extra=None):
    return write_files(root / "task", {**FILES, **(extra or {})})


def tree(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def bash(command):
    return call("bash", command=command)


def cite(check, quote):
    return [{"check": check, "quote": quote}]


def dispute(evidence, verdict="resolved"):
    candidates = [
        {"value": "100", "rollouts": ["r1", "r3"], "right": False},
        {"value": "120", "rollouts": ["r2"], "right": True},
    ]
    return {
        "claim": "The total",
        "candidates": candidates,
        "verdict": verdict,
        "conclusion": "It is 120.",
        "evidence": evidence,
        "covers": [],
    }


def challenge(evidence):
    return {
        "claim": "The currency is USD",
        "kind": "value",
        "hypothesis": "The source uses another.",
        "verdict": "refuted",
        "conclusion": "It is EUR.",
        "evidence": evidence,
    }


SUM = bash("awk '{ s += $2 } END { print \"sum\", s }' workspace/sales.txt")
RESOLVE = [SUM, call("submit_resolve", findings=[dispute(cite("resolve-1", "sum 120"))])]
CHALLENGE = [
    call("read", path="workspace/sales.txt"),
    call("submit_challenge", findings=[challenge(cite("challenge-1", "currency EUR"))]),
]
PLAN = [{"change": "USD to EUR", "files": ["answer.txt"], "evidence": cite("challenge-1", "currency EUR")}]
SELECT = call("submit_adjudicate", base="r2", notes="Only r2 has the right total.")
REVISE = call("submit_adjudicate", base="r2", plan=PLAN, notes="Only r2 has the right total.")
EDIT = bash("sed -i s/USD/EUR/ out/answer.txt")
DELIVER = call("submit_deliver", changes=[{"file": "answer.txt", "change": "USD became EUR."}])


def script(**contexts):
    """Ends in r2 revised to `Total: EUR 120`, but for the contexts given."""
    return {"resolve": RESOLVE, "challenge": CHALLENGE, "judge": [REVISE, EDIT, DELIVER], **contexts}


def told(model, context):
    """The tool results and nudges in a context's last request."""
    request = [request for request in model.requests if request.context == context][-1]
    return [message.text for message in request.messages[2:] if message.role != "assistant"]


def opening(model, context):
    request = next(request for request in model.requests if request.context == context)
    return "\n".join(message.text for message in request.messages)
