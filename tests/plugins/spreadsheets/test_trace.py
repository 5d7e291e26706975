import pytest

from tests.plugins.spreadsheets.books import new_book, script, tax_model
from veriharness_plugins.toolkit.workbook.trace import trace


def test_a_trace_goes_both_ways_through_names_and_sheets(path):
    precedents, _, dependents = script("trace_cell", tax_model(path), "summary!b3").partition("Dependents")
    assert "Inputs!B1 as Rate: 1 filled" in precedents
    assert "Precedents, step 2 (2):\n  Inputs!B2\t100\n  Inputs!B3\t200" in precedents
    assert "Summary!B4\tlow" in dependents


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=SUM(Sales[Net])", "Data!B2:B3 as Sales[Net]: 2 filled"),
        ("=SUM(Sales[[#All],[Item]:[Net]])", "Data!A1:B4 as"),
        ("=Sales[[#This Row],[Net]]", "Data!B2 as"),
        ("=Sales[[#Totals],[Net]]", "Data!B4 as"),
        ("=ROWS(Sales)", "Data!A2:B3 as Sales"),
        ("=SUM(Data:Later!B2)", "Later!B2: empty"),
        ("=SUM(B:B)", "Data!B1:B1048576: 3 filled"),
        ("=Doubled", "Data!B3 as Doubled"),
        ("=Loop", "No formula refers to it"),
        ("=F2+1", "Circular"),
        ('=INDIRECT("B2")', "cannot follow"),
        ("=[1]Rates!A1", "another workbook"),
    ],
)
def test_kinds_of_reference(path, formula, expected):
    with new_book(path) as (book, sheet):
        book.add_worksheet("Later")
        columns = [{"header": "Item"}, {"header": "Net"}]
        sheet.add_table(
            "A1:B4", {"name": "Sales", "columns": columns, "total_row": True, "data": [["a", 1], ["b", 2]]}
        )
        book.define_name("Base", "=Data!$B$2")
        book.define_name("Data!Base", "=Data!$B$3")
        book.define_name("Doubled", "=Base*2")
        book.define_name("Loop", "=Loop+1")
        sheet.write("F2", formula)
    assert expected in "\n".join(trace(path, "Data!F2", depth=2, most=40))
