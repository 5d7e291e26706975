import difflib
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.plugins.general.files import faults, found, texts, view_of, write
from veriharness_plugins.readers.general.patch import PatchReader

READER = PatchReader()
HEAD = "--- a/calc.py\n+++ b/calc.py\n"
MAILED = f"""Subject: [PATCH] Fix the sum
---
diff --git a/calc.py b/calc.py
{HEAD}@@ -1,3 +1,3 @@ def add
 a

-b
+c
@@ -9 +9,2 @@
--- x
+++ y
+z
\\ No newline at end of file
diff --git a/old name.py b/new name.py
similarity index 100%
rename from old name.py
rename to new name.py
diff --git "a/caf\\303\\251.bin" "b/caf\\303\\251.bin"
new file mode 100644
GIT binary patch
literal 2
JcmZQz1ONa700IC2

diff --git a/gone.py b/gone.py
deleted file mode 100644
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-x
--\x20
2.39.5
"""


def test_files_and_hunks_have_locators(tmp_path):
    view = view_of(tmp_path / "a.patch", MAILED)
    assert texts(view)["L1"] == "Subject: [PATCH] Fix the sum"
    assert texts(view)["calc.py@1"] == "@@ -1,3 +1,3 @@ def add\n a\n\n-b\n+c"
    assert not view.warnings
    assert found(READER, tmp_path / "a.patch", MAILED, "outline") == {
        "calc.py": "+3 -2",
        "new name.py": "+0 -0, from old name.py",
        "café.bin": "+0 -0, new, binary",
        "gone.py": "+0 -1, deleted",
    }


@pytest.mark.parametrize(
    "hunk",
    [
        "@@ -1,2 +1,2 @@\n-a\n+b\n",
        "@@ -1 +1 @@\n-a\n+b\n+c\n",
        "@@ ... @@\n-a\n+b\n",
        "@@ -1 +1 @@\n-a\n+b",
        "@@ -1 +1 @@\n a\n",
        "@@ -1,3 +1,3 @@\n-a\n+b\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n",
    ],
)
def test_a_malformed_hunk_is_a_problem_and_is_still_shown(tmp_path, hunk):
    assert faults(READER, tmp_path / "a.diff", HEAD + hunk) == [("malformed-hunk", "calc.py@1")]
    assert "\n".join(found(READER, tmp_path / "a.diff", HEAD + hunk).values()) == (HEAD + hunk).rstrip("\n")


def test_prose_is_no_patch_but_an_empty_file_is(tmp_path):
    assert faults(READER, tmp_path / "a.diff", "I could not fix it.") == [("not-a-patch", "")]
    assert faults(READER, tmp_path / "a.diff", "") == []


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- x\n", "@@ y\n", "- \n", "diff --git a b\n"]))


@given(LINES, LINES, st.integers(0, 3))
def test_any_sound_diff_is_shown_whole_with_no_problem(folder, old, new, context):
    patch = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context)) * 2
    assert faults(READER, folder / "a.diff", patch) == []
    assert "".join(f"{text}\n" for text in found(READER, folder / "a.diff", patch).values()) == patch


def test_real_patches_are_counted_as_git_counts_them(pools, tmp_path):
    patches = json.loads((pools / "trae-agent/example.jsonl").read_text().splitlines()[0])["patches"]
    for path in pools.glob("swe-bench-docker/*/predictions.jsonl"):
        patches += [json.loads(line)["model_patch"] for line in path.read_text().splitlines()]
    for patch in filter(None, patches):
        path = write(tmp_path / "a.patch", patch)
        counts = subprocess.check_output(["git", "apply", "--numstat", path], cwd=tmp_path, text=True)
        rows = [row.split("\t") for row in counts.splitlines()]
        outline = {name: text.split(",")[0] for name, text in found(READER, path, patch, "outline").items()}
        assert outline == {name: f"+{added} -{removed}" for added, removed, name in rows}
        assert faults(READER, path, patch) == []
