"""Cached values beside recalculated ones."""

from dataclasses import dataclass

from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import ErrorValue, Value
from veriharness_plugins.readers.spreadsheets.dependencies import Dependencies
from veriharness_plugins.readers.spreadsheets.engines import ENGINES, Recalculation, recalculate, same_value
from veriharness_plugins.readers.spreadsheets.model import Model


@dataclass(frozen=True, kw_only=True)
class Comparison:
    runs: list[Recalculation]
    differing: dict[Place, tuple[str, Value]]
    """Cells with a cached value that no engine gives, each with the first engine's name and value."""
    first_differing: set[Place]
    """Those of them that do not merely follow from another."""
    uncached: dict[Place, tuple[str, Value]]
    """Cells with no cached value, likewise."""
    volatile: set[Place]
    """Cells that depend on the clock or on chance, and so were not compared."""
    unchecked: set[Place]
    """Cells that no engine could compute."""

    def failures(self) -> str:
        return " ".join(f"{run.engine}: {run.failure}" for run in self.runs if run.failure)


def compare(model: Model) -> Comparison:
    """Each engine is asked only while cells are left that no earlier one has reproduced."""
    dependencies = Dependencies(model)
    missing = {place for place in model.computed if model.cells[place].value is None}
    volatile = dependencies.influenced(dependencies.volatile) - missing
    doubted = model.computed.keys() - volatile
    runs: list[Recalculation] = []
    answers: dict[Place, tuple[str, Value]] = {}
    for engine in ENGINES:
        if not doubted:
            break
        runs.append(recalculate(engine, model, dependencies))
        for place in doubted & runs[-1].values.keys():
            value = runs[-1].values[place]
            if place in missing and not isinstance(value, ErrorValue):
                answers[place] = (engine, value)
                doubted.remove(place)
            elif same_value(value, model.cells[place].value):
                answers.pop(place, None)
                doubted.remove(place)
            else:
                answers.setdefault(place, (engine, value))
    differing = {place: answer for place, answer in answers.items() if place not in missing}
    return Comparison(
        runs=runs,
        differing=differing,
        first_differing=differing.keys() - dependencies.downstream(differing),
        uncached={place: answer for place, answer in answers.items() if place in missing},
        volatile=volatile,
        unchecked=doubted - answers.keys(),
    )
