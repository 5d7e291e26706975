from datetime import datetime

import openpyxl
import pytest

from tests.plugins.spreadsheets.books import (
    LINKS,
    MAIN,
    SHEET,
    cached_values,
    faults,
    new_book,
    parts_of,
    patch,
    raw_book,
    replace_in,
    script,
    tax_model,
    texts,
)
from veriharness import InputError
from veriharness_plugins.readers.spreadsheets import WorkbookReader
from veriharness_plugins.toolkit.workbook.edits import Edit
from veriharness_plugins.toolkit.workbook.set_cells import set_cells

pytestmark = pytest.mark.usefixtures("no_libreoffice")


def edit(path, *edits):
    return "\n".join(set_cells(path, [Edit(*each) for each in edits]))


def test_dependents_follow_an_input_and_other_parts_keep_their_bytes(path):
    before = parts_of(tax_model(path))
    report = script("set_cells", path, "--value", "Inputs!B1", "0.2")
    assert "Recalculated with formualizer, which reproduces 3 of the 3" in report
    assert "Summary!B3\t60 | =B2*Rate | was 30" in report
    assert {"Summary!B3": 60, "Summary!B4": "high"}.items() <= cached_values(path).items()
    after = parts_of(path)
    assert after.keys() == before.keys()
    assert {name for name in before if before[name] != after[name]} == {SHEET, "xl/worksheets/sheet2.xml"}
    assert faults(path) == set()
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("text", ["=1+1", "--clear", " <b>&amp; ", "007", "a\r\n\x01b", "_x0041_", "😀"])
def test_text_stays_text(path, text):
    expected = path.with_name("expected.xlsx")
    with new_book(expected) as (_, sheet):
        sheet.write_string(1, 2, text)
    edit(raw_book(path, ""), ("text", "C2", text))
    assert texts(path)["Data!C2"] == texts(expected)["Data!C2"]
    assert openpyxl.load_workbook(path)["Data"]["C2"].data_type == "s"


def test_values_formats_and_new_cells_land_in_order_and_keep_their_style(path):
    with new_book(path) as (book, sheet):
        bold = book.add_format({"bold": True})
        sheet.write_row("B5", [1, 2, 3], bold)
        sheet.set_column("F:F", None, bold)
    arguments = "--value F9 -1e3 --value A5 true --value A1 2031-03-31 --format B5 -0.0% --clear D5"
    script("set_cells", path, *arguments.split())
    expected = {
        "Data!A1": datetime(2031, 3, 31),
        "Data!A5": True,
        "Data!B5": 1,
        "Data!C5": 2,
        "Data!F9": -1000,
    }
    assert list(cached_values(path).items()) == list(expected.items())
    sheet = openpyxl.load_workbook(path)["Data"]
    assert [sheet[cell].number_format for cell in ("B5", "C5")] == ["-0.0%", "General"]
    assert all(sheet[cell].font.b for cell in ("B5", "D5", "F9"))
    assert b'<dimension ref="A1:F9"/>' in parts_of(path)[SHEET]


def test_a_formula_fills_its_range_and_newer_functions_get_their_prefix(path):
    edit(tax_model(path), ("formula", "Inputs!C2:C3", "=ifs(B2>150,B2*$B$1,TRUE,0)"))
    assert openpyxl.load_workbook(path)["Inputs"]["C3"].value == "=_xlfn.IFS(B3>150,B3*$B$1,TRUE,0)"
    assert {"Inputs!C2": 0, "Inputs!C3": 20}.items() <= cached_values(path).items()


def test_replacing_the_first_cell_of_a_shared_formula_keeps_the_others(path):
    first, other = '<f t="shared" si="0" ref="B1:B3">A1*2</f>', '<f t="shared" si="0"/>'
    rows = (
        f"<row><c><v>{n}</v></c><c>{other if n > 1 else first}<v>{n * 2}</v></c></row>" for n in (1, 2, 3)
    )
    edit(raw_book(path, "".join(rows)), ("value", "B1", "9"))
    assert [cell.value for cell in openpyxl.load_workbook(path)["Data"]["B"]] == [9, "=A2*2", "=A3*2"]


def test_an_array_is_set_whole_or_not_at_all(path):
    edit(tax_model(path), ("formula", "Inputs!D2:D3", "{=B2:B3*2}"))
    assert {"Inputs!D2": 200, "Inputs!D3": 400}.items() <= cached_values(path).items()
    edit(path, ("value", "Inputs!B3", "1"))
    assert cached_values(path)["Inputs!D3"] == 2
    with pytest.raises(InputError, match="array formula that fills D2:D3"):
        edit(path, ("value", "Inputs!D3", "1"))
    edit(path, ("clear", "Inputs!D2:D3"), ("value", "Inputs!D3", "1"))
    assert texts(path)["Inputs!D3"] == "1"


def test_removing_a_formula_drops_the_calculation_chain_which_is_no_loss(path):
    patch(tax_model(path), {"xl/calcChain.xml": f'<calcChain xmlns="{MAIN}"><c r="B4" i="2"/></calcChain>'})
    link = f'<Relationship Id="c" Type="{LINKS}/calcChain" Target="calcChain.xml"/></Relationships>'
    replace_in(path, "xl/_rels/workbook.xml.rels", "</Relationships>", link)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.calcChain+xml"
    entry = f'<Override PartName="/xl/calcChain.xml" ContentType="{kind}"/></Types>'
    names = WorkbookReader().parts(replace_in(path, "[Content_Types].xml", "</Types>", entry)).keys()
    edit(path, ("clear", "Summary!B4"))
    assert not [name for name, data in parts_of(path).items() if b"calcChain" in name.encode() + data]
    assert WorkbookReader().parts(path).keys() == names


def test_what_cannot_be_recalculated_or_confirmed_is_said(path):
    rows = """<row r="1"><c r="A1"><v>1</v></c><c r="B1"><f>HOUSERATE(A1)</f><v>5</v></c>
        <c r="C1"><f>A1*2</f><v>0</v></c><c r="D1"><f>INDIRECT("A"&amp;1)+1</f><v>2</v></c></row>"""
    report = edit(raw_book(path, rows), ("value", "A1", "4"))
    doubts, _, failures = report.partition("NOT CONFIRMED")[2].partition("COULD NOT RECALCULATE")
    assert "Data!C1\t8" in doubts
    assert "Data!B1\t5" in failures
    assert "Data!D1" not in doubts + failures
    assert cached_values(path)["Data!D1"] == 5


def test_a_new_error_is_reported(path):
    assert "ERRORS (1):\n  Inputs!D1\t#DIV/0!" in edit(tax_model(path), ("formula", "Inputs!D1", "=B1/C1"))


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (("value", "A1", "7,5"), "is not a value"),
        (("value", "A1", "7.5%"), "0.075"),
        (("value", "A1", "03/04/2031"), "2031-03-31"),
        (("value", "A1", "2031-02-30"), "not a date"),
        (("value", "A1", "1e999"), "is not a value"),
        (("value", "Date!A1", "1"), "The sheets are: Data"),
        (("value", "A0", "1"), "outside the sheet"),
        (("value", "A:A", "1"), "limit of 200,000"),
        (("value", "B1", "1"), "merged range A1:C1"),
        (("text", "A4", "Thing"), "table Sales"),
        (("text", "A1", "x" * 40_000), "32,767"),
        (("formula", "A1", "=SUM(A2"), "not a valid formula"),
        (("formula", "A1", "=SUM(A2;A3)"), "commas"),
        (("formula", "A1", "=Missing!A1"), "no such sheet"),
        (("formula", "B5", "=[@Item]"), "This Row"),
        (("formula", "A1", "=UNIQUE(A5:A6)"), "gives an array"),
        (("format", "A1", '0 "kg'), "not a number format"),
    ],
)
def test_a_bad_edit_is_refused_and_nothing_is_written(path, bad, reason):
    with new_book(path) as (_, sheet):
        sheet.merge_range("A1:C1", "Title")
        sheet.add_table("A4:B6", {"name": "Sales", "columns": [{"header": "Item"}, {"header": "Net"}]})
    before = path.read_bytes()
    with pytest.raises(InputError, match=reason):
        edit(path, ("value", "H1", "1"), bad)
    assert path.read_bytes() == before


def test_bad_usage_gets_a_message(path):
    assert "No such file" in script("set_cells", path, "--clear", "A1", fails=True)
    assert "not a whole edit" in script("set_cells", tax_model(path), "--value", "Inputs!A1", fails=True)
    assert "Inputs, Summary" in script("trace_cell", path, "A1", fails=True)
