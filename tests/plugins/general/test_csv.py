import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.plugins.general.files import faults, found, texts, view_of
from veriharness_plugins.readers.general.delimited import CsvReader

READER = CsvReader()
CLEAN = 'id,name,amount\n007,"Smith, Ann",1.50\nNA,Zoë,\n'
ROWS = ["id | name | amount", "007 | Smith, Ann | 1.50", "NA | Zoë"]


def test_cells_stay_as_written(tmp_path):
    assert texts(view_of(tmp_path / "a.CSV", CLEAN)) == dict(zip(["R1", "R2", "R3"], ROWS, strict=True))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        "id;name;amount\n007;Smith, Ann;1.50\nNA;Zoë;\n",
        "id|name|amount\n007|Smith, Ann|1.50\nNA|Zoë|\n",
        "id\tname\tamount\r\n007\tSmith, Ann\t1.50\r\nNA\tZoë\t\r\n".encode("utf-16"),
        "sep=~\nid~name~amount\n007~Smith, Ann~1.50\nNA~Zoë~\n",
        'id, name, amount\n007, "Smith, Ann", 1.50\nNA, Zoë, \n',
        '"id";"name";"amount";;\n"007";"Smith, Ann";"1.50";;\n"NA";"Zoë";;;\n;;;;\n',
    ],
)
def test_saved_forms_give_the_clean_view(tmp_path, saved):
    assert found(READER, tmp_path / "a.csv", saved) == found(READER, tmp_path / "b.csv", CLEAN)
    assert not found(READER, tmp_path / "a.csv", saved, "warning")


def test_a_title_and_decimal_commas_do_not_mislead(tmp_path):
    rows = found(READER, tmp_path / "a.csv", "Prices, 2024\n\nitem;price\ntea;1,5\n\ncake;2,25\n")
    assert rows == {"R1": "Prices, 2024", "R3": "item | price", "R4": "tea | 1,5", "R6": "cake | 2,25"}


def test_one_semicolon_does_not_split_a_single_column(tmp_path):
    assert found(READER, tmp_path / "a.csv", "note\nlate; call\npaid\n")["R2"] == "late; call"


@pytest.mark.parametrize(
    ("text", "doubt"), [("1,5;2,5\n3,5;4,5\n", "comma fits as well"), ("price\n1,5\n2,25\n", "one column")]
)
def test_an_ambiguous_separator_is_named(tmp_path, text, doubt):
    assert doubt in found(READER, tmp_path / "a.csv", text, "warning")["separator"]


def test_an_unclosed_quote_hides_no_row(tmp_path):
    text = 'a,b\n1,"two\n3,4\n5,6\n'
    assert list(found(READER, tmp_path / "a.csv", text).values())[2:] == ["3 | 4", "5 | 6"]
    assert "not closed" in found(READER, tmp_path / "a.csv", text, "warning")["R2"]
    assert faults(READER, tmp_path / "a.csv", text) == [("bad-quotes", "R2")]


def test_an_unquoted_separator_is_a_problem_and_a_second_table_is_not(tmp_path):
    assert faults(READER, tmp_path / "a.csv", "a,b\n1,1,200\n3,4\n") == [("extra-cells", "R2")]
    assert faults(READER, tmp_path / "a.csv", "Title\na,b\n1,2\n\nc,d,e\n1,2,3\n") == []


def test_a_long_cell_is_read(tmp_path):
    assert found(READER, tmp_path / "a.csv", "a,b\n1," + "x" * 200_000)["R2"] == "1 | " + "x" * 200_000


@given(
    st.lists(st.lists(st.text('ab1 ,;|"\n\\', max_size=6), min_size=2, max_size=2), min_size=2, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_every_cell_can_be_told_from_the_view(folder, rows, separator):
    rows = [["x", "y", "z", "w"], *(["key", *row, "end"] for row in rows)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(rows)
    shown = found(READER, folder / "a.csv", saved.getvalue()).values()
    cells = [re.findall(r'("(?:[^"\\]|\\.)*"|[^|]*?) \| ', f"{line} | ") for line in shown]
    assert [[json.loads(cell) if cell.startswith('"') else cell for cell in row] for row in cells] == rows
