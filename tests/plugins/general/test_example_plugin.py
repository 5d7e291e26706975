"""The example plugin, installed as its user would install it, and the pages that show output."""

import os
import re
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.plugins.general.files import write

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "docs/examples/reader-plugin"
REVISE = """
import pathlib, sys
from tests.plugins.rules.delivery import deliver
run = deliver(
    pathlib.Path(sys.argv[1]),
    {"film.srt": pathlib.Path("tests/sample.srt").read_text()},
    "grep -rh ferry views; ls skills; sed -i s/03,500/02,500/ out/film.srt",
)
print(run.outputs[0], run.rejection)
"""


def shell(command, folder, programs):
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert not done.stderr or done.returncode == 0, done.stderr
    return done.stdout


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL
    )


def check_console_blocks(page, folder, programs):
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    assert steps
    for command, shown in steps:
        assert shell(command, folder, programs) == shown


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the package, and the programs of a new environment that has it and borrows our packages."""
    folder = tmp_path_factory.mktemp("plugin")
    package, python = shutil.copytree(EXAMPLE, folder / "package"), folder / "venv/bin/python"
    venv.create(folder / "venv", symlinks=True)
    borrowed = "".join(f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
    write(next(folder.glob("venv/lib/*/site-packages")) / "borrowed.pth", borrowed)
    options = ["--isolated", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([python, "-m", "pip", "install", *options, package], check=True, env={"PATH": os.defpath})
    launcher = f"#!{python}\nfrom veriharness.cli import main\nmain()\n"
    write(python.with_name("veriharness"), launcher).chmod(0o755)
    # Only the installed copy may be found.
    shutil.rmtree(package / "veriharness_subrip")
    return package, python.parent


def test_read_and_diff_give_what_the_tutorial_shows(installed):
    check_console_blocks("tutorial-reader.md", *installed)


def test_its_own_tests_pass(installed):
    assert re.search(r"^\d+ passed", shell("python -m pytest -q tests", *installed), re.MULTILINE)


def test_a_run_has_its_views_its_skill_and_its_problems(installed, tmp_path):
    script = write(tmp_path / "revise.py", f"import sys; sys.path.append({str(ROOT)!r})\n{REVISE}")
    shown = shell(f"python {script} {tmp_path}", *installed)
    assert "cue1\t[00:00:01,000 to 00:00:03,000] The ferry leaves at nine." in shown
    assert "evidence-subtitles" in shown
    assert "[no-new-errors] film.srt cue2: The cue overlaps the one before it." in shown


def test_the_tutorials_code_is_the_packages():
    sources = [path.read_text() for path in EXAMPLE.rglob("*") if path.suffix in (".py", ".toml")]
    shown = blocks("tutorial-reader.md", "python") + blocks("tutorial-reader.md", "toml")
    assert len(shown) == 4
    assert [block for block in shown if not any(block in source for source in sources)] == []


def test_the_formats_page_shows_real_output(tmp_path):
    check_console_blocks("text-formats.md", tmp_path, sysconfig.get_path("scripts"))
