"""Show the cells that a cell reads (its precedents), and the cells that read it (its dependents)."""

import argparse
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from veriharness_plugins.readers.spreadsheets.addresses import Area, Place, quote_sheet
from veriharness_plugins.readers.spreadsheets.dependencies import Dependencies
from veriharness_plugins.readers.spreadsheets.model import Model, load_model
from veriharness_plugins.readers.spreadsheets.references import Resolver
from veriharness_plugins.toolkit.workbook.command import MAX_LISTED, cell_line, locate, run, section


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("cell", help="such as Costs!B2, or a range")
    parser.add_argument("--depth", type=int, default=3, help="steps to follow each way (default: 3)")
    parser.add_argument("--most", type=int, default=MAX_LISTED, help="lines to show for each step")
    given = parser.parse_args()
    run(given.file, lambda: trace(given.file, given.cell, max(given.depth, 0), given.most))


def trace(path: Path, locator: str, depth: int, most: int) -> Iterator[str]:
    model = load_model(path)
    sheet, area = locate(model.sheets, locator)
    start = set(area.places(sheet))
    line = partial(cell_line, model)
    yield from section("Traced", model, start, line, most)
    yield from _precedents(model, start, depth, most)
    dependencies = Dependencies(model)
    steps = list(dependencies.steps(start))
    for number, step in enumerate(steps[:depth], 1):
        yield from section(f"Dependents, step {number}", model, step, line, most)
    if not steps:
        yield "No formula refers to it."
    if further := sum(map(len, steps[depth:])):
        yield f"{further:,} more dependents lie past step {depth}."
    yield from section("Circular: these depend on a traced cell too", model, start & set().union(*steps), str)
    unsure = dependencies.indirect.difference(start, *steps)
    yield from section("May read it too, through INDIRECT, OFFSET or the like", model, unsure, line, most)


def _precedents(model: Model, start: set[Place], depth: int, most: int) -> Iterator[str]:
    resolver, filled = Resolver(model), sorted(model.cells)
    seen, step = set(start), start
    for number in range(1, depth + 1):
        areas: dict[tuple[str, Area, str], None] = {}
        for holder in model.in_order({model.computed[place] for place in step if place in model.computed}):
            inputs = resolver.inputs(model.cells[holder].formula or "", holder)
            areas |= dict.fromkeys(inputs.areas)
            if inputs.indirect or inputs.external:
                what = "another workbook" if inputs.external else "cells that it works out as it runs"
                yield f"{holder} also reads {what}, which this trace cannot follow."
        step = set()
        lines = []
        for sheet, area, through in areas:
            inside = list(_inside(filled, sheet, area))
            if area.size > 1 or through or not inside:
                contents = f"{len(inside):,} filled" if inside else "empty"
                lines.append(f"{quote_sheet(sheet)}!{area}{through and f' as {through}'}: {contents}")
            step.update(inside)
        step -= seen
        seen |= step
        if lines:
            yield f"Ranges, names and blanks read, step {number}:"
            yield from (f"  {text}" for text in lines[:most])
            yield from [f"  and {len(lines) - most:,} more"] if len(lines) > most else []
        yield from section(f"Precedents, step {number}", model, step, partial(cell_line, model), most)
    if step & model.computed.keys():
        yield f"More precedents may lie past step {depth}."


def _inside(filled: list[Place], sheet: str, area: Area) -> Iterator[Place]:
    first, end = bisect_left(filled, (sheet, area.top)), bisect_left(filled, (sheet, area.bottom + 1))
    return (place for place in filled[first:end] if area.left <= place.column <= area.right)
