"""Pools in which two rollouts of three share a mechanical fault."""

import json

import pytest

from tests.plugins.mechanical.pools import (
    CODE,
    FIXED,
    REPOSITORY,
    TESTS,
    diff,
    found,
    memo,
    offline,
    sales,
    warned,
)
from tests.support.commands import cli

BOOK, MEMO, FIX = {"a.xlsx": sales()}, {"memo.docx": memo("Sales were 54.")}, {"fix.patch": diff(FIXED)}
ERROR = "#DIV/0!"

POOLS = {
    "error": ({"a.xlsx": sales(C2=("=B2/D2", ERROR), C3=("=C2+1", ERROR))}, BOOK, {}),
    "stale-value": ({"a.xlsx": sales(B8=("=SUM(B2:B7)", 50))}, BOOK, {}),
    "missing-value": ({"a.xlsx": sales(B8=("=SUM(B2:B7)", ""))}, BOOK, {}),
    "constant-in-run": ({"a.xlsx": sales(B4=9, B8=("=SUM(B2:B7)", 55))}, BOOK, {}),
    "short-range": ({"a.xlsx": sales(B8=("=SUM(B2:B6)", 40))}, BOOK, {}),
    "unreadable": ({"memo.docx": MEMO["memo.docx"][:2000]}, MEMO, {}),
    "missing-file": (MEMO, MEMO | {"total.csv": "total\n54\n"}, {"spec": "Write memo.docx and total.csv."}),
    "empty": ({"answer.txt": " \n"}, {"answer.txt": "54"}, {}),
    "invalid-json": ({"a.json": '{"total": 54,}'}, {"a.json": '{"total": 54}'}, {}),
    "does-not-apply": (
        {"fix.patch": diff(FIXED).replace("-    return x + 2", "-    return x + 3")},
        FIX,
        {"workspace": {"repo/calc.py": CODE}},
    ),
    "breaks-tests": (
        {
            "fix.patch": diff(FIXED.replace("/", "//"))
            + diff(TESTS.replace("2.5", "2"), TESTS, "tests/test_calc.py")
        },
        FIX,
        {"workspace": REPOSITORY, "spec": "Make `double` in calc.py right, and write it up in NOTES.md."},
    ),
    "unfixed-tests": (
        {"fix.patch": diff("", TESTS, "tests/test_calc.py")},
        FIX,
        {"workspace": REPOSITORY, "test_command": "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest -x"},
    ),
}


@pytest.mark.parametrize("kind", POOLS)
def test_the_clean_rollout_is_picked(tmp_path, kind):
    faulty, clean, task = POOLS[kind]
    result = offline(tmp_path, [faulty, clean, faulty], **task)
    assert found(result) == [(kind, "r1 r3")]
    assert (result.base, result.records["mechanic"]["faults"]["r2"]) == ("r2", 0)
    assert warned(result, "add --model")
    assert not warned(result, "do not separate")


def test_a_test_command_decides_and_every_kind_of_check_passes_an_audit(tmp_path):
    check = "grep -q 'x \\* 2' calc.py\n"
    notes = {"notes.txt": "Done."}
    rollouts = [
        {"a.patch": diff("true\n", check, "check.sh"), **notes},
        {"b.patch": diff(FIXED), **notes},
        {"c.patch": diff(FIXED), "c.json": "{"},
        {},
        notes,
        {"calc.py": CODE},
    ]
    workspace = {"calc.py": CODE, "check.sh": check}
    result = offline(tmp_path, rollouts, "Write notes.txt.", workspace, test_command="sh check.sh")
    assert result.base == "r2"
    assert warned(result, "r1 changes tests (check.sh)")
    assert found(result) == [
        ("empty", "r4"),
        ("invalid-json", "r3"),
        ("missing-file", "r3"),
        ("no-patch", "r5"),
        ("unchanged", "r6"),
        ("unfixed-tests", "r1"),
    ]
    audit = json.loads(cli("audit", result.folder, "--json").stdout)
    assert (audit["doubts"], audit["citations"]) == ([], 7)
