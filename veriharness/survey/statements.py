"""Aligns what readers state under keys: cells, fields, hunks."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from veriharness.interfaces.reader import Statement
from veriharness.survey.entries import Entry, is_omission, sides_of
from veriharness.survey.grids import Node, describe, fold_downstream, trace
from veriharness.survey.values import computed, is_plain, parse

_Slot = list[Statement | None]


def align_statements(
    shared: Sequence[Statement], own: Sequence[Sequence[Statement]]
) -> tuple[list[Entry], list[str]]:
    """Every version makes the `shared` statements, and each makes its `own`. Returns entries and notes."""
    slots: dict[str, _Slot] = defaultdict(lambda: [None] * len(own))
    for version, statements in enumerate(own):
        for statement in statements:
            slot = slots[statement.key]
            slot[version] = _joined(slot[version], statement)
    nodes = [Node(statement, _agreed(statement)) for statement in shared]
    uncomputed = []
    for slot in _merge_overlaps(list(slots.values())):
        nodes.append(node := _compare(slot))
        if not node.entry.sides and len({each.value is None for each in slot if each}) > 1:
            uncomputed.append(node.statement.key)
    placed = sorted((node for node in nodes if node.statement.area), key=lambda node: node.area)
    trace(placed)
    describe(placed)
    folded = fold_downstream(placed)
    notes = []
    if uncomputed:
        notes.append(
            f"some rollouts saved no result for {len(uncomputed):,} of the formulas, such as {uncomputed[0]}; "
            "only the formulas were compared."
        )
    return [node.entry for node in nodes if node.entry not in folded], notes


def _shown(statement: Statement) -> str:
    if statement.value is None:
        return statement.formula
    return f"{statement.value} ({statement.formula})" if statement.formula else statement.value


def _agreed(statement: Statement) -> Entry:
    value = statement.value or ""
    if is_plain(value) or parse(value, "."):
        return Entry(statement.key, (_shown(statement),), weight=1.5, figure=value)
    return Entry(statement.key, (_shown(statement),), weight=1.5 if statement.formula else 0.5)


def _compare(slot: _Slot) -> Node:
    made = [statement for statement in slot if statement]
    figures = {value: parse(value, ".") for value in {each.value for each in made} if value is not None}
    keys: dict[str | None, Hashable] = {None: None}
    # A bare number sides with the same amount in a unit, unless there are two units to choose from.
    one_unit = len({figure.unit for figure in figures.values() if figure and figure.unit}) < 2
    for value, figure in figures.items():
        keys[value] = (computed(figure).readings, one_unit or figure.unit) if figure else value
    one_result = len(set(keys.values())) <= 2
    sides = sides_of(each and (each.formula, one_result or keys[each.value]) for each in slot)
    first = made[0]
    if not sides:
        unsure = any(each.value is None for each in made)
        return Node(first, _agreed(replace(first, value=None) if unsure else first))
    entry = Entry(first.key, [_shown(each) if each else None for each in slot], sides)
    entry.weight = 1 if is_omission(entry) else 2 if one_result or not any(figures.values()) else 3
    same_formula = len({each.formula for each in made}) == 1
    return Node(first, entry, follows=same_formula and len(made) == len(slot))


def _joined(first: Statement | None, second: Statement | None) -> Statement | None:
    if not (first and second):
        return first or second
    return replace(first, value=f"{_shown(first)}\n{_shown(second)}", formula="")


def _merge_overlaps(slots: list[_Slot]) -> list[_Slot]:
    """Two patches that change the same lines seldom start at the same one."""
    if not any(each and each.area and each.area[1] < each.area[3] for slot in slots for each in slot):
        return slots
    merged, spans = [], []
    for slot in slots:
        if areas := [each.area for each in slot if each and each.area]:
            spans.append(((areas[0][0], areas[0][2]), areas[0][1], max(area[3] for area in areas), slot))
        else:
            merged.append(slot)
    last_column, end = None, 0
    for column, top, bottom, slot in sorted(spans, key=lambda span: span[:3]):
        if column == last_column and top <= end:
            merged[-1], end = list(map(_joined, merged[-1], slot)), max(end, bottom)
        else:
            merged.append(slot)
            last_column, end = column, bottom
    return merged
