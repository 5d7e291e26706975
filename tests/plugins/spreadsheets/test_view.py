import zipfile
from datetime import datetime

import pytest

from tests.plugins.spreadsheets.books import (
    LINKS,
    MAIN,
    SHEET,
    new_book,
    parts_of,
    patch,
    raw_book,
    relationships,
    replace_in,
    tax_model,
    texts,
)
from veriharness import UnreadableError, read_file
from veriharness_plugins.readers.spreadsheets import workbook


def test_a_view_holds_cells_notes_drawings_and_names(path):
    view = read_file(tax_model(path))
    assert view.error is None
    for line in (
        "Inputs!B1\t0.1",
        "Inputs!B1 comment\tFrom the contract",
        "Summary!B3\t30 | =B2*Rate",
        "Summary!shape 1\tDraft only | at E2",
        "Summary!chart 1\tbar chart",
        "name:Rate\t=Inputs!$B$1",
    ):
        assert line in view.text.splitlines()


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.075, "0.0%", "0.075"),
        (1599.99, '"€"#,##0.00', "1599.99"),
        (0.1 + 0.2, "0.00", "0.3"),
        (1234567890123456, "0", "1234567890123456"),
        (12, '0 "days"', "12"),
        (12, "[Red]0.0\\m", "12"),
        (45000, "d mmm yyyy", "2023-03-15"),
        (45000.75, "dd/mm/yy", "2023-03-15 18:00:00"),
        (59, "yyyy-mm-dd", "1900-02-28"),
        (61, "yyyy-mm-dd", "1900-03-01"),
        (0.5, "h:mm", "12:00:00"),
        (1.5, "[h]:mm", "36:00:00"),
        (-3, "yyyy-mm-dd", "-3"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
        ("secret", ";;;", "secret"),
    ],
)
def test_a_value_stands_beside_its_format(path, value, code, expected):
    with new_book(path) as (book, sheet):
        sheet.write("A1", value, book.add_format({"num_format": code}))
    assert texts(path)["Data!A1"] == f"{expected} | format {code}"


@pytest.mark.parametrize("date_1904", [False, True])
def test_both_date_systems_give_the_same_day(path, date_1904):
    with new_book(path, date_1904=date_1904) as (book, sheet):
        sheet.write("A1", datetime(2031, 3, 31), book.add_format({"num_format": 14}))
    assert texts(path)["Data!A1"].startswith("2031-03-31 |")


def test_text_stays_text_and_is_quoted_if_it_looks_like_something_else(path):
    plain, mistakable = ["NA", "null", "a\r\nb", "_x0041_"], ["007", "TRUE", "#N/A", "=1+1", " x", "1 | =A1"]
    with new_book(path) as (_, sheet):
        for row, text in enumerate(plain + mistakable):
            sheet.write_string(row, 0, text)
    cells = [text for locator, text in texts(path).items() if locator.startswith("Data!A")]
    assert cells == plain + [f'"{text}"' for text in mistakable]


@pytest.mark.parametrize(
    ("name", "locator"),
    [
        ("Q1 plan", "'Q1 plan'!B2"),
        ("It's", "'It''s'!B2"),
        ("FY24", "'FY24'!B2"),
        ("2031", "'2031'!B2"),
        ("Año", "Año!B2"),
    ],
)
def test_sheet_names_are_quoted_as_in_a_formula(path, name, locator):
    with new_book(path) as (book, _):
        book.add_worksheet(name).write("B2", 1)
    assert texts(path)[locator] == "1"


def test_hidden_content_is_shown_and_marked(path):
    with new_book(path) as (book, sheet):
        sheet.write_row("A1", [1, 2])
        sheet.write_row("A2", [3, 4])
        sheet.set_row(1, options={"hidden": True})
        sheet.set_column("B:C", options={"hidden": True})
        secret = book.add_worksheet("Secret")
        secret.write("A1", 5)
        secret.very_hidden()
    assert {
        "Data!A1": "1",
        "Data!B1": "2 | hidden column",
        "Data!A2": "3 | hidden row",
        "Data!B2": "4 | hidden row | hidden column",
        "Data!hidden columns": "B:C",
        "Secret": "hidden sheet",
        "Secret!A1": "5 | hidden sheet",
    }.items() <= texts(path).items()


def test_formulas_of_every_kind(path):
    rows = """
        <row r="1"><c r="A1"><f>1+1</f></c><c r="B1" t="str"><f>""</f><v/></c>
          <c r="C1" t="e"><f>1/0</f><v>#DIV/0!</v></c></row>
        <row r="2"><c r="A2"><f t="shared" si="0" ref="A2:B3">A1+$C$1&amp;"A1"</f><v>1</v></c></row>
        <row r="3"><c r="B3"><f t="shared" si="0"/><v>2</v></c>
          <c r="C3"><f t="array" ref="C3:C4">_xlfn._xlws.SORT(A1:A2)</f><v>1</v></c>
          <c r="D3"><f t="dataTable" ref="D3:D4" r1="A1"/><v>9</v></c></row>"""
    assert {
        "Data!A1": "no cached value | =1+1",
        "Data!B1": '"" | =""',
        "Data!C1": "#DIV/0! | =1/0",
        "Data!B3": '2 | =B2+$C$1&"A1"',
        "Data!C3": "1 | {=SORT(A1:A2)} fills C3:C4",
        "Data!D3": "9 | {=TABLE(,A1)} fills D3:D4",
    }.items() <= texts(raw_book(path, rows)).items()


def test_a_wrong_dimension_and_implied_addresses_lose_nothing(path):
    text = "<is><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></is>"
    rows = f'<row><c><v>1</v></c><c/><c t="b"><v>1</v></c></row><row><c t="inlineStr">{text}</c></row>'
    found = texts(raw_book(path, rows, before='<dimension ref="A1"/>'))
    assert {"Data!A1": "1", "Data!C1": "TRUE", "Data!A2": "東京"}.items() <= found.items()


def test_strict_files_read_as_transitional_ones_do(path):
    expected = texts(tax_model(path))
    strict = {
        name: data.replace(MAIN.encode(), b"http://purl.oclc.org/ooxml/spreadsheetml/main").replace(
            LINKS.encode(), b"http://purl.oclc.org/ooxml/officeDocument/relationships"
        )
        for name, data in parts_of(path).items()
    }
    assert texts(patch(path, strict)) == expected


def test_a_date_stored_as_text_is_a_date(path):
    raw_book(path, '<row><c t="d"><v>2031-03-31T06:30:00Z</v></c></row>')
    assert texts(path)["Data!A1"].startswith("2031-03-31 06:30:00")


def test_a_thread_is_shown_once_with_its_replies(path):
    with new_book(path) as (_, sheet):
        sheet.write_comment("A1", "[Threaded comment] repeated for older versions")
    kind = "http://schemas.microsoft.com/office/2017/10/relationships/threadedComment"
    link = f'<Relationship Id="t" Type="{kind}" Target="../thread.xml"/></Relationships>'
    replace_in(path, "xl/worksheets/_rels/sheet1.xml.rels", "</Relationships>", link)
    thread = "".join(
        f'<threadedComment ref="A1"><text>{text}</text></threadedComment>' for text in ("Net?", "Yes")
    )
    patch(path, {"xl/thread.xml": f"<ThreadedComments>{thread}</ThreadedComments>"})
    assert texts(path)["Data!A1 comment"] == "Net?\nYes"


def test_what_surrounds_the_cells(path):
    with new_book(path) as (book, sheet):
        book.set_properties({"title": "Forecast"})
        book.set_calc_mode("manual")
        sheet.merge_range("A1:C1", "Title")
        sheet.set_header('&L&"Arial,Bold"&14R&&D&RPage &P')
        sheet.write_url("A2", "https://example.com/rates", string="Rates")
        sheet.add_table("A4:B6", {"name": "Sales", "columns": [{"header": "Item"}, {"header": "Net"}]})
        sheet.data_validation("D1", {"validate": "list", "source": ["yes", "no"]})
    assert {
        "Data!merged": "A1:C1",
        "Data!header": "R&D | Page [page]",
        "Data!A2 link": "https://example.com/rates",
        "Data!table Sales": "A4:B6: Item, Net",
        "Data!validations": 'D1: list "yes,no"',
        "property:title": "Forecast",
        "setting:calculation": "manual: cached values may be out of date",
    }.items() <= texts(path).items()


def test_a_big_view_opens_with_its_ranges(path):
    with new_book(path) as (_, sheet):
        sheet.write_column("B3", range(1000))
        sheet.write("D4", "=B4")
    assert "sheet, B3:D1002, 1,001 cells, 1 formulas" in read_file(path).text[:200]


@pytest.mark.parametrize(
    "rows",
    [
        "<row><c><v>twelve</v></c></row>",
        '<row><c t="s"><v>7</v></c></row>',
        '<row><c r="??1"><v>7</v></c></row>',
        '<row><c><f t="shared" si="3"/></c></row>',
        "<row><c>",
    ],
)
def test_a_damaged_sheet_is_refused(path, rows):
    with pytest.raises(UnreadableError, match="damaged"):
        texts(raw_book(path, rows))


def test_a_lost_sheet_is_not_taken_for_an_empty_one(path):
    patch(tax_model(path), {"xl/_rels/workbook.xml.rels": relationships()})
    assert "sheet 'Inputs' has no part" in read_file(path).error


@pytest.mark.parametrize("name", ["export.xlsx", "export.xls", "export.xlsb", "export.ods"])
def test_a_web_page_named_as_a_workbook_is_called_misnamed(tmp_path, name):
    (tmp_path / name).write_text("<html><table><tr><td>1</td></tr></table></html>")
    assert "misnamed" in read_file(tmp_path / name).error


def test_too_many_cells_are_refused_before_any_is_parsed(path):
    parts = parts_of(raw_book(path, ""))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name in parts.keys() - {SHEET}:
            package.writestr(name, parts[name])
        # It is not even well formed, so a parser would have given another reason.
        package.writestr(SHEET, b"<c><v>1</v></c>" * (workbook.MAX_CELLS + 100))
    assert "limit of 3,000,000 filled cells" in read_file(path).error
