"""The commands that the skills and the manual show, run as they stand."""

import asyncio
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.plugins.documents.making import deck, lines, needs_libreoffice, report
from veriharness import SandboxSpec
from veriharness.testing.sandbox_suite import skip_if_unavailable
from veriharness_plugins.sandboxes import veriharness_sandboxes

PROJECT = Path(__file__).resolve().parents[3]
CAVEAT = "This figure leaves out returns."


def examples(page):
    return re.findall(r"```bash\n(.*?)```", (PROJECT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(params=["bubblewrap", "landlock"])
def bench(request, tmp_path):
    sandbox = next(sandbox for sandbox in veriharness_sandboxes() if sandbox.name == request.param)
    skip_if_unavailable(sandbox.unavailable())
    for folder in ("out", "workspace"):
        (tmp_path / folder).mkdir()
    shutil.copytree(PROJECT / "skills", tmp_path / "skills")
    code = [PROJECT / "veriharness", PROJECT / "plugins" / "veriharness_plugins"]
    shell = sandbox.open(SandboxSpec(root=tmp_path, writable=["out"], code=code))
    yield SimpleNamespace(root=tmp_path, run=lambda command: asyncio.run(shell.run(command)))
    asyncio.run(shell.close())


@pytest.mark.parametrize(
    ("skill", "make", "expected"),
    [
        (
            "docx",
            report,
            {"p2": "Revenue rose [comment1]by 9% in 2031.", "p3": CAVEAT, "t1.r2": "Lamps | 109"},
        ),
        (
            "pptx",
            deck,
            {"slide1.s2": f"Revenue rose by 9% in 2031.\n{CAVEAT}", "slide2.s2.r2": "Lamps | 109"},
        ),
    ],
)
def test_a_repair_skill_works_in_the_sandbox(bench, skill, make, expected):
    base, path = make(bench.root / "workspace"), make(bench.root / "out")
    [commands] = examples(f"skills/repair-{skill}/SKILL.md")
    diff = f"python3 skills/evidence-bundle/scripts/diff.py workspace/{base.name} out/{path.name}"
    result = bench.run(f"set -e\n{commands}{diff}")
    assert result.exit_code == 0, result
    assert expected.items() <= lines(path).items()
    assert re.search(r"^\+ .*Lamps \| 109", result.output, re.MULTILINE)
    assert "lost" not in result.output


def test_the_manuals_edit_works_once_and_only_where_files_can_be_written(bench):
    path = report(bench.root / "out")
    report(bench.root / "workspace")
    commands = "set -e\n" + examples("docs/documents.md")[1]
    assert bench.run(commands).exit_code == 0
    assert lines(path)["p3"] == CAVEAT
    again, elsewhere = bench.run(commands), bench.run(commands.replace("out/", "workspace/"))
    assert (again.exit_code, elsewhere.exit_code) == (1, 1)
    assert again.output.startswith("out/report.docx was not changed: No match")
    assert re.fullmatch(
        r"workspace/report.docx was not changed: (Read-only|Permission).*\n", elsewhere.output
    )


@needs_libreoffice
def test_the_manuals_reading_commands_work(tmp_path):
    report(tmp_path)
    deck(tmp_path)
    script = f"set -e; PATH={Path(sys.executable).parent}:$PATH\n{examples('docs/documents.md')[0]}"
    assert "p1\t# Results" in subprocess.check_output(["bash", "-c", script], cwd=tmp_path, text=True)
    assert (tmp_path / "slide.png").read_bytes().startswith(b"\x89PNG")
