"""Error cells, and cached values that are missing or stale."""

from collections.abc import Iterator
from pathlib import Path

from veriharness import Problem
from veriharness_plugins.readers.spreadsheets.cells import ErrorValue, value_text
from veriharness_plugins.readers.spreadsheets.comparison import compare
from veriharness_plugins.readers.spreadsheets.model import load_model
from veriharness_plugins.readers.spreadsheets.oddities import oddities


def problems(path: Path) -> Iterator[Problem]:
    model = load_model(path, typed_in=False)
    comparison = compare(model)
    for place, cell in model.cells.items():
        # An error counts before it is cached too, so that recalculating a file never adds one.
        engine, fresh = comparison.uncached.get(place) or comparison.differing.get(place) or ("", None)
        if isinstance(cell.value, ErrorValue):
            yield Problem(kind="error", locator=str(place), message=f"The cell shows {cell.value.code}")
        elif isinstance(fresh, ErrorValue):
            yield Problem(kind="error", locator=str(place), message=f"{engine} computes {fresh.code}")
        if cell.value is None:
            message = "The formula has no cached value, so it looks empty until the file is recalculated"
            yield Problem(kind="missing-value", locator=str(place), message=message)
        elif place in comparison.first_differing:
            message = (
                f"The cached value is {value_text(cell.value)}, but {engine} computes {value_text(fresh)}"
            )
            yield Problem(kind="stale-value", locator=str(place), message=message)
    yield from oddities(model)
    if comparison.unchecked:
        first, *rest = model.in_order(comparison.unchecked)
        cells = f"{first} and {len(rest):,} more cells" if rest else first
        message = f"No engine could recalculate {cells}, so stale values there would go unseen."
        yield Problem(kind="unchecked", message=f"{message} {comparison.failures()}".strip())
