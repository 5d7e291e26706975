"""Other projects' public workbooks. These tests skip where the corpus is absent."""

import json
import re

import pytest

from tests.conftest import PUBLIC_DATA
from tests.plugins.spreadsheets.books import needs_libreoffice, parts_of, texts
from veriharness import read_file
from veriharness_plugins.readers.libreoffice import converted
from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import ErrorValue
from veriharness_plugins.readers.spreadsheets.dependencies import Dependencies
from veriharness_plugins.readers.spreadsheets.model import load_model
from veriharness_plugins.readers.spreadsheets.workbook import open_workbook
from veriharness_plugins.toolkit.workbook.edits import Edit
from veriharness_plugins.toolkit.workbook.set_cells import set_cells

MANIFEST = PUBLIC_DATA / "corpus" / "manifest.json"
ENTRIES = {entry["file"]: entry for entry in json.loads(MANIFEST.read_bytes())} if MANIFEST.exists() else {}
NATIVE = [name for name in ENTRIES if name.endswith((".xlsx", ".xlsm"))]
CONVERTED = [name for name in ENTRIES if name.endswith((".xls", ".xlsb", ".ods"))]


@pytest.mark.parametrize(
    "name", [*NATIVE, *(pytest.param(name, marks=needs_libreoffice) for name in CONVERTED)]
)
def test_each_workbook_is_fully_read(corpus, name):
    view = read_file(corpus / name)
    if ENTRIES[name].get("refuse"):
        assert "password" in view.error
    else:
        text = " ".join(view.text.split())
        assert [wanted for wanted in ENTRIES[name]["must_contain"] if wanted not in text] == []
        assert len({segment.locator for segment in view.segments}) == len(view.segments)


@pytest.mark.parametrize("name", [name for name in CONVERTED if "date" in name])
def test_dates_are_right_without_libreoffice(corpus, name, no_libreoffice):
    view = read_file(corpus / name)
    assert all(wanted in view.text for wanted in ENTRIES[name]["must_contain"])
    assert view.warnings


@needs_libreoffice
@pytest.mark.parametrize("name", [name for name in NATIVE if not ENTRIES[name].get("refuse")])
def test_one_edit_harms_nothing(corpus, tmp_path, name):
    (path := tmp_path / name.rpartition("/")[2]).write_bytes((corpus / name).read_bytes())
    model = load_model(path)
    dependencies = Dependencies(model)
    numbers = [
        p for p, cell in model.cells.items() if isinstance(cell.value, float) and p not in model.computed
    ]
    empty = Place(model.sheets[0], 99, 26)
    target = max(numbers, key=lambda place: len(dependencies.downstream([place])), default=empty)
    dependents = dependencies.downstream([target])

    report = "\n".join(set_cells(path, [Edit("value", str(target), "4389")]))

    doubts = re.split("NOT CONFIRMED|COULD NOT RECALCULATE", report, maxsplit=1)[1:]
    with open_workbook(path) as workbook:
        sheets = {place.sheet for place in (target, *dependents)}
        related = {workbook.find_sheet(sheet).part for sheet in sheets} | (
            {workbook.part} if doubts else set()
        )
    before, after = parts_of(corpus / name), parts_of(path)
    assert before.keys() == after.keys()
    assert {part for part in before if before[part] != after[part]} <= related
    old, new = texts(corpus / name), texts(path)
    changed = {place for place in old | new if old.get(place) != new.get(place)}
    assert changed - {str(place) for place in dependents} == {str(target)}
    if dependents and not doubts:
        with converted(path, ".xlsx", recalculate=True) as fresh:
            expected = load_model(fresh).cells
        saved = load_model(path).cells
        # Every formula is compared, in case one was not known for a dependent. LibreOffice may lack a function.
        for place in (place for place in model.computed if expected[place].value != ErrorValue("#NAME?")):
            assert saved[place].value == pytest.approx(expected[place].value), place
