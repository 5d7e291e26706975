"""Recalculate every formula, and compare the results with the values cached in the file."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import ErrorValue
from veriharness_plugins.readers.spreadsheets.comparison import Comparison, compare
from veriharness_plugins.readers.spreadsheets.engines import same_value
from veriharness_plugins.readers.spreadsheets.model import Model, load_model
from veriharness_plugins.readers.spreadsheets.workbook import open_workbook
from veriharness_plugins.toolkit.workbook.command import MAX_LISTED, cell_line, run, section, shown
from veriharness_plugins.toolkit.workbook.draft import Draft
from veriharness_plugins.toolkit.workbook.refresh import changed_values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--write", action="store_true", help="store the results for stale and missing values")
    parser.add_argument("--most", type=int, default=MAX_LISTED, help="cells to show in each list")
    given = parser.parse_args()
    run(given.file, lambda: recalculate(given.file, given.write, given.most))


def recalculate(path: Path, write: bool, most: int) -> list[str]:
    model = load_model(path, typed_in=False)
    comparison = compare(model)
    report = list(_report(model, comparison, most))
    if write:
        answers = comparison.differing | comparison.uncached
        if values := changed_values(model, {place: value for place, (_, value) in answers.items()}):
            with open_workbook(path) as workbook:
                draft = Draft(workbook)
                draft.cache(values)
                draft.save(path)
        report.append(f"Cached values written: {len(values):,}.")
    return report


def _report(model: Model, comparison: Comparison, most: int) -> Iterator[str]:
    line = partial(cell_line, model)
    answers = comparison.differing | comparison.uncached

    def beside(place: Place) -> str:
        engine, value = answers[place]
        return f"{line(place)} | {engine} computes {shown(model, place, value)}"

    yield f"Cells that formulas fill: {len(model.computed):,}."
    cached = [p for p in model.computed if p not in comparison.volatile and model.cells[p].value is not None]
    for result in comparison.runs:
        matched = sum(
            p in result.values and same_value(result.values[p], model.cells[p].value) for p in cached
        )
        outcome = f" reproduces {matched:,} of {len(cached):,} cached values."
        yield result.engine + (f": {result.failure}" if result.failure else outcome)
    following = comparison.differing.keys() - comparison.first_differing
    errors = (place for place, cell in model.cells.items() if isinstance(cell.value, ErrorValue))
    for title, places, describe in (
        ("Differ from the cached value", comparison.first_differing, beside),
        ("Differ, and read a cell that differs", following, beside),
        ("No cached value", comparison.uncached, beside),
        ("Errors in the file", errors, line),
        ("Not compared, since they may depend on the clock or on chance", comparison.volatile, line),
        ("COULD NOT RECALCULATE", comparison.unchecked, line),
    ):
        yield from section(title, model, places, describe, most)
