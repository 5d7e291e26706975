"""The skills' scripts, as a model runs them."""

import codecs
import subprocess
import sys
from pathlib import Path

import pytest

from tests.plugins.general.files import write
from tests.plugins.rules.delivery import deliver, in_both_sandboxes

SKILLS = Path(__file__).resolve().parents[3] / "skills"
COMPARE, REWRITE = "evidence-patch/scripts/compare.py", "repair-patch/scripts/rewrite.py"
REPLACE, DIFF = "repair-text/scripts/replace.py", "evidence-bundle/scripts/diff.py"
CALC = "def add(a, b):\n    return a - b\n"
TRY = "python3 -c 'import calc; print(calc.add(2, 3))'"


def patch(body, old="a - b"):
    head = "diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n"
    return f"{head}@@ -1,2 +1,2 @@\n def add(a, b):\n-    return {old}\n+    return {body}\n"


POOL = {
    "r2": patch("a + b"),
    "r3": patch("a + b"),
    "r4": patch("a * b"),
    "r5": patch("a + b", old="a / b"),
    "r6": patch("b + a").replace("+1,2", "+1,9"),
    "r7": patch("a + b").replace("-1,2 +1,2 @@\n def add(a, b):", "-2 +2 @@"),
}
ROLLOUTS = {f"rollouts/{name}/deliverables/fix.patch": text for name, text in POOL.items()}


@pytest.fixture
def script(tmp_path):
    def run(name, *arguments, files=None):
        for path, content in (files or {}).items():
            write(tmp_path / path, content)
        command = [sys.executable, SKILLS / name, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert "Traceback" not in done.stdout, done.stdout
        return done

    return run


@in_both_sandboxes
def test_all_four_work_in_a_real_run(tmp_path, sandbox):
    run = deliver(
        tmp_path,
        {"fix.patch": patch("a * b"), "notes.md": "It multiplies.\r\n"},
        "echo 'import calc; print(calc.add(2, 3))' > scratch/repro.py; "
        f"python3 skills/{COMPARE} 'python3 $SCRATCH/repro.py' --only r1 r2",
        f"python3 skills/{REWRITE} open out/fix.patch && (cd scratch/edit && sed -i 's/[*]/+/' calc.py && {TRY})"
        f" && python3 skills/{REWRITE} save out/fix.patch",
        f"python3 skills/{REPLACE} out/notes.md multiplies adds",
        f"python3 skills/{DIFF} rollouts/r1/deliverables out",
        files=ROLLOUTS | {"workspace/project/calc.py": CALC},
        sandbox=sandbox,
    )
    assert "== (unpatched): exit 0\n-1\n== r1: exit 0\n6\n== r2: exit 0\n5" in run.outputs[0]
    assert "5\nWrote out/fix.patch" in run.outputs[1]
    assert "- L1\tIt multiplies.\n+ L1\tIt adds." in run.outputs[3]
    assert (run.rejection, run.file("notes.md")) == ("", b"It adds.\r\n")
    assert b"+    return a + b\n" in run.file("fix.patch")
    assert "fix.patch" not in run.warnings


def test_each_distinct_patch_runs_once_though_the_run_lies_in_another_repository(script, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    files = ROLLOUTS | {"workspace/calc.py": CALC, "rollouts/r8/deliverables/a.md": "none"}
    shown = script(COMPARE, f"echo >> $SCRATCH/runs; pwd; {TRY}", files=files).stdout
    assert "== (unpatched): exit 0\n.\n-1\n== r2 r3 r6 r7: exit 0\n.\n5\n== r4: exit 0\n.\n6\n" in shown
    for note in ("r2 r3: identical", "r5: DOES NOT APPLY", "r6: applied only loosely", "r8: no patch"):
        assert note in shown
    assert (tmp_path / "scratch/runs").read_text() == "\n" * 5
    assert (tmp_path / "workspace/calc.py").read_text() == CALC


def test_long_output_is_shown_as_its_difference_and_a_hang_is_stopped(script):
    files = ROLLOUTS | {"workspace/calc.py": CALC}
    shown = script(COMPARE, "grep return calc.py; seq 500", "--only", "r2", files=files).stdout
    assert shown.endswith("[its difference from (unpatched)]\n-    return a - b\n+    return a + b\n")
    shown = script(COMPARE, "sleep 60", "--only", "r2", "--seconds", "0.2").stdout
    assert "== (unpatched) r2: stopped after 0.2 s\nNo patch changed the result" in shown


def test_with_no_repository_nothing_runs_and_patches_can_still_be_grouped(script):
    refused = script(COMPARE, "true", files=ROLLOUTS | {"workspace/issue.md": "It subtracts."})
    assert (refused.returncode, "holds no repository" in refused.stdout) == (1, True)
    shown = script(COMPARE).stdout
    assert shown.startswith("6 patches make 4 distinct changes: r2 r3 r7 | r4 | r5 | r6\n")
    assert "r6: The hunk's header promises" in shown


def test_two_possible_repositories_are_not_guessed_between(script):
    files = ROLLOUTS | {"workspace/v1/calc.py": CALC, "workspace/v2/calc.py": CALC}
    assert "Name one with --repo" in script(COMPARE, "true", files=files).stdout
    assert script(COMPARE, "true", "--repo", "workspace/v2").returncode == 0


def test_a_rewritten_patch_makes_exactly_the_edited_tree(script, tmp_path):
    repository = {"calc.py": CALC, "dos.txt": "a\r\nb\r\n", "old.txt": "old\n", "kept.log": "1\n"}
    repository |= {".gitattributes": "* text=auto\n", ".gitignore": "*.log\n", "__pycache__/a.pyc": "1"}
    files = {f"workspace/{name}": text for name, text in repository.items()}
    opened = script(REWRITE, "open", "out/a.patch", files=files | {"out/a.patch": POOL["r6"]})
    assert "only loosely" in opened.stdout
    edits = {"dos.txt": b"a\r\nc\r\n", "new/é.bin": b"\0\1\2", "kept.log": b"2\n"}
    for name, content in (edits | {"__pycache__/a.pyc": "2", "run.log": "x"}).items():
        write(tmp_path / "scratch/edit" / name, content)
    (tmp_path / "scratch/edit/old.txt").unlink()
    assert "run.log" in script(REWRITE, "save", "out/a.patch").stdout.splitlines()[-1]
    subprocess.run(["git", "apply", "../out/a.patch"], cwd=tmp_path / "workspace", check=True)
    expected = edits | {"calc.py": CALC.replace("a - b", "b + a").encode(), "__pycache__/a.pyc": b"1"}
    assert {name: (tmp_path / "workspace" / name).read_bytes() for name in expected} == expected
    assert not (tmp_path / "workspace/old.txt").exists()


def test_saving_never_empties_a_patch_or_overwrites_another(script, tmp_path):
    files = {"workspace/calc.py": CALC, "out/a.patch": POOL["r5"], "out/b.patch": POOL["r2"]}
    assert "No patch is open" in script(REWRITE, "save", "out/a.patch", files=files).stdout
    assert "UNPATCHED" in script(REWRITE, "open", "out/a.patch").stdout
    assert "nothing was written" in script(REWRITE, "save", "out/a.patch").stdout
    assert "another patch" in script(REWRITE, "save", "out/b.patch").stdout
    assert [(tmp_path / name).read_text() for name in files] == list(files.values())


@pytest.mark.parametrize(
    ("mark", "codec", "end"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r"),
        (b"", "cp1252", "\r\n"),
    ],
)
def test_a_replacement_keeps_the_encoding_and_line_ends(script, tmp_path, mark, codec, end):
    def saved(text):
        return mark + text.replace("\n", end).encode(codec)

    files = {"a.csv": saved("café;007\nthé;100\nend;NA")}
    assert "at L2" in script(REPLACE, "a.csv", "100\nend", "120 €\n\\1;x\nend", files=files).stdout
    assert (tmp_path / "a.csv").read_bytes() == saved("café;007\nthé;120 €\n\\1;x\nend;NA")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("100", "1", "2 times (L1, L2)"),
        ("1.0", "1", "not in the file"),
        ("thé", "茶", "has no '茶'"),
        ("", "1", "empty"),
    ],
)
def test_a_doubtful_replacement_changes_nothing(script, tmp_path, old, new, reason):
    data = "café 100\nthé 100\n".encode("cp1252")
    done = script(REPLACE, "a.txt", old, new, files={"a.txt": data})
    assert (done.returncode, reason in done.stdout, (tmp_path / "a.txt").read_bytes()) == (1, True, data)


def test_a_count_replaces_each_one(script, tmp_path):
    script(REPLACE, "a.txt", "1", "é2", "--count", "3", files={"a.txt": "ü1\r\n1\n1"})
    assert (tmp_path / "a.txt").read_bytes() == "üé2\r\né2\né2".encode()


def test_folders_are_compared_file_by_file(script):
    files = {"a/same": "1", "b/same": "1", "a/gone": "", "b/d/new": "", "a/t.csv": "x,1", "b/t.csv": "x,2"}
    assert script(DIFF, "a", "b", files=files).stdout == (
        "Files that differ: 1. Identical: 1.\nOnly in a: gone\nOnly in b: d/new\n"
        "== t.csv\n- R1\tx | 1\n+ R1\tx | 2\n"
    )
    assert "two files or two folders" in script(DIFF, "a", "b/same").stdout
