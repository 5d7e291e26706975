"""What lies on top of a page and is no part of its text: form fields, notes, links and attached files."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from veriharness import Embedded, Segment

KINDS = {
    raw.FPDF_ANNOT_FREETEXT: "typed text",
    raw.FPDF_ANNOT_HIGHLIGHT: "highlight",
    raw.FPDF_ANNOT_UNDERLINE: "underline",
    raw.FPDF_ANNOT_SQUIGGLY: "underline",
    raw.FPDF_ANNOT_STRIKEOUT: "strikeout",
    raw.FPDF_ANNOT_REDACT: "redaction, not applied,",
    raw.FPDF_ANNOT_CARET: "insertion",
    raw.FPDF_ANNOT_STAMP: "stamp",
    raw.FPDF_ANNOT_INK: "ink",
}
CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class Annotations:
    def __init__(self, document: Any) -> None:
        self._document = document
        self._fields_seen: set[tuple[str, str]] = set()

    def read(self, page: Any, layer: Any, locator: str) -> Iterator[Segment | Embedded]:
        counts: Counter[str] = Counter()
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            try:
                subtype = raw.FPDFAnnot_GetSubtype(annotation)
                if subtype == raw.FPDF_ANNOT_FILEATTACHMENT and (
                    file := raw.FPDFAnnot_GetFileAttachment(annotation)
                ):
                    counts["file"] += 1
                    attachment = pypdfium2.PdfAttachment(file, self._document)
                    yield from attached_file(attachment, f"{locator}.file{counts['file']}")
                kind, text = self._describe(annotation, subtype, layer)
                if text:
                    counts[kind] += 1
                    hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
                    yield Segment(
                        locator=f"{locator}.{kind}{counts[kind]}",
                        text=f"[hidden: {text}]" if hidden else text,
                    )
            finally:
                raw.FPDFPage_CloseAnnot(annotation)

    def _describe(self, annotation: Any, subtype: int, layer: Any) -> tuple[str, str]:
        if subtype == raw.FPDF_ANNOT_WIDGET:
            return "field", self._field(annotation)
        if subtype == raw.FPDF_ANNOT_LINK:
            return "link", self._link(annotation, layer)
        if subtype == raw.FPDF_ANNOT_POPUP:
            return "note", ""
        said, author = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"Contents", b"T"))
        if not said and subtype not in KINDS:
            return "note", ""
        covered = _covered(annotation, layer)
        about = (
            KINDS.get(subtype, "note")
            + (f' of "{covered}"' if covered else "")
            + (f" by {author}" if author else "")
        )
        return "note", f"[{about}] {said}".strip()

    def _field(self, widget: Any) -> str:
        form = self._document.formenv
        if not form or (kind := raw.FPDFAnnot_GetFormFieldType(form, widget)) < 0:
            # Merging pages often loses the form's list of fields, but each still has its own name and value.
            name, value = (_string(raw.FPDFAnnot_GetStringValue, widget, key) for key in (b"T", b"V"))
            return f"{name} = {value or '(empty)'}" if name or value else ""
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        if kind in CHOICES:
            options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
            chosen = (i for i in options if raw.FPDFAnnot_IsOptionSelected(form, widget, i))
            value = "; ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, i) for i in chosen) or value
        elif kind == raw.FPDF_FORMFIELD_SIGNATURE:
            value = "(signed, not verified)" if raw.FPDFAnnot_HasKey(widget, b"V") else "(not signed)"
        # Each button of a radio group is a widget of the same field.
        if kind == raw.FPDF_FORMFIELD_PUSHBUTTON or (name, value) in self._fields_seen:
            return ""
        self._fields_seen.add((name, value))
        label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        return f"{name}{f' ({label})' if label not in ('', name) else ''} = {value or '(empty)'}"

    def _link(self, annotation: Any, layer: Any) -> str:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            return ""
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(self._document, action, None, 0) or 1)
        raw.FPDFAction_GetURIPath(self._document, action, buffer, len(buffer))
        raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
        words = " ".join(layer.get_text_bounded(box.left, box.bottom, box.right, box.top).split())
        address = buffer.value.decode(errors="replace")
        return f"<{address}>" if words in address else f"{words} <{address}>"


def attached_file(attachment: Any, locator: str) -> Iterator[Segment | Embedded]:
    name = attachment.get_name()
    yield Segment(locator=locator, text=name)
    try:
        data = bytes(attachment.get_data())
    except pypdfium2.PdfiumError:
        yield Segment(locator=locator, text="the attached file is empty or damaged", kind="warning")
    else:
        yield Embedded(locator=locator, name=name, data=data)


def _covered(annotation: Any, layer: Any) -> str:
    """The words under a highlight or a strikeout."""
    words = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        words += layer.get_text_bounded(min(xs), min(ys), max(xs), max(ys)).split()
    return " ".join(words)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium's getters give a size when called with no buffer, and fill a buffer with UTF-16."""
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    getter(*arguments, buffer, size)
    return "\n".join(bytes(buffer)[:-2].decode("utf-16-le", errors="replace").splitlines()).strip()
