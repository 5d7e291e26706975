from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formula.translate import Translator
from openpyxl.utils.datetime import to_excel

from tests.plugins.spreadsheets.books import new_book
from veriharness_plugins.readers.spreadsheets.addresses import Area, Place, quote_sheet, split_locator
from veriharness_plugins.readers.spreadsheets.dependencies import Dependencies
from veriharness_plugins.readers.spreadsheets.formulas import Template
from veriharness_plugins.readers.spreadsheets.model import load_model
from veriharness_plugins.readers.spreadsheets.number_formats import moment_text

CELL = st.from_regex(r"\$?[A-H][A-Z]?\$?[1-9][0-9]?", fullmatch=True)
REFERENCE = st.builds(
    "{}{}".format,
    st.sampled_from(["", "Data!", "'Q1 A1'!"]),
    CELL | st.builds("{}:{}".format, CELL, CELL) | st.sampled_from(["A:$C", "$2:5"]),
)
FORMULA = st.recursive(
    REFERENCE
    | st.sampled_from(['"A1"', '"say ""B2"""', "1E5", "1.5E+3", "Rate", "Tax_Q1", "#N/A", "Sales[Q1]"]),
    lambda inner: st.builds("{}+{}".format, inner, inner) | st.builds("LOG10({},{})".format, inner, inner),
    max_leaves=5,
)


@given(FORMULA, st.integers(1, 50))
def test_copying_a_formula_agrees_with_openpyxl(formula, row):
    assert "=" + Template(formula, 1, 1).at(row, 4) == Translator("=" + formula, "A1").translate_formula(
        f"D{row}"
    )


@pytest.mark.parametrize(
    ("formula", "copied"),
    [
        ("SUM(Jan:Dec!A1)", "SUM(Jan:Dec!B2)"),
        ("[1]Rates!A1+Data!#REF!", "[1]Rates!B2+Data!#REF!"),
        ("Data!A1:Data!A3", "Data!B2:Data!B4"),
        ("A1:INDEX(A:A,3)", "B2:INDEX(B:B,3)"),
        ("Sales[[#This Row],[Q1]]*ZZZ1", "Sales[[#This Row],[Q1]]*ZZZ1"),
    ],
)
def test_copying_unusual_references(formula, copied):
    assert Template(formula, 1, 1).at(2, 2) == copied


@given(st.text(max_size=30))
def test_any_text_copied_onto_itself_is_unchanged(text):
    assert Template(text, 3, 3).at(3, 3).upper().replace("0", "") == text.upper().replace("0", "")


@given(st.text(min_size=1, max_size=12))
def test_a_quoted_sheet_name_reads_back(name):
    assert split_locator(f"{quote_sheet(name)}!B2") == (name, "B2")


@given(st.datetimes(datetime(1900, 1, 1), datetime(9000, 1, 1)))
def test_dates_agree_with_openpyxl(moment):
    moment = moment.replace(microsecond=0)
    assert moment_text(to_excel(moment), "date", False) == moment.isoformat(" ").removesuffix(" 00:00:00")


@given(st.lists(st.tuples(*[st.integers(1, 12)] * 4), min_size=1, max_size=8))
def test_the_range_index_finds_exactly_the_readers_of_each_cell(tmp_path_factory, corners):
    areas = [Area(min(a, c), min(b, d), max(a, c), max(b, d)) for a, b, c, d in corners]
    with new_book(path := tmp_path_factory.mktemp("index") / "book.xlsx") as (_, sheet):
        sheet.write_column("Z1", [f"=SUM({area})" for area in areas])
    dependencies = Dependencies(load_model(path))
    for place in Area(1, 1, 13, 13).places("Data"):
        readers = {Place("Data", row, 26) for row, area in enumerate(areas, 1) if area.holds(*place[1:])}
        assert dependencies.downstream([place]) == readers
