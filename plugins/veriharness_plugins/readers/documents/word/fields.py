"""What a field adds to the result that was saved with it."""

import re

from veriharness_plugins.readers.documents.word.styles import switched_on
from veriharness_plugins.readers.ooxml.markup import Element, attribute, value_at

SELF_EVIDENT = {"", "TOC", "PAGEREF", "SEQ", "XE", "TC", "FORMTEXT", "FORMCHECKBOX", "FORMDROPDOWN", "ADDIN"}
"""Fields whose code would cost tokens and tell nothing."""


def field_note(code: str) -> str:
    words = re.sub(r"\\\*\s*\w+", "", code).split()
    kind = words[0].upper() if words else ""
    if kind == "HYPERLINK":
        address = re.match(r'\s*\w+\s+(?:"([^"]+)"|([^\s\\]\S*))', code)
        return f" <{address[1] or address[2]}>" if address else ""
    if kind in ("REF", "NOTEREF"):
        return " [cross-reference]"
    return "" if kind in SELF_EVIDENT else f" [field {' '.join(words)}]"


def form_value(start: Element) -> str:
    """A legacy tick box or drop-down list keeps its value in the field's start, not in a result."""
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked")
        return "☒" if switched_on(box.find("{*}default") if state is None else state) else "☐"
    if (choices := start.find("{*}ffData/{*}ddList")) is not None:
        entries = {
            str(i): attribute(entry, "val") for i, entry in enumerate(choices.iterfind("{*}listEntry"))
        }
        return entries.get(value_at(choices, "{*}result") or value_at(choices, "{*}default", "0"), "")
    return ""
