import io

import pytest
import xlsxwriter

from tests.plugins.general.files import zipped
from tests.plugins.rules.delivery import deliver

RULE = {"rules": ["no-collateral-damage"]}
BASE = {"a.md": "a", "b.md": "b", "data/c.md": "c", "data2/d.md": "d"}
EDIT_ALL = "for f in $(find out -type f) out/data/new.md out/notes.md; do echo more >> $f; done"


def plan(change, *files):
    return {"plan": [{"change": change, "files": list(files)}]}


def test_only_files_that_the_decision_names_may_change(tmp_path):
    open_claim = {"claim": "c", "readings": ["1", "2"], "prefer": "1", "files": ["b.md"]}
    decision = plan("Edit.", "out/a.md", "data/") | {"unresolved": [open_claim]}
    run = deliver(tmp_path, BASE, EDIT_ALL, decision=decision, **RULE)
    named = [line.split()[2] for line in run.rejection.splitlines()[1:]]
    assert named == ["data2/d.md:", "notes.md:"]


@pytest.mark.parametrize(("named", "accepted"), [("src/a.py", True), ("src/b.py", False)])
def test_naming_a_file_inside_a_patch_names_the_patch(tmp_path, named, accepted):
    patch = {"fix.patch": "--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-old\n+new\n"}
    run = deliver(tmp_path, patch, "sed -i s/new/newer/ out/fix.patch", decision=plan("Mend.", named), **RULE)
    assert (run.rejection == "") == accepted


def test_a_rebuild_has_nothing_to_protect(tmp_path):
    run = deliver(tmp_path, BASE, "echo new > out/z.md", decision={"base": None, **plan("Write.", "a.md")})
    assert (run.rejection, run.result.outcome, run.result.files) == ("", "rebuilt", ["z.md"])


@pytest.mark.parametrize(
    ("planned", "made", "accepted"),
    [
        ("Remove old data.", "Done.", True),
        ("Tidy up.", "Removed `old data`", True),
        ("Tidy up.", "Removed the old stuff.", False),
        ("Edit old data 2, and keep old data.csv.", "Done.", False),
    ],
)
def test_a_part_may_go_only_if_it_is_named_exactly(tmp_path, planned, made, accepted):
    run = deliver(
        tmp_path,
        {"a.zip": zipped({"old data": "1", "old data 2": "2"})},
        "cat workspace/less.zip > out/a.zip",
        files={"workspace/less.zip": zipped({"old data 2": "2"})},
        decision=plan(planned, "a.zip"),
        changes=[{"file": "a.zip", "change": made}, {"file": "b.zip", "change": "Removed old data."}],
        **RULE,
    )
    assert ("a.zip lost old data. Accepted" in run.warnings) == accepted
    assert ("lost these parts: old data." in run.rejection) != accepted


def test_a_careless_openpyxl_save_of_a_workbook_with_shapes_is_caught(tmp_path):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Data")
        sheet.write("A1", 100)
        sheet.insert_textbox("C3", "Figures are in euros.")
    save = "import openpyxl; b = openpyxl.load_workbook('out/a.xlsx'); b.active['A1'] = 120; b.save('out/a.xlsx')"
    decision = plan("Set A1 on sheet Data to 120.", "a.xlsx")
    run = deliver(tmp_path, {"a.xlsx": buffer.getvalue()}, f'python3 -c "{save}"', decision=decision)
    assert "[no-collateral-damage] a.xlsx: The edit lost these parts: shape 1" in run.rejection
