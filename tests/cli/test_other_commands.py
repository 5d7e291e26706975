import json
import os
import shutil

import pytest

from tests.support.commands import ROOT, cli
from tests.support.tasks import write_files

MEMO = ROOT / "docs/examples/revenue/rollouts/r2/deliverables/memo.docx"


def test_read_prints_the_view_and_refuses_what_it_cannot_open(tmp_path):
    assert "p2\tTotal revenue for the 2025 financial year was USD 120m.\n" in cli("read", MEMO).stdout
    assert json.loads(cli("read", MEMO, "--json").stdout)["segments"][1]["locator"] == "p2"
    (tmp_path / "bad.docx").write_bytes(MEMO.read_bytes()[:500])
    done = cli("read", tmp_path / "bad.docx")
    assert (done.returncode, done.stdout.startswith("[Cannot open this file")) == (2, True)


def test_read_saves_a_picture_but_never_over_a_file(tmp_path):
    arguments = [
        "read",
        ROOT / "docs/examples/revenue/workspace/version-history.pdf",
        "--image",
        tmp_path / "p.png",
    ]
    assert cli(*arguments).returncode == 0
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in cli(*arguments).stderr


def test_protocols_can_be_listed_shown_and_checked(tmp_path):
    names = [protocol["name"] for protocol in json.loads(cli("protocols", "list", "--json").stdout)]
    assert {"full", "select-only", "resolver-only", "challenger-only", "single-context", "no-skills"} <= set(
        names
    )
    (tmp_path / "copy.yaml").write_text(cli("protocols", "show", "resolver-only").stdout)
    assert cli("protocols", "check", tmp_path / "copy.yaml").stdout.endswith(
        "resolve, adjudicate, deliver.\n"
    )


def test_skills_can_be_listed_and_checked(tmp_path):
    kinds = {skill["name"].partition("-")[0] for skill in json.loads(cli("skills", "list", "--json").stdout)}
    assert kinds == {"evidence", "resolve", "challenge", "repair"}
    done = cli("skills", "check", write_files(tmp_path, {"a/SKILL.md": "no front matter"}))
    assert (done.returncode, "SKILL.md:1" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("model", "state", "code"), [("", "missing", 0), ("anthropic/claude-haiku-4-5", "broken", 1)]
)
def test_doctor_gives_the_fix_for_what_is_missing(tmp_path, model, state, code):
    (tmp_path / "bin").mkdir()
    os.symlink(shutil.which("bash"), tmp_path / "bin/bash")
    done = cli("doctor", "--json", PATH=str(tmp_path / "bin"), VERIHARNESS_MODEL=model)
    found = {item["subject"].removesuffix(model).strip(): item for item in json.loads(done.stdout)}
    assert (done.returncode, found["model"]["state"], found["sandbox landlock"]["state"]) == (
        code,
        state,
        "ok",
    )
    for subject in ("sandbox bubblewrap", "program soffice", "program tesseract"):
        assert (found[subject]["state"], "install" in found[subject]["detail"].lower()) == ("missing", True)
