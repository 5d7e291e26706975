"""Where a figure occurs in the task's inputs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from veriharness.interfaces.reader import Reader, UnreadableError
from veriharness.survey.contents import StatementError, read_line, view_lines
from veriharness.survey.values import decimal_mark, figures_in, is_plain, parse
from veriharness.task.model import Task, TaskFile
from veriharness.views.store import ViewStore

MAX_FILES = 300
MAX_LINES = 500_000
MAX_TEXT_MB = 30
MAX_PLACES = 2


def input_files(task: Task) -> list[TaskFile]:
    """The smallest first, so that one huge file does not use up the search."""
    files = (file for file in task.files.values() if file.part in ("spec", "workspace"))
    return sorted(files, key=lambda file: (file.size, file.path))


@dataclass(slots=True)
class _Places:
    first: list[str]
    count: int = 0


class InputFigures:
    """Amounts are matched whatever their sign and unit, and shown as the input writes them."""

    def __init__(self, files: Sequence[TaskFile], store: ViewStore) -> None:
        self._places: dict[float, _Places] = {}
        self._lines_left, self._bytes_left = MAX_LINES, MAX_TEXT_MB << 20
        searched = 0
        for file in files[:MAX_FILES]:
            with suppress(UnreadableError, StatementError):
                searched += self._search(file, store)
        missed = len(files) - searched
        self._nowhere = "not found" + (
            f" ({missed:,} of {len(files):,} files not fully searched)" * bool(missed)
        )

    def _search(self, file: TaskFile, store: ViewStore) -> bool:
        """Whether all of it was searched."""
        conversion = store.convert(file.source)
        size = conversion.path.stat().st_size
        if conversion.error or size > self._bytes_left:
            return False
        lines = view_lines(conversion.path)
        searched = lines[: self._lines_left]
        self._lines_left -= len(searched)
        self._bytes_left -= size
        for locator, text, amount in _amounts(store.catalog.find(file.source.name).reader, searched):
            places = self._places.setdefault(amount, _Places([]))
            places.count += 1
            if places.count <= MAX_PLACES:
                places.first.append(f"{file.path} {locator} ({text})")
        return len(searched) == len(lines) and not conversion.warnings

    def find(self, text: str, mark: str | None) -> str:
        for amount in _forms(text, mark):
            if places := self._places.get(amount):
                more = places.count - len(places.first)
                return "; ".join(places.first) + (f"; {more:,} more" if more else "")
        return self._nowhere


def _forms(text: str, mark: str | None) -> Iterator[float]:
    """120m may stand as 120 in a table of millions, and 7.5% as 0.075."""
    if mark == "." and is_plain(text):
        yield abs(float(text))
    elif figure := parse(text, mark):
        for power in dict.fromkeys((0, figure.power, 2 * (figure.unit == "%"))):
            yield from (abs(float(reading.scaleb(-power))) for reading in figure.readings)


def _amounts(reader: Reader, lines: Sequence[str]) -> Iterator[tuple[str, str, float]]:
    texts: list[tuple[str, str]] = []
    for line in lines:
        segment, statements = read_line(reader, line)
        if statements is None:
            texts.append((segment.locator, segment.text))
        for value in (statement.value for statement in statements or () if statement.value):
            if figure := parse(value, "."):
                yield segment.locator, value, abs(float(figure.readings[0]))
            else:
                texts.append((segment.locator, value))
    mark = decimal_mark(text for _, text in texts)
    for locator, text in texts:
        for match, figure in figures_in(text, mark):
            amounts = {abs(float(reading)) for reading in figure.readings}
            if figure.unit == "%":
                amounts |= {abs(float(reading / 100)) for reading in figure.readings}
            yield from ((locator, match[0], amount) for amount in amounts)
