"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.support.commands import ROOT, cli
from tests.support.tasks import cite, opening, told, write_files
from veriharness.protocol.planning import plan_protocol
from veriharness.protocol.skills import load_library
from veriharness.registry import Registry
from veriharness.testing import call

# The pages on one plugin have their examples run beside that plugin's tests.
PAGES = ["concepts", "offline", "plugins", "protocols", "runs", "skills", "tutorial-protocol"]
CHECKLIST = ROOT / "docs/examples/checklist.yaml"


def blocks(language, pages=PAGES):
    texts = ((ROOT / f"docs/{page}.md").read_text() for page in pages)
    return [block for text in texts for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)]


@pytest.fixture
def checkout(tmp_path):
    for name in ("docs", "skills"):
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path


@pytest.mark.parametrize("block", blocks("sh"), ids=lambda block: block.splitlines()[0])
def test_commands(block, checkout):
    for program, *arguments in map(shlex.split, block.splitlines()):
        done = cli(*arguments, cwd=checkout)
        assert (program, done.returncode, bool(done.stdout)) == ("veriharness", 0, True), done.stderr


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[0])
def test_a_program(code, checkout):
    assert "assert" in code
    subprocess.run([sys.executable, "-c", code], cwd=checkout, check=True)


def test_the_protocols_and_the_skill_are_valid(tmp_path):
    registry = Registry()
    files = [
        write_files(tmp_path, {f"{n}.yaml": text}) / f"{n}.yaml"
        for n, text in enumerate(blocks("yaml", ["protocols"]))
    ]
    assert [plan_protocol(str(file), registry).protocol.name for file in files] == ["score-each", "quick"]
    library = write_files(tmp_path / "library", {"challenge-fiscal-year/SKILL.md": blocks("markdown")[0]})
    assert load_library(library, registry)["challenge-fiscal-year"].applies_to == ["*.xlsx", "*.csv"]


def test_the_tutorial_shows_its_file_and_that_runs_with_no_python(run):
    assert all(block in CHECKLIST.read_text() for block in blocks("yaml", ["tutorial-protocol"]))

    def check(request):
        return call(
            "read", path=re.search(r"rollouts/\w+/deliverables/", request.messages[0].text)[0] + "memo.docx"
        )

    def submit(request):
        finding = {
            "claim": "Names its source",
            "verdict": "met",
            "evidence": cite(f"{request.context}-1", "revenue-2025"),
        }
        return call("submit_checklist", findings=[finding])

    turns = {
        "requirements": [
            call("submit_requirements", items="one"),
            call("submit_requirements", items=["Names its source"]),
        ],
        "checklist": [check, submit],
        "resolve": [call("submit_resolve", findings=[])],
        "challenge": [call("submit_challenge", findings=[])],
        "judge": [call("submit_adjudicate", base="r2")],
    }
    result, model = run(turns, task=ROOT / "docs/examples/revenue", protocol=CHECKLIST)
    assert "'one' is not of type 'array'" in told(model, "requirements")[0]
    assert "Check whether r2 meets each of these:\n- Names its source" in opening(model, "checklist.2.1")
    assert "checklist.3.1-1: read rollouts/r3/deliverables/memo.docx" in opening(model, "judge")
    assert [entry["record"]["findings"][0]["verdict"] for entry in result.records["checklist"]] == ["met"] * 3
    assert result.outcome == "selected"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    broken = []
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "code", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        file = page.parent / target if target else page
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text()) if anchor and file.exists() else []
        anchors = ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]
        if not file.exists() or anchor not in anchors:
            broken.append(f"{target}#{anchor}")
    assert broken == []
