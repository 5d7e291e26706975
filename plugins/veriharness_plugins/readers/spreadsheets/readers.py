"""Every command imports this module, so each job's code loads on first use."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from veriharness import Image, Problem, Reader, Segment, Statement
from veriharness_plugins.readers import libreoffice
from veriharness_plugins.readers.programs import LIBREOFFICE


@cache
def _statements() -> Callable[[Segment], list[Statement]]:
    """Cached, because an import costs more than reading a cell."""
    from veriharness_plugins.readers.spreadsheets.statements import statements

    return statements


class _CellReader(Reader):
    def states(self, segment: Segment) -> list[Statement]:
        return _statements()(segment)


class WorkbookReader(_CellReader):
    name = "xlsx"
    programs = LIBREOFFICE
    patterns = ("*.xlsx", "*.xlsm", "*.xltx", "*.xltm")

    def read(self, path: Path) -> Iterable[Segment]:
        from veriharness_plugins.readers.spreadsheets import view

        return view.segments(path)

    def render(self, path: Path, locator: str | None) -> Image:
        from veriharness_plugins.readers.spreadsheets import rendering

        return rendering.sheet_image(path, locator)

    def problems(self, path: Path) -> Iterable[Problem]:
        from veriharness_plugins.readers.spreadsheets import faults

        return faults.problems(path)

    def parts(self, path: Path) -> Mapping[str, str]:
        from veriharness_plugins.readers.spreadsheets import inventory

        return inventory.parts(path)


class ConvertedWorkbookReader(_CellReader):
    name = "xls"
    programs = LIBREOFFICE
    patterns = ("*.xls", "*.xlsb", "*.ods")

    def __init__(self) -> None:
        # A view that was cached without LibreOffice must not outlive its installation.
        self.version = "1-libreoffice" if libreoffice.available() else "1-values"

    def read(self, path: Path) -> Iterable[Segment]:
        from veriharness_plugins.readers.spreadsheets import other_formats

        return other_formats.segments(path)

    def render(self, path: Path, locator: str | None) -> Image:
        from veriharness_plugins.readers.spreadsheets import other_formats, rendering

        with other_formats.as_xlsx(path) as copy:
            return rendering.sheet_image(copy, locator)

    def problems(self, path: Path) -> Iterable[Problem]:
        from veriharness_plugins.readers.spreadsheets import faults, other_formats

        with other_formats.as_xlsx(path) as copy:
            yield from faults.problems(copy)
