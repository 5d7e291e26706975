"""Adds elements where the schema wants them: Excel calls a file corrupt if they are out of order."""

from lxml import etree

from veriharness_plugins.readers.ooxml.markup import Element, local

_ORDER = {
    "workbook": """
        fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets
        functionGroups externalReferences definedNames calcPr
    """,
    "worksheet": """
        sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges
        scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr
        conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup
    """,
    "sheetPr": "tabColor outlinePr pageSetUpPr",
    "styleSheet": "numFmts",
    "c": "f v is",
}


def append(parent: Element, name: str, **attributes: str) -> Element:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)


def child(parent: Element, name: str) -> Element:
    """The child with this name, made if there is none."""
    if (found := parent.find("{*}" + name)) is not None:
        return found
    order = _ORDER[local(parent)].split()
    earlier = order[: order.index(name)]
    positions = [index for index, sibling in enumerate(parent, 1) if local(sibling) in earlier]
    parent.insert(max(positions, default=0), made := append(parent, name))
    return made


def remove(parent: Element, *names: str) -> None:
    for element in [element for element in parent if local(element) in names]:
        parent.remove(element)
