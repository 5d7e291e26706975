import io

import pytest
import xlsxwriter

from tests.plugins.general.files import zipped
from tests.plugins.rules.delivery import deliver, in_both_sandboxes

RULE = {"rules": ["no-new-errors"]}
LOG = {"log.jsonl": '{"a": 1}\n{"first" oops}\n{"second" oops}\n{"a": 2}\n'}
PATCH = "--- a/calc.py\n+++ b/calc.py\n@@ -1,2 +1,2 @@\n x = 1\n-y = 2\n+y = 3\n"
REPOSITORY = {"workspace/repo/calc.py": "x = 1\ny = 2\n"}


def test_a_new_fault_is_rejected_and_an_old_one_is_not(tmp_path):
    run = deliver(tmp_path, LOG, "echo '[1,' >> out/log.jsonl; echo '{' > out/new.json", **RULE)
    assert "log.jsonl L5: Not valid JSON" in run.rejection
    assert "new.json $: Not valid JSON" in run.rejection
    assert "L2" not in run.rejection


def test_old_faults_that_moved_are_not_new(tmp_path):
    run = deliver(tmp_path, LOG, "sed -i '1i {}' out/log.jsonl", **RULE)
    assert (run.rejection, run.result.outcome) == ("", "revised")
    assert "2 of the base's faults are still there" in run.warnings


def test_mending_one_fault_does_not_pay_for_another(tmp_path):
    run = deliver(tmp_path, LOG, """sed -i '2s/.*/{}/; 4s/.*/{"third" oops}/' out/log.jsonl""", **RULE)
    assert "log.jsonl L4" in run.rejection


def test_a_copy_of_an_old_fault_is_new(tmp_path):
    assert deliver(tmp_path, LOG, "sed -i 3p out/log.jsonl", **RULE).rejection.count("Not valid JSON") == 1


def test_what_cannot_be_checked_is_a_warning(tmp_path):
    locked = bytearray(zipped({"secret.txt": "a"}))
    locked[locked.index(b"PK\x01\x02") + 8] = 1
    files = {"workspace/locked.zip": bytes(locked)}
    run = deliver(tmp_path, LOG, "cp workspace/locked.zip out/; echo x > out/bad.zip", files=files, **RULE)
    assert run.rejection == ""
    assert "locked.zip was not fully checked: secret.txt" in run.warnings
    assert "bad.zip was not checked for new errors" in run.warnings


def workbook(errors):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Data")
        for cell, formula in errors.items():
            sheet.write_formula(cell, formula, value="#DIV/0!")
    return buffer.getvalue()


@pytest.mark.parametrize(("errors", "new"), [({"C3": "=1/B3"}, None), ({"B2": "=1/A2", "B5": "=1/A5"}, "B5")])
def test_error_cells_are_told_from_shifted_ones(tmp_path, errors, new):
    base, files = {"a.xlsx": workbook({"B2": "=1/A2"})}, {"workspace/next.xlsx": workbook(errors)}
    run = deliver(tmp_path, base, "cat workspace/next.xlsx > out/a.xlsx", files=files, **RULE)
    assert f"Data!{new}" in run.rejection if new else run.rejection == ""
    assert "Data!B2" not in run.rejection


@in_both_sandboxes
def test_a_patch_must_still_apply(tmp_path, sandbox):
    spoil, mend = "sed -i 's/x = 1/x = 7/' out/*.patch", "sed -i 's/x = 7/x = 1/; s/y = 3/y = 4/' out/*.patch"
    run = deliver(
        tmp_path, {"it's.patch": PATCH}, spoil, then=mend, files=REPOSITORY, sandbox=sandbox, **RULE
    )
    assert "this one does not (patch failed: calc.py:1" in run.rejection
    assert run.file("it's.patch").decode() == PATCH.replace("y = 3", "y = 4")
    assert "it's.patch" not in run.warnings


@pytest.mark.parametrize(
    ("files", "reason"),
    [({}, "holds no repository"), ({"workspace/calc.py": "other\n"}, "no such patch that applied")],
)
def test_a_patch_that_cannot_be_checked_is_a_warning(tmp_path, files, reason):
    run = deliver(tmp_path, {"a.patch": PATCH}, "sed -i 's/y = 3/y = 4/' out/a.patch", files=files, **RULE)
    assert run.rejection == ""
    assert reason in run.warnings


def test_a_miscounted_hunk_is_caught_with_no_repository(tmp_path):
    run = deliver(tmp_path, {"a.patch": PATCH}, "echo '+z = 4' >> out/a.patch", **RULE)
    assert "calc.py@1: The hunk's header promises 2 old and 2 new lines" in run.rejection
