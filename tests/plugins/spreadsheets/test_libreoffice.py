import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.plugins.spreadsheets.books import (
    SHEET,
    cached_values,
    needs_libreoffice,
    new_book,
    replace_in,
    script,
    tax_model,
)
from veriharness import UnreadableError, read_file
from veriharness_plugins.readers.libreoffice import converted
from veriharness_plugins.readers.spreadsheets import WorkbookReader


@needs_libreoffice
def test_conversions_run_at_once_and_recalculate_only_when_asked(tmp_path):
    path = replace_in(tax_model(tmp_path / "--help #1 50% é.xlsx"), SHEET, "<v>200</v>", "<v>900</v>")

    def total(recalculate):
        with converted(path, ".xlsx", recalculate=recalculate) as copy:
            return cached_values(copy)["Summary!B2"]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(total, [False, True])) == [300, 1000]
    assert list(tmp_path.iterdir()) == [path]


@needs_libreoffice
def test_a_formula_cannot_read_another_file(path, tmp_path):
    (tmp_path / "private.csv").write_text("canary\n")
    with new_book(path) as (_, sheet):
        sheet.write("A1", f"=INDIRECT(\"'{(tmp_path / 'private.csv').as_uri()}'#$private.A1\")")
        sheet.write("A2", f'=_xlfn.WEBSERVICE("{(tmp_path / "private.csv").as_uri()}")')
        sheet.write("A3", "=1+1")
    with converted(path, ".xlsx", recalculate=True) as copy:
        values = cached_values(copy)
    assert values["Data!A3"] == 2
    assert "canary" not in str(values)


@needs_libreoffice
def test_a_slow_conversion_is_ended(path):
    with (
        pytest.raises(UnreadableError, match="did not finish"),
        converted(tax_model(path), ".pdf", timeout=0.05),
    ):
        pass


def test_a_libreoffice_that_fails_is_named_and_the_next_engine_used(path, tmp_path, monkeypatch):
    (tmp_path / "soffice").write_text("#!/bin/sh\necho no pipe >&2\nexit 1\n")
    (tmp_path / "soffice").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path) + os.pathsep + os.environ["PATH"])
    report = script("recalculate", tax_model(path))
    assert "LibreOffice failed with exit code 1. no pipe" in report
    assert "formualizer reproduces 3 of 3" in report


@needs_libreoffice
@pytest.mark.parametrize("suffix", [".xls", ".ods"])
def test_other_formats_with_libreoffice_and_without(path, tmp_path, monkeypatch, suffix):
    with converted(tax_model(path), suffix) as copy:
        (other := tmp_path / f"book{suffix}").write_bytes(copy.read_bytes())
    full = read_file(other)
    assert "Summary!B3\t30 | =B2*Rate\n" in full.text
    assert "From the contract" in full.text
    assert not full.warnings
    monkeypatch.setenv("PATH", str(tmp_path))
    bare = read_file(other)
    assert "Summary!B3\t30\n" in bare.text
    assert "no formulas" in bare.warnings[0]
    assert "LibreOffice" in bare.warnings[0]


@needs_libreoffice
@pytest.mark.parametrize(
    ("locator", "colour"), [(None, "red"), ("'Back up'", "blue"), ("Data!B500", "green")]
)
def test_the_picture_shows_the_place_asked_for(path, locator, colour):
    colours = {"red": (255, 0, 0), "blue": (0, 0, 255), "green": (0, 128, 0)}
    with new_book(path) as (book, sheet):
        hidden = book.add_worksheet("Back up")
        hidden.hide()
        for where, cell, name in ((sheet, "A1", "red"), (hidden, "A1", "blue"), (sheet, "B500", "green")):
            where.write(cell, 1, book.add_format({"bg_color": name}))
    picture = Image.open(io.BytesIO(WorkbookReader().render(path, locator).data)).convert("RGB")
    seen = {rgb for count, rgb in picture.getcolors(1 << 24) if count > 100}
    assert [name for name, rgb in colours.items() if rgb in seen] == [colour]


@needs_libreoffice
def test_a_picture_of_an_unknown_sheet_lists_the_sheets(path):
    with pytest.raises(UnreadableError, match="Inputs, Summary"):
        WorkbookReader().render(tax_model(path), "Totals!A1")


def test_a_picture_needs_libreoffice(path, no_libreoffice):
    with pytest.raises(UnreadableError, match="needs LibreOffice"):
        WorkbookReader().render(tax_model(path), None)
