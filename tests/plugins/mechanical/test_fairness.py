"""What must not decide, and what must be said."""

import json

import pytest

from tests.plugins.mechanical.pools import CODE, FIXED, diff, found, offline, sales, warned
from tests.plugins.rules.delivery import deliver
from veriharness_plugins.roles.mechanical.outputs import named_outputs

BROKEN = ("=1/0", "#DIV/0!")


def test_an_inputs_fault_counts_against_nobody_even_if_it_moved(tmp_path):
    result = offline(tmp_path, [{"moved.xlsx": sales(D3=BROKEN)}], workspace={"in.xlsx": sales(D2=BROKEN)})
    assert found(result) == [("error", "")]


def test_a_shared_fault_hides_no_other_and_counts_if_the_task_is_to_mend_it(tmp_path):
    once, twice = '{"a": 1, "a": 2}', '{"a": 1, "a": 2, "b": 1, "b": 2}'
    rollouts = [{"a.json": twice}, {"a.json": twice}, {"a.json": once + "\n"}]
    result = offline(tmp_path, rollouts, "Fix the errors in a.json.", {"a.json": once})
    assert (result.base, found(result)) == ("r3", [("duplicate-key", "r1 r2"), ("duplicate-key", "r1 r2 r3")])
    assert "Distinct files opened: 2." in result.records["mechanic"]["notes"]


def test_many_blemishes_beat_a_file_that_does_not_open_and_fit_in_a_prompt(tmp_path):
    blemished = {f"{n}.json": f'{{"a": {n}, "a": 2}}' for n in range(25)}
    result = offline(tmp_path, [{}, {"a.json": "{", "a.patch": diff(FIXED)}, blemished])
    assert warned(result, "no patch was applied or tested")
    record = result.records["mechanic"]
    assert (result.base, record["faults"]) == ("r3", {"r1": 1000, "r2": 100, "r3": 99})
    assert len(json.dumps(record, indent=1)) < 7500
    assert f"{27 - len(record['findings'])} more findings are left out" in record["notes"]
    assert len((result.folder / "records/mechanic/findings.jsonl").read_text().splitlines()) == 27


def test_agreement_only_breaks_a_tie_and_renamed_or_unknown_files_are_no_fault(tmp_path):
    rollouts = [{"answer.txt": f"Total: {total}", "model.bin": b"\0\xff\0\x81" * 9} for total in (1, 2, 2)]
    spec = "Read data.csv. Write the total to answer.txt."
    result = offline(tmp_path, [*rollouts, {"agent4.txt": "Total: 3"}], spec, {"data.csv": "a\n1\n"})
    assert found(result) == []
    assert result.base in ("r2", "r3")
    assert warned(result, "favours r2, r3, but a majority can be wrong. The run's seed drew")
    assert warned(result, "not fully checked: rollouts/r1/deliverables/model.bin")


def test_tests_that_cannot_run_get_a_warning(tmp_path):
    options = {"workspace": {"calc.py": CODE}, "test_command": "no-such-program"}
    result = offline(tmp_path, [{"a.patch": diff(FIXED)}], **options)
    assert found(result) == []
    assert warned(result, "command not found")


def test_a_patch_that_hangs_the_tests_breaks_them(tmp_path):
    rollouts = [{"a.patch": diff(f"{line}\n", "true\n", "run.sh")} for line in ("sleep 60", "echo")]
    options = {"test_command": "sh run.sh", "limits": {"command_seconds": 4}}
    result = offline(tmp_path, rollouts, workspace={"run.sh": "true\n"}, **options)
    assert (result.base, found(result)) == ("r2", [("breaks-tests", "r1")])


def test_trajectories_alone_are_not_judged(tmp_path):
    (tmp_path / "task/rollouts/r1/trajectory").mkdir(parents=True)
    (tmp_path / "task/rollouts/r1/trajectory/log.txt").write_text("I did it.")
    result = offline(tmp_path, [{}, {}])
    assert found(result) == []
    assert warned(result, "cannot judge trajectories")


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ("Using rates.csv, write the result\nto /app/out/total.json.", ["total.json"]),
        (
            "Build `Q3 model.xlsx` from ledger.csv. Then save a memo as memo.docx.",
            ["Q3 model.xlsx", "memo.docx"],
        ),
        ("Deliverables:\n\n1. a.xlsx\n2. b.md, optionally\n- c.pdf\n\nInputs:\n- d.csv", ["a.xlsx", "c.pdf"]),
        ("Do not create debug.txt. You may write notes.md. Save it as a.docx or a.pdf.", []),
        ("Write a summary, e.g. summary.md. Report on https://example.com/page.html", []),
    ],
)
def test_which_names_a_task_demands(spec, names):
    assert list(named_outputs(spec)) == names


def test_a_revision_that_only_looks_wrong_is_accepted_with_a_warning(tmp_path):
    files = {"workspace/next.xlsx": sales(B4=8)}
    edit = "cat workspace/next.xlsx > out/a.xlsx"
    run = deliver(tmp_path, {"a.xlsx": sales()}, edit, files=files, rules=["no-new-errors"])
    assert (run.rejection, run.result.outcome) == ("", "revised")
    assert "looks wrong: Data!B4: The cell holds the constant 8" in run.warnings
