"""Layouts that people mean, and slips that look like them."""

import pytest

from tests.plugins.mechanical.pools import workbook
from veriharness_plugins.readers.spreadsheets.model import load_model
from veriharness_plugins.readers.spreadsheets.oddities import oddities


def fill(column, rows, formula):
    return {f"{column}{row}": formula.format(r=row, up=row - 1, up2=row - 2) for row in rows}


MONTHS = {"A1": "Units", **{f"A{row}": row * 10 for row in range(2, 14)}}
DOUBLED = MONTHS | fill("B", range(2, 14), "=A{r}*2")
ROWS = {f"{column}{row}": 5 for column in "ABCDE" for row in range(1, 5)}

LAYOUTS = {
    "opening balance": (MONTHS | {"B2": 100} | fill("B", range(3, 14), "=B{up}+A{r}"), []),
    "running total": (MONTHS | fill("B", range(2, 14), "=SUM(A$2:A{r})"), []),
    "moving average": (MONTHS | fill("B", range(4, 14), "=AVERAGE(A{up2}:A{r})"), []),
    "halves": (MONTHS | {"A15": "=SUM(A2:A7)", "A16": "=SUM(A8:A13)"}, []),
    "first quarter": (MONTHS | {"D1": "=SUM(A2:A4)"}, []),
    "a year as heading": (MONTHS | {"A2": 2025, "A14": "=SUM(A3:A13)"}, []),
    "an id before the row": (ROWS | fill("F", range(1, 5), "=SUM(B{r}:E{r})"), []),
    "the rest is added": (MONTHS | {"A14": "=SUM(A2:A12)-A13"}, []),
    "whole column": (MONTHS | {"C1": "=SUM(A:A)"}, []),
    "subtotal": (DOUBLED | {"B7": "=SUM(B2:B6)"}, []),
    "a row of another kind": (DOUBLED | {"B7": "=B6/B5", "C7": "=C6/C5"}, []),
    "gap and label": ({k: v for k, v in DOUBLED.items() if k != "B5"} | {"B9": "n/a"}, []),
    "spelling": (DOUBLED | {"B7": "=a7 * 2"}, []),
    "lost anchor": (MONTHS | fill("B", range(2, 14), "=A{r}*$D$1") | {"B7": "=A7*D6"}, ["odd-formula B7"]),
    "constant across": (ROWS | {"A6": "=A1", "B6": "=B1", "C6": 5, "D6": "=D1"}, ["constant-in-run C6"]),
    "first row left out": (MONTHS | {"A14": "=SUM(A3:A13)"}, ["short-range A14"]),
    "row added later": (MONTHS | {"D1": "=AVERAGE(Data!A2:A12)"}, ["short-range D1"]),
    "copied down": (ROWS | fill("F", range(1, 5), "=SUM(A{r}:D{r})"), ["short-range F1"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_slips_are_reported(tmp_path, layout):
    cells, expected = LAYOUTS[layout]
    (path := tmp_path / "a.xlsx").write_bytes(workbook(cells))
    problems = list(oddities(load_model(path, typed_in=False)))
    assert [f"{p.kind} {p.locator.removeprefix('Data!')}" for p in problems] == expected
    assert not any(problem.certain for problem in problems)


def test_real_workbooks_have_none(corpus):
    paths = [path for path in corpus.glob("xls[xm]/*") if "protected" not in path.name]
    assert paths
    assert [problem for path in paths for problem in oddities(load_model(path, typed_in=False))] == []
