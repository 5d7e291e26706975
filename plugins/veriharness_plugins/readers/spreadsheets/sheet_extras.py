"""What a sheet's own XML holds beside cells: links, page headers, validations and conditional formats."""

import re
from collections.abc import Iterable, Iterator, Mapping

from veriharness_plugins.readers.ooxml.markup import Element, local, relationship_id
from veriharness_plugins.readers.ooxml.package import Relationship
from veriharness_plugins.readers.spreadsheets.formulas import as_typed
from veriharness_plugins.readers.spreadsheets.workbook import unescape

_HEADER_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)', re.DOTALL)
_HEADER_FIELDS = {
    "&&": "&",
    "&P": "[page]",
    "&N": "[pages]",
    "&D": "[date]",
    "&T": "[time]",
    "&F": "[file]",
    "&Z": "[folder]",
    "&A": "[sheet]",
    "&G": "[picture]",
    **dict.fromkeys(("&L", "&C", "&R"), "\t"),
}


def describe(elements: Iterable[Element], links: Mapping[str, Relationship]) -> Iterator[tuple[str, str]]:
    """Pairs of a place on the sheet and a text."""
    for element in elements:
        cells = element.get("sqref") or element.findtext("{*}sqref") or element.get("ref", "")
        match local(element):
            case "hyperlink":
                link = links.get(relationship_id(element))
                yield (
                    f"{cells} link",
                    "#".join(filter(None, (link.target if link else "", element.get("location")))),
                )
            case "headerFooter":
                for child in element:
                    words = re.sub("(?=[A-Z])", " ", local(child).removeprefix("odd")).strip().lower()
                    yield words, _header(unescape(child.text or ""))
            case "dataValidation":
                messages = filter(None, (element.get("prompt"), element.get("error")))
                yield "validations", " | ".join((f"{cells}: {_rule(element)}", *map(unescape, messages)))
            case "conditionalFormatting":
                for rule in element.iterfind("{*}cfRule"):
                    yield "conditional formats", f"{cells}: {_rule(rule)}"


def _header(code: str) -> str:
    text = _HEADER_CODE.sub(lambda match: _HEADER_FIELDS.get(match[0], ""), code)
    return " | ".join(section.strip() for section in text.split("\t") if section.strip())


def _rule(rule: Element) -> str:
    formulas = ["".join(child.itertext()).strip() for child in rule if local(child).startswith("f")]
    words = (rule.get("type", "any"), rule.get("operator"), " and ".join(map(as_typed, formulas)))
    return " ".join(filter(None, words))
