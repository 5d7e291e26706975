"""usage: set_cells.py FILE EDIT...

Change cells in place and recalculate what depends on them. All edits are made, in order, or none is.
CELLS is a cell or a range, such as Costs!B2 or "'Q1 plan'!B2:B9".

  --value CELLS 0.075        a number, TRUE, FALSE, or a date or time such as 2031-03-31
  --text CELLS 'Net total'   stays text, whatever it looks like
  --formula CELLS '=B2*C2'   written for the first cell and filled over the rest; '{=...}' makes an array
  --format CELLS '0.0%'      a number format
  --clear CELLS              removes values and formulas, and keeps the style
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from veriharness import InputError
from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import ErrorValue
from veriharness_plugins.readers.spreadsheets.model import Model, load_model
from veriharness_plugins.readers.spreadsheets.workbook import Workbook, open_workbook
from veriharness_plugins.toolkit.workbook.command import cell_line, run, section, shown
from veriharness_plugins.toolkit.workbook.draft import Draft
from veriharness_plugins.toolkit.workbook.edits import Edit, apply
from veriharness_plugins.toolkit.workbook.refresh import Refresh, changed_values, refresh

_ARGUMENT_COUNTS = {"--value": 2, "--text": 2, "--formula": 2, "--format": 2, "--clear": 1}


def main() -> None:
    arguments = sys.argv[1:]
    if len(arguments) < 2 or arguments[1] in ("-h", "--help"):
        print(__doc__)
        sys.exit(0 if {"-h", "--help"} & set(arguments) else 2)
    path = Path(arguments[0])
    run(path, lambda: set_cells(path, list(_edits(arguments[1:]))))


def _edits(arguments: list[str]) -> Iterator[Edit]:
    """argparse would take a text or a format that starts with a dash for an option."""
    while arguments:
        count = _ARGUMENT_COUNTS.get(arguments[0], len(arguments))
        if count >= len(arguments):
            raise InputError(f"'{' '.join(arguments[:3])}' is not a whole edit. See --help")
        yield Edit(arguments[0].removeprefix("--"), *arguments[1 : count + 1])
        arguments = arguments[count + 1 :]


def set_cells(path: Path, edits: Sequence[Edit]) -> list[str]:
    """Save the edits, and return a report."""
    before = load_model(path, typed_in=False)
    with open_workbook(path) as workbook, tempfile.TemporaryDirectory() as folder:
        draft = Draft(workbook)
        targets = [(edit, apply(edit, draft, before)) for edit in edits]
        edited = {place for edit, places in targets if edit.action != "format" for place in places}
        draft.save(trial := Path(folder, "edited" + path.suffix))
        after = load_model(trial, typed_in=False)
        result = refresh(before, after, edited)
        values = changed_values(after, result.values)
        draft.cache(values)
        if result.unconfirmed or result.reached - result.values.keys():
            draft.recalculate_on_opening()
        caveats = list(_caveats(workbook, after, result)) if edited else []
        draft.save(path)
    touched = {place for _, places in targets for place in places}
    return [*_report(before, load_model(path), touched, values.keys() - edited, result), *caveats]


def _report(
    before: Model, saved: Model, touched: set[Place], moved: set[Place], result: Refresh
) -> Iterator[str]:
    line = partial(cell_line, saved)

    def change(place: Place) -> str:
        return f"{line(place)} | was {shown(saved, place, before.cells[place].value)}"

    yield from section("Set", saved, touched, line)
    yield from result.notes
    yield from section("Dependents with a new value", saved, moved, change)
    errors = (place for place in moved | touched if place in saved.cells)
    yield from section(
        "ERRORS", saved, (p for p in errors if isinstance(saved.cells[p].value, ErrorValue)), line
    )
    title = "NOT CONFIRMED: before the edit, no engine gave the cached values of these or of their inputs"
    yield from section(title, saved, result.unconfirmed, line)
    title = "COULD NOT RECALCULATE these. Their cached values are old or missing until Excel opens the file"
    yield from section(title, saved, result.reached - result.values.keys(), line)


def _caveats(workbook: Workbook, model: Model, result: Refresh) -> Iterator[str]:
    names = " ".join(workbook.package.names())
    if "/charts/" in names:
        yield "Charts keep their saved values until Excel opens the file."
    if "/pivotTables/" in names:
        yield "Pivot tables keep their values until they are refreshed in Excel."
    if workbook.package.related(workbook.part, "sheetMetadata") and any(
        model.cells[place].array for place in result.reached
    ):
        yield "A formula that spills keeps its range until Excel recalculates it."
