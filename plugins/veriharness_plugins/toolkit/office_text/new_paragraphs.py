"""A new paragraph that looks like one already there."""

from copy import deepcopy

from veriharness_plugins.readers.ooxml.markup import Element, local
from veriharness_plugins.toolkit.office_text.runs import sibling, write

NOT_COPIED = (
    *("sectPr", "pageBreakBefore", "framePr", "pPrChange", "rPrChange", "ins", "del", "moveFrom", "moveTo"),
    *("vanish", "vertAlign", "strike", "dstrike", "hlinkClick", "hlinkMouseOver"),
)


def new_paragraph(neighbour: Element, model: Element | None, text: str) -> Element:
    """It takes the paragraph format of `model` and the format of its longest run; with none, the defaults."""
    paragraph, run, words = (sibling(neighbour, name) for name in ("p", "r", "t"))
    if model is not None:
        paragraph.extend(map(deepcopy, model.findall("{*}pPr")))
        if runs := model.findall("{*}r") or model.findall("{*}ins/{*}r"):
            longest = max(runs, key=lambda candidate: len(candidate.findtext("{*}t") or ""))
            run.extend(map(deepcopy, longest.findall("{*}rPr")))
    paragraph.append(run)
    for holder in list(paragraph.iter()):
        for unwanted in [child for child in holder if local(child) in NOT_COPIED]:
            holder.remove(unwanted)
    run.append(words)
    write(words, text)
    return paragraph


def insert_after(anchor: Element, paragraph: Element) -> None:
    # A section ends with the paragraph that holds its settings, so they move to the new last one.
    if (section := anchor.find("{*}pPr/{*}sectPr")) is not None:
        if paragraph.find("{*}pPr") is None:
            paragraph.insert(0, sibling(paragraph, "pPr"))
        paragraph[0].append(section)
    # After a content control's last paragraph, the new one belongs outside the control.
    for control in anchor.iterancestors("{*}sdt"):
        if anchor.getnext() is None and control.find("{*}sdtContent") is anchor.getparent():
            anchor = control
    anchor.addnext(paragraph)
