"""The demo, from the checkout and from an installed wheel."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import docx
import pytest

from tests.support.commands import ROOT, cli
from tests.support.endpoint import Endpoint
from veriharness.testing import call


def assert_delivers_120m_in_euros(folder):
    memo = docx.Document(folder / "deliverables/memo.docx")
    assert [run.text for paragraph in memo.paragraphs for run in paragraph.runs if run.bold] == ["EUR 120m"]
    assert not any("USD" in paragraph.text for paragraph in memo.paragraphs)
    result = json.loads((folder / "result.json").read_text())
    assert (result["outcome"], result["base"], result["replayed"]) == ("revised", "r2", True)
    assert [warning for warning in result["warnings"] if "sandbox" not in warning] == []
    return result


def test_the_demo_needs_no_key_and_no_optional_program(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "bash").symlink_to(shutil.which("bash"))
    done = cli("demo", "--out", tmp_path / "run", PATH=str(programs))
    assert done.returncode == 0, done.stderr
    assert assert_delivers_120m_in_euros(tmp_path / "run")["sandbox"] == "landlock"
    assert "replays recorded, model-written turns" in done.stderr
    for expected in ("[resolved]", "supersedes version 1", "[refuted]", "Reporting currency EUR", "EUR 120m"):
        assert expected in done.stdout


def test_with_a_model_the_demo_is_live(tmp_path):
    turns = {name: [call(f"submit_{name}", findings=[])] for name in ("resolve", "challenge")}
    with Endpoint({**turns, "judge": [call("submit_adjudicate", base="r3")]}) as endpoint:
        done = cli("demo", "--api-base", endpoint.url, "--json", VERIHARNESS_MODEL="openai/stand-in")
    result = json.loads(done.stdout)
    assert (result["base"], result["replayed"], "replays" in done.stderr) == ("r3", False, False)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_demo_runs_from_an_install_outside_the_checkout(tmp_path, route):
    if route == "wheel":
        # With no flag, build makes the wheel from the sdist, which is what could leave a file out.
        subprocess.run(
            [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True
        )
        (source,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists() and shutil.which("git"):
        source = f"git+file://{ROOT}"
    else:
        pytest.skip("this is not a git checkout")
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python = environment / "bin/python"
    # The dependencies are lent, so that nothing is downloaded and the editable install stays out of sight.
    (site,) = environment.glob("lib/*/site-packages")
    ours = sysconfig.get_path("purelib")
    for entry in os.scandir(ours):
        if "veriharness" not in entry.name:
            shutil.copytree(entry, site / entry.name, copy_function=lend) if entry.is_dir() else lend(
                entry, site / entry.name
            )
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([python, "-m", "pip", "install", *flags, source], cwd=tmp_path, check=True)
    done = subprocess.run(
        [environment / "bin/veriharness", "demo", "--out", "run"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert f"{site}/veriharness/data/docs/examples/revenue" in done.stderr
    assert_delivers_120m_in_euros(tmp_path / "run")


def lend(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)
