"""New cached values for the cells that an edit reaches."""

from dataclasses import dataclass, field

from veriharness_plugins.readers.spreadsheets.addresses import Place
from veriharness_plugins.readers.spreadsheets.cells import Value
from veriharness_plugins.readers.spreadsheets.dependencies import Dependencies
from veriharness_plugins.readers.spreadsheets.engines import ENGINES, recalculate, same_value
from veriharness_plugins.readers.spreadsheets.model import Model


@dataclass
class Refresh:
    reached: set[Place]
    values: dict[Place, Value] = field(default_factory=dict)
    """For every reached cell that an engine could compute."""
    unconfirmed: set[Place] = field(default_factory=set)
    """Those where no engine gave the file's own values before the edit, there or upstream."""
    notes: list[str] = field(default_factory=list)


def refresh(before: Model, after: Model, edited: set[Place]) -> Refresh:
    """An engine is believed for a cell if it reproduced that cell and its inputs in the unedited file."""
    old_dependencies, dependencies = Dependencies(before), Dependencies(after)
    result = Refresh(dependencies.influenced(edited) & after.computed.keys())
    volatile = old_dependencies.influenced(old_dependencies.volatile)
    cached = {p for p in before.computed.keys() - volatile - edited if before.cells[p].value is not None}
    doubted = set(result.reached)
    for engine in ENGINES:
        if not doubted:
            break
        new = recalculate(engine, after, dependencies)
        old = recalculate(engine, before, old_dependencies) if cached and not new.failure else None
        if failure := new.failure or (old and old.failure):
            result.notes.append(f"{engine}: {failure}")
        if new.failure:
            continue
        baseline = old.values if old else {}
        matched = {p for p in cached if p in baseline and same_value(baseline[p], before.cells[p].value)}
        result.notes.append(
            f"Recalculated with {engine}, which reproduces {len(matched):,} of the {len(cached):,} cached values "
            "that the file had before the edit."
        )
        suspect = (cached - matched) | dependencies.downstream(cached - matched)
        for place in doubted & new.values.keys():
            value = new.values[place]
            if place not in suspect:
                result.values[place] = value
                doubted.remove(place)
            elif place in cached and baseline.get(place) == value:
                # The engine is off here, but by its own account the edit changes nothing.
                result.values.setdefault(place, before.cells[place].value)
            else:
                result.values.setdefault(place, value)
    result.unconfirmed = doubted & result.values.keys()
    return result


def changed_values(model: Model, values: dict[Place, Value]) -> dict[Place, Value]:
    """Those that differ from the cached ones by more than an engine's rounding, so are worth writing."""
    changed: dict[Place, Value] = {}
    for place, value in values.items():
        old = model.cells[place].value
        if isinstance(old, bool) and value in (0, 1):  # LibreOffice may give TRUE as 1
            value = bool(value)
        if isinstance(old, float) and isinstance(value, float):
            if abs(old - value) > 1e-14 * abs(old):
                changed[place] = value
        elif not same_value(old, value):
            changed[place] = value
    return changed
