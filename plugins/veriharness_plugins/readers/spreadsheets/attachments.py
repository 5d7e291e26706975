"""The parts that hang on a sheet: comments, tables, pivot tables, shapes, pictures and charts."""

from collections import Counter
from collections.abc import Iterator

from veriharness import Segment
from veriharness_plugins.readers.ooxml.charts import chart_text
from veriharness_plugins.readers.ooxml.drawings import description, drawing_text, smartart_text
from veriharness_plugins.readers.ooxml.markup import (
    Element,
    children,
    descendants,
    is_true,
    local,
    relationship_id,
)
from veriharness_plugins.readers.ooxml.package import Package
from veriharness_plugins.readers.spreadsheets.addresses import column_letters, quote_sheet
from veriharness_plugins.readers.spreadsheets.workbook import Sheet, Workbook, rich_text, unescape


def describe(workbook: Workbook, sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Pairs of a place on the sheet and a text."""
    package = workbook.package
    yield from _comments(workbook, sheet)
    for table in workbook.tables(sheet):
        totals = ", with a totals row" if table.totals_rows else ""
        yield f"table {table.name}", f"{table.area}{totals}: {', '.join(table.columns)}"
    for number, part in enumerate(package.related(sheet.part, "pivotTable"), 1):
        yield f"pivot {number}", _pivot(package, part)
    counts: Counter[str] = Counter()
    for part in package.related(sheet.part, "drawing"):
        for anchor, item in drawn_items(package.parse(part)):
            kind, text = _drawn(package, part, item)
            counts[kind] += 1
            yield f"{kind} {counts[kind]}", text and text + _position(anchor, item)


def unread(workbook: Workbook, sheet: Sheet) -> Iterator[Segment]:
    kinds = [link.kind for link in workbook.package.relationships(sheet.part).values()]
    if count := sum(kind in ("oleObject", "package", "control", "ctrlProp") for kind in kinds):
        text = f"embedded objects and form controls were not read ({count})"
        yield Segment(locator=f"{quote_sheet(sheet.name)}!objects", text=text, kind="warning")


def linked_workbooks(workbook: Workbook) -> Iterator[str]:
    """The files that formulas call `[1]`, `[2]` and so on."""
    links = workbook.package.relationships(workbook.part)
    for element in workbook.root.iterfind("{*}externalReferences/{*}externalReference"):
        link = links.get(relationship_id(element))
        targets = workbook.package.relationships(link.target).values() if link else ()
        yield next((target.target for target in targets), "unknown")


def drawn_items(drawing: Element) -> Iterator[tuple[Element, Element]]:
    """Each shape, picture and frame with its anchor, those in groups too."""
    for anchor in children(drawing):
        for item in descendants(anchor, "sp", "cxnSp", "pic", "graphicFrame"):
            yield anchor, item


def _drawn(package: Package, part: str, item: Element) -> tuple[str, str]:
    links = package.relationships(part)
    if local(item) == "pic":
        return "picture", description(item) or "picture"
    if chart := links.get(relationship_id(item.find(".//{*}chart"))):
        return "chart", chart_text(package, chart.target)
    if diagram := links.get(relationship_id(item.find(".//{*}relIds"), "dm")):
        return "diagram", smartart_text(package, diagram.target)
    text = description(item) if local(item) == "graphicFrame" else drawing_text(item, links)
    return "shape", text + (f" | ={item.get('textlink')}" if item.get("textlink") else "")


def _position(anchor: Element, item: Element) -> str:
    column, row = anchor.findtext("{*}from/{*}col"), anchor.findtext("{*}from/{*}row")
    place = f" | at {column_letters(int(column) + 1)}{int(row) + 1}" if column and row else ""
    hidden = any(is_true(properties.get("hidden")) for properties in item.iter("{*}cNvPr"))
    return place + " | hidden" * hidden


def _comments(workbook: Workbook, sheet: Sheet) -> Iterator[tuple[str, str]]:
    package = workbook.package
    threaded = set()
    for part in package.related(sheet.part, "threadedComment"):
        people = {
            person.get("id"): person.get("displayName", "")
            for listing in package.related(workbook.part, "person")
            for person in package.parse(listing)
        }
        for comment in package.parse(part).iterfind("{*}threadedComment"):
            threaded.add(comment.get("ref"))
            text = _signed(
                people.get(comment.get("personId"), ""), unescape(comment.findtext("{*}text") or "")
            )
            yield f"{comment.get('ref')} comment", text + " | resolved" * is_true(comment.get("done"))
    for root in map(package.parse, package.related(sheet.part, "comments")):
        authors = {str(index): author.text or "" for index, author in enumerate(root.iter("{*}author"))}
        for note in root.iterfind("{*}commentList/{*}comment"):
            # Excel repeats each thread as a plain note, for older versions.
            if note.get("ref") not in threaded:
                text = "".join(map(rich_text, note.iterfind("{*}text")))
                yield f"{note.get('ref')} comment", _signed(authors.get(note.get("authorId", ""), ""), text)


def _signed(author: str, text: str) -> str:
    return text if not author.strip() or text.startswith(f"{author}:") else f"{author}: {text}"


def _pivot(package: Package, part: str) -> str:
    root = package.parse(part)
    said = [root.get("name", "")] + [f"fills {area.get('ref')}" for area in root.iterfind("{*}location")]
    fields: dict[str | None, str] = {}
    for cache in map(package.parse, package.related(part, "pivotCacheDefinition")):
        for source in cache.iter("{*}worksheetSource"):
            sheet = f"{quote_sheet(name)}!" if (name := source.get("sheet")) else ""
            said.append(f"from {sheet}{source.get('ref') or source.get('name')}")
        for index, field in enumerate(cache.iterfind("{*}cacheFields/{*}cacheField")):
            formula = f" (={field.get('formula')})" if field.get("formula") else ""
            fields[str(index)] = field.get("name", "") + formula
    for word, path in (("rows", "rowFields"), ("columns", "colFields"), ("filters", "pageFields")):
        indexes = [field.get("x") or field.get("fld") for field in root.iterfind(f"{{*}}{path}/*")]
        if names := [fields[index] for index in indexes if index in fields]:
            said.append(f"{word} {', '.join(names)}")
    for field in root.iterfind("{*}dataFields/{*}dataField"):
        said.append(f"{field.get('subtotal', 'sum')} of {fields.get(field.get('fld'), 'a field')}")
    return " | ".join(said)
