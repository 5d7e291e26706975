import openpyxl
import pytest

from tests.plugins.spreadsheets.books import (
    SHEET,
    faults,
    new_book,
    parts_of,
    patch,
    replace_in,
    script,
    tax_model,
)
from veriharness import diff_files
from veriharness_plugins.readers.spreadsheets import WorkbookReader, engines

pytestmark = pytest.mark.usefixtures("no_libreoffice")


def test_a_sound_workbook_has_no_problems(path):
    assert faults(tax_model(path)) == set()


def test_a_changed_input_leaves_a_stale_value_where_the_chain_starts(path):
    replace_in(tax_model(path), SHEET, "<v>200</v>", "<v>900</v>")
    assert faults(path) == {("stale-value", "Summary!B2")}


def test_errors_count_whether_or_not_they_are_cached(path):
    with new_book(path) as (_, sheet):
        sheet.write_formula("A1", "=1/0", None, "#DIV/0!")
        sheet.write_formula("A2", "=1/0", None, "")
        sheet.write_formula("A3", "=1/2", None, "")
    errors = {("error", "Data!A1"), ("error", "Data!A2")}
    assert faults(path) == errors | {("missing-value", "Data!A2"), ("missing-value", "Data!A3")}


def test_what_depends_on_the_clock_or_chance_is_never_stale(path):
    with new_book(path) as (book, sheet):
        book.define_name("Dice", "=RAND()")
        for row, formula in enumerate(["=TODAY()", "=A1+30", "=Dice*6", '=INDIRECT("A1")']):
            sheet.write_formula(row, 0, formula, None, 7)
    assert faults(path) == set()


def test_what_no_engine_computes_is_unchecked_even_behind_iferror(path):
    with new_book(path) as (_, sheet):
        sheet.write_formula("A1", "=IFERROR(HOUSERATE(2),0)", None, 5)
        sheet.write_formula("A2", "=A1*2", None, 10)
    [problem] = WorkbookReader().problems(path)
    assert problem.kind == "unchecked"
    assert "Data!A1 and 1 more" in problem.message


def test_engines_that_run_out_of_time_leave_the_file_unchecked(path, monkeypatch):
    monkeypatch.setattr(engines, "ENGINE_SECONDS", 0.001)
    [problem] = WorkbookReader().problems(tax_model(path))
    assert problem.kind == "unchecked"
    assert "ironcalc: It did not finish" in problem.message


def test_an_edit_downstream_of_an_engines_disagreement_adds_no_problem(path):
    with new_book(path) as (_, sheet):
        sheet.write_formula("A1", "=2+2", None, 5)  # stands for a function that Excel computes otherwise
    before = faults(path)
    replace_in(path, SHEET, "</row>", '<c r="B1"><f>A1*2</f><v>10</v></c></row>')
    assert faults(path) == before == {("stale-value", "Data!A1")}


def test_a_careless_save_loses_a_shape_and_the_cached_values(path, tmp_path):
    openpyxl.load_workbook(tax_model(path)).save(saved := tmp_path / "saved.xlsx")
    assert "Parts lost: shape 1\n" in diff_files(path, saved)
    assert ("missing-value", "Summary!B3") in faults(saved)


def test_a_careless_save_loses_sparklines_and_newer_rules(path, tmp_path):
    with new_book(path) as (_, sheet):
        sheet.write_row("A1", [1, 2, 3])
        sheet.add_sparkline("D1", {"range": "A1:C1"})
        sheet.conditional_format("A1:C1", {"type": "data_bar", "data_bar_2010": True})
    with pytest.warns(UserWarning, match="will be removed"):
        openpyxl.load_workbook(path).save(saved := tmp_path / "saved.xlsx")
    lost = WorkbookReader().parts(path).keys() - WorkbookReader().parts(saved).keys()
    assert lost == {"extended sparkline group 1", "extended conditional format 1"}


def test_renumbered_parts_are_no_loss(path):
    before = WorkbookReader().parts(tax_model(path))
    patch(path, {"xl/charts/chart7.xml": parts_of(path)["xl/charts/chart1.xml"]})
    replace_in(path, "xl/drawings/_rels/drawing1.xml.rels", "chart1.xml", "chart7.xml")
    assert "chart 1" in before
    assert WorkbookReader().parts(path) == before


def test_recalculating_names_the_engine_and_changes_nothing(path):
    before = replace_in(tax_model(path), SHEET, "<v>200</v>", "<v>900</v>").read_bytes()
    report = script("recalculate", path)
    assert "soffice is not on PATH" in report
    assert "formualizer reproduces 0 of 3" in report
    assert "Summary!B2\t300 | =SUM(Inputs!B2:B3) | formualizer computes 1000" in report
    assert path.read_bytes() == before


def test_write_fills_a_workbook_that_a_library_saved(path):
    openpyxl.load_workbook(tax_model(path)).save(path)
    assert "Cached values written: 3." in script("recalculate", path, "--write")
    assert openpyxl.load_workbook(path, data_only=True)["Summary"]["B4"].value == "low"
    assert faults(path) == set()
