"""What a workbook's sheets share: their list, names, strings and number formats."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from veriharness import UnreadableError
from veriharness_plugins.readers.ooxml.markup import Element, is_true, local, relationship_id
from veriharness_plugins.readers.ooxml.package import Package
from veriharness_plugins.readers.spreadsheets.addresses import Area
from veriharness_plugins.readers.spreadsheets.number_formats import BUILT_IN, NumberFormat, number_format

MAX_CELLS = 3_000_000
MAX_STRINGS_MB = 200
TOO_MANY_CELLS = f"the workbook has more than the limit of {MAX_CELLS:,} filled cells"

_SMALLEST_CELL = len("<c><v>1</v></c>")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


@dataclass(frozen=True, kw_only=True)
class Sheet:
    name: str
    part: str
    kind: str
    """`worksheet`, `chartsheet` and so on."""
    hidden: bool


@dataclass(frozen=True, kw_only=True)
class DefinedName:
    name: str
    sheet: str | None
    """The sheet that it is local to."""
    formula: str
    hidden: bool


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str
    sheet: str
    area: Area
    columns: tuple[str, ...]
    header_rows: int
    totals_rows: int


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.part = package.main_part("workbook")
        if self.part.endswith(".bin"):
            raise UnreadableError("the file is misnamed: it is a binary workbook (xlsb)")
        self.root = package.parse(self.part)
        settings = self.root.find("{*}workbookPr")
        self.date1904 = settings is not None and is_true(settings.get("date1904"))
        self.sheets = [self._sheet(element) for element in self.root.iterfind("{*}sheets/{*}sheet")]
        self.cells_left = MAX_CELLS

    def find_sheet(self, name: str) -> Sheet | None:
        return self._by_name.get(name.casefold())

    @cached_property
    def strings(self) -> list[str]:
        parts = self.package.related(self.part, "sharedStrings")
        if sum(map(self.package.size, parts)) > MAX_STRINGS_MB * 10**6:
            raise UnreadableError(f"the workbook's texts are over the limit of {MAX_STRINGS_MB} MB")
        return [rich_text(item) for part in parts for item in self.package.stream(part, "si")]

    @cached_property
    def formats(self) -> dict[str | None, NumberFormat]:
        """By a cell's `s` attribute."""
        formats: dict[str | None, NumberFormat] = {}
        for part in self.package.related(self.part, "styles"):
            styles = self.package.parse(part)
            codes = BUILT_IN | custom_formats(styles)
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                formats[str(index)] = number_format(codes.get(int(style.get("numFmtId", "0")), ""))
        formats[None] = formats.get("0", number_format(""))
        return formats

    @cached_property
    def names(self) -> list[DefinedName]:
        scopes = {str(index): sheet.name for index, sheet in enumerate(self.sheets)}
        return [
            DefinedName(
                name=element.get("name", ""),
                sheet=scopes.get(element.get("localSheetId", "")),
                formula=element.text or "",
                hidden=is_true(element.get("hidden")),
            )
            for element in self.root.iterfind("{*}definedNames/{*}definedName")
        ]

    def tables(self, sheet: Sheet) -> Iterator[Table]:
        for root in map(self.package.parse, self.package.related(sheet.part, "table")):
            yield Table(
                name=root.get("displayName") or root.get("name", ""),
                sheet=sheet.name,
                area=Area.parse(root.get("ref", "")),
                columns=tuple(unescape(column.get("name", "")) for column in root.iter("{*}tableColumn")),
                header_rows=int(root.get("headerRowCount", "1")),
                totals_rows=int(root.get("totalsRowCount", "0")),
            )

    def check_size(self) -> None:
        """Counting end tags is far quicker than parsing, so too big a workbook is refused in seconds."""
        parts = [sheet.part for sheet in self.sheets if sheet.part]
        if sum(map(self.package.size, parts)) <= MAX_CELLS * _SMALLEST_CELL:
            return
        count = 0
        for part in parts:
            with self.package.open(part) as source:
                while block := source.read(1 << 22):
                    count += block.count(b"</c>") + block.count(b":c>") // 2
                    if count > MAX_CELLS:
                        raise UnreadableError(TOO_MANY_CELLS)

    @cached_property
    def _by_name(self) -> dict[str, Sheet]:
        return {sheet.name.casefold(): sheet for sheet in self.sheets}

    def _sheet(self, element: Element) -> Sheet:
        name = unescape(element.get("name", ""))
        link = self.package.relationships(self.part).get(relationship_id(element))
        # A macro module from Excel 5 is listed as a sheet, with no part.
        if link is None and relationship_id(element):
            raise UnreadableError(f"the file is damaged: sheet '{name}' has no part")
        return Sheet(
            name=name,
            part=link.target if link else "",
            kind=link.kind if link else "module",
            hidden=element.get("state", "visible") != "visible",
        )


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    with Package(path) as package:
        workbook = Workbook(package)
        workbook.check_size()
        yield workbook


def custom_formats(styles: Element) -> dict[int, str]:
    found = styles.iterfind("{*}numFmts/{*}numFmt")
    return {int(element.get("numFmtId", "0")): element.get("formatCode", "") for element in found}


def rich_text(element: Element) -> str:
    """The text of a string's runs, without the phonetic guides (`rPh`) of Japanese."""
    if len(element) == 1 and local(only := element[0]) == "t":
        return unescape(only.text or "")
    runs = (*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t"))
    return unescape("".join(run.text or "" for run in runs))


def unescape(text: str) -> str:
    """Characters that XML cannot hold are stored as `_x000D_`, one UTF-16 unit each."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
