"""The commands that the skills and the manual show, run as a model would run them."""

import asyncio
import re
import shutil
from pathlib import Path

import pytest

import veriharness
import veriharness_plugins
from tests.plugins.spreadsheets.books import SKILLS, cached_values, tax_model
from veriharness import SandboxSpec
from veriharness.testing.sandbox_suite import skip_if_unavailable
from veriharness_plugins.sandboxes import veriharness_sandboxes

PAGES = [
    SKILLS / "evidence-xlsx/SKILL.md",
    SKILLS / "repair-xlsx/SKILL.md",
    SKILLS.parent / "docs/workbooks.md",
]
CODE = [Path(package.__file__).parent for package in (veriharness, veriharness_plugins)]


async def run_all(shell, commands):
    try:
        return [await shell.run(command) for command in commands]
    finally:
        await shell.close()


@pytest.mark.parametrize("name", ["bubblewrap", "landlock"])
def test_every_command_shown_works_in_the_sandbox(name, tmp_path):
    [sandbox] = [sandbox for sandbox in veriharness_sandboxes() if sandbox.name == name]
    skip_if_unavailable(sandbox.unavailable())
    shutil.copytree(SKILLS, tmp_path / "skills")
    (tmp_path / "scratch").mkdir()
    for folder in ("workspace", "rollouts/a/deliverables", "out"):
        (tmp_path / folder).mkdir(parents=True)
        tax_model(tmp_path / folder / "model.xlsx")
    shown = re.findall(r"^    (python3 skills/.*)", "".join(page.read_text() for page in PAGES), re.MULTILINE)
    shell = sandbox.open(SandboxSpec(root=tmp_path, writable=["scratch", "out"], code=CODE))

    results = asyncio.run(run_all(shell, dict.fromkeys(shown)))

    assert [result.output for result in results if result.exit_code != 0] == []
    output = "".join(result.output for result in results)
    assert "reproduces 3 of 3" in output
    assert "Parts lost" not in output
    values = cached_values(tmp_path / "out/model.xlsx")
    assert (values["Summary!B3"], values["Summary!C3"]) == pytest.approx((22.5, 22.5 * 0.075))
