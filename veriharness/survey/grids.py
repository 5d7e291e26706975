"""What statements' areas tell: their labels, what reads them, and which disputes follow from others."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from veriharness.interfaces.reader import Statement
from veriharness.survey.entries import Entry, sides_of, waning
from veriharness.survey.values import is_year, parse
from veriharness.text import shorten

Area: TypeAlias = tuple[str, int, int, int, int]
MAX_READERS = 3


@dataclass(slots=True, eq=False)
class Node:
    statement: Statement
    entry: Entry
    follows: bool = False
    """Every version computes it in the same way, so another dispute may be the cause of this one."""
    readers: tuple["Node", ...] = ()

    @property
    def area(self) -> Area:
        return self.statement.area or ("", 0, 0, 0, 0)


class _Columns:
    """The columns of each grid that hold anything, so that a range costs only what is in it."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._columns: dict[str, list[int]] = defaultdict(list)
        for grid, column in sorted({(node.area[0], node.area[2]) for node in nodes}):
            self._columns[grid].append(column)

    def within(self, area: Area) -> list[int]:
        columns = self._columns.get(area[0], [])
        return columns[bisect_left(columns, area[2]) : bisect_right(columns, area[4])]


def trace(nodes: Sequence[Node]) -> None:
    """Says what each feeds. A cell gets one of the ranges over it, or running totals would cost n squared."""
    at = {node.area: node for node in nodes}
    columns = _Columns(nodes)
    ranges: dict[tuple[str, int], list[tuple[int, int, Node]]] = defaultdict(list)
    for reader in nodes:
        for area in reader.statement.inputs:
            if source := at.get(area):
                if len(source.readers) < MAX_READERS and reader not in source.readers:
                    source.readers += (reader,)
            else:
                for column in columns.within(area):
                    ranges[area[0], column].append((area[1], area[3], reader))
    for spans in ranges.values():
        spans.sort(key=lambda span: span[0], reverse=True)
    for node in nodes:
        grid, row, column, _, _ = node.area
        spans = ranges.get((grid, column), [])
        while spans and spans[-1][1] < row:
            spans.pop()
        if spans and spans[-1][0] <= row and spans[-1][2] not in node.readers:
            node.readers = (*node.readers[: MAX_READERS - 1], spans[-1][2])
    ends = _chain_ends({node: node.readers[0] for node in nodes if node.readers})
    for node, end in ends.items():
        fed = node.readers if end in node.readers else (*node.readers, end)
        node.entry.feeds = tuple([each.statement.key for each in fed])


def _chain_ends(step: dict[Node, Node]) -> dict[Node, Node]:
    """Where each chain of steps stops. A circle stops where it closes."""
    ends: dict[Node, Node] = {}
    for node in step:
        chain: dict[Node, None] = {}
        while node in step and node not in ends and node not in chain:
            chain[node] = None
            node = step[node]
        ends |= dict.fromkeys(chain, ends.get(node, node))
    return ends


def describe(nodes: Sequence[Node]) -> None:
    """Names each cell by the text that opens its row and the last text above it, and weighs a consensus."""
    headings: dict[tuple[str, int], str] = {}
    ranks: Counter[tuple[str, int, float]] = Counter()
    labelled, label = ("", 0), ""
    for node in nodes:
        statement, entry = node.statement, node.entry
        grid, row, column, _, _ = node.area
        if not column:
            continue
        if labelled != (grid, row):
            labelled, label = (grid, row), ""
        text = statement.value or ""
        is_figure = statement.formula or entry.figure or (entry.sides and parse(text, "."))
        heading = headings.get((grid, column), "") if is_figure else ""
        if label or heading:
            entry.words += f" ({label}, {heading})" if label and heading else f" ({label or heading})"
        if not is_figure:
            headings[grid, column] = shorten(text, 40)
            label = label or headings[grid, column]
        elif not heading and is_year(text):
            headings[grid, column] = text
        if not entry.sides:
            entry.weight += _bearing(node)
        ranks[grid, column, entry.weight] += 1
        entry.weight -= waning(ranks[grid, column, entry.weight] - 1)


def _bearing(node: Node) -> float:
    """Errors hide downstream, so final results and totals come before the steps that lead to them."""
    if not node.statement.formula:
        return 0.5 if node.readers else 0
    is_total = any(area[1] < area[3] for area in node.statement.inputs)
    return (0.5 if node.readers else 1.5) + 0.5 * is_total


def fold_downstream(nodes: Sequence[Node]) -> set[Entry]:
    """Folds a dispute into its source if rollouts that agree on its inputs agree on it. Returns the folded."""
    disputes = _Disputes(nodes)
    causes: dict[Node, Node] = {}
    for node in nodes:
        if node.follows and (sources := disputes.read_by(node)):
            sides = node.entry.sides
            if alone := next((each for each in sources if _explains([each.entry.sides], sides)), None):
                causes[node] = alone
            elif _explains([each.entry.sides for each in sources], sides):
                causes[node] = sources[0]
    downstream: dict[Node, list[Entry]] = defaultdict(list)
    for node, root in _chain_ends(causes).items():
        if node is not root:
            downstream[root].append(node.entry)
    for root, entries in downstream.items():
        root.entry.folded = entries
    return {entry for entries in downstream.values() for entry in entries}


def _explains(causes: Sequence[tuple[int, ...]], sides: tuple[int, ...]) -> bool:
    return sides in causes or sides_of(zip(*causes, strict=True)) == sides_of(
        zip(*causes, sides, strict=True)
    )


class _Disputes:
    """By column and by how they split the pool: a range needs only one dispute for each split."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        disputed = [node for node in nodes if node.entry.sides]
        self._columns = _Columns(disputed)
        self._splits: dict[tuple[str, int], dict[tuple[int, ...], list[Node]]] = defaultdict(dict)
        for node in disputed:
            self._splits[node.area[0], node.area[2]].setdefault(node.entry.sides, []).append(node)
        self._at = {node.area: node for node in disputed}
        # Such as a defined name, which has no value of its own to dispute.
        self._aliases = {n.area: n.statement.inputs for n in nodes if n.statement.value is None}

    def read_by(self, node: Node) -> list[Node]:
        inputs = node.statement.inputs
        areas = [*inputs, *(inner for area in inputs for inner in self._aliases.get(area, ()))]
        return [source for area in areas for source in self._within(area) if source is not node]

    def _within(self, area: Area) -> Iterator[Node]:
        if area[1:3] == area[3:]:
            if area in self._at:
                yield self._at[area]
            return
        for column in self._columns.within(area):
            for nodes in self._splits[area[0], column].values():
                index = bisect_left(nodes, area[1], key=lambda node: node.area[1])
                if index < len(nodes) and nodes[index].area[1] <= area[3]:
                    yield nodes[index]
