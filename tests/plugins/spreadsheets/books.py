"""Small workbooks for tests, and ways to look at them."""

import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from veriharness_plugins.readers import libreoffice
from veriharness_plugins.readers.spreadsheets import WorkbookReader

SKILLS = Path(__file__).resolve().parents[3] / "skills"
SCRIPTS = {path.stem: path for path in SKILLS.glob("*-xlsx/scripts/*.py")}
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"

needs_libreoffice = pytest.mark.skipif(not libreoffice.available(), reason="LibreOffice is not installed")


@contextmanager
def new_book(path, **options):
    with xlsxwriter.Workbook(path, options) as book:
        yield book, book.add_worksheet("Data")


def tax_model(path):
    """Two sheets whose cached values are right, with a shape, a chart and a note."""
    with xlsxwriter.Workbook(path) as book:
        inputs, summary = book.add_worksheet("Inputs"), book.add_worksheet("Summary")
        inputs.write_row("A1", ["Rate", 0.1])
        inputs.write_column("B2", [100, 200])
        inputs.write_comment("B1", "From the contract")
        book.define_name("Rate", "=Inputs!$B$1")
        summary.write_formula("B2", "=SUM(Inputs!B2:B3)", None, 300)
        summary.write_formula("B3", "=B2*Rate", None, 30)
        summary.write_formula("B4", '=IF(B3>40,"high","low")', None, "low")
        summary.insert_textbox("E2", "Draft only")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Summary!$B$2:$B$3"})
        summary.insert_chart("E10", chart)
    return path


def relationships(*links):
    items = "".join(f'<Relationship Id="{i}" Type="{kind}" Target="{target}"/>' for i, kind, target in links)
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{items}</Relationships>'


def raw_book(path, rows, before="", after=""):
    """A sheet called Data with this XML for its rows, as no library at hand would write it."""
    with new_book(path):
        pass
    return patch(
        path, {SHEET: f'<worksheet xmlns="{MAIN}">{before}<sheetData>{rows}</sheetData>{after}</worksheet>'}
    )


def parts_of(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def patch(path, changes):
    parts = parts_of(path) | changes
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in parts.items():
            package.writestr(name, data)
    return path


def replace_in(path, part, old, new):
    text = parts_of(path)[part].decode()
    assert old in text
    return patch(path, {part: text.replace(old, new)})


def texts(path):
    """The content by locator, read in this process."""
    content = [segment for segment in WorkbookReader().read(path) if segment.kind == "content"]
    found = {segment.locator: segment.text for segment in content}
    assert len(found) == len(content), "a locator is used twice"
    return found


def faults(path):
    return {(problem.kind, problem.locator) for problem in WorkbookReader().problems(path)}


def cached_values(path):
    """As another library reads them."""
    with path.open("rb") as source:
        book = openpyxl.load_workbook(source, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        cells = (
            (sheet.title, cell) for sheet in book.worksheets for row in sheet.iter_rows() for cell in row
        )
        return {f"{title}!{cell.coordinate}": cell.value for title, cell in cells if cell.value is not None}


def script(name, *arguments, fails=False):
    command = [sys.executable, SCRIPTS[name], *arguments]
    ending = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert bool(ending.returncode) == fails, ending.stdout + ending.stderr
    assert "Traceback" not in ending.stderr
    return ending.stdout + ending.stderr
