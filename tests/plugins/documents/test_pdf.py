import pytest
from pypdf.annotations import Highlight, Link, Text
from pypdf.generic import ArrayObject, FloatObject, NameObject, NumberObject, TextStringObject

from tests.plugins.documents.making import lines, named, notes, pdf_writer, report, saved
from veriharness import read_file
from veriharness_plugins.readers.documents.pdf import document

HELLO = [(72, 700, "Net of returns")]


def numbers(*values):
    return ArrayObject(map(FloatObject, values))


def test_columns_are_not_mixed_and_hyphens_stay(tmp_path):
    columns = [(72, 700, "A well-"), (72, 688, "known fact."), (320, 700, "Second"), (320, 688, "column.")]
    assert lines(saved(pdf_writer(columns, []), tmp_path)) == {
        "page1": "A well-\nknown fact.\nSecond\ncolumn.",
        "page2": "[blank page]",
    }


@pytest.mark.parametrize("listed", [True, False], ids=["form", "form lost in a merge"])
def test_filled_fields_are_read(tmp_path, listed):
    writer = pdf_writer(HELLO)
    fields = ArrayObject()
    for name, kind, value in (("Name", "/Tx", TextStringObject("Zoë 尾崎")), ("Agreed", "/Btn", "/Yes")):
        widget = named(
            Subtype="/Widget", FT=kind, T=TextStringObject(name), V=value, Rect=numbers(0, 0, 9, 9)
        )
        if kind == "/Btn":
            widget.update(named(AS="/Yes", AP=named(N=named(Yes=named(), Off=named()))))
        fields.append(writer.add_annotation(0, widget).indirect_reference)
    if listed:
        writer.root_object[NameObject("/AcroForm")] = named(Fields=fields)
    shown = lines(saved(writer, tmp_path))
    assert (shown["page1.field1"], shown["page1.field2"]) == ("Name = Zoë 尾崎", "Agreed = Yes")


def test_notes_say_what_they_cover(tmp_path):
    writer = pdf_writer([*HELLO, (72, 600, "Other words")])
    area = (70, 695, 200, 712)
    strike = Highlight(rect=area, quad_points=numbers(70, 712, 200, 712, 70, 695, 200, 695))
    strike.update(
        named(Subtype="/StrikeOut", T=TextStringObject("Auditor"), Contents=TextStringObject("Gross"))
    )
    unseen = Text(rect=area, text="Old note")
    unseen[NameObject("/F")] = NumberObject(2)
    for annotation in (strike, unseen, Link(rect=area, url="https://example.org/")):
        writer.add_annotation(0, annotation)
    assert lines(saved(writer, tmp_path)) == {
        "page1": "Net of returns\nOther words",
        "page1.note1": '[strikeout of "Net of returns" by Auditor] Gross',
        "page1.note2": "[hidden: [note] Old note]",
        "page1.link1": "Net of returns <https://example.org/>",
    }


def test_attachments_and_properties_are_read(tmp_path):
    writer = pdf_writer(HELLO)
    writer.add_attachment("report.docx", report(tmp_path).read_bytes())
    writer.add_metadata({"/Title": "Accounts"})
    text = read_file(saved(writer, tmp_path)).text
    for line in ("attachment1\treport.docx", "attachment1 > t1.r2\tLamps | 120", "property:Title\tAccounts"):
        assert line in text.splitlines()


def test_the_outline_is_the_bookmarks_or_else_first_lines_past_the_header(tmp_path):
    writer = pdf_writer(*([(72, 760, f"Report {n}"), (72, 700, t)] for n, t in enumerate(("Aims", "Costs"))))
    assert notes(saved(writer, tmp_path), "outline") == [
        ("", "pages 1-2"),
        ("page1", "Report 0"),
        ("page2", "Costs"),
    ]
    writer.add_outline_item(title="Budget", page_number=1)
    assert notes(saved(writer, tmp_path), "outline") == [("", "pages 1-2"), ("page2", "Budget")]


def test_only_a_password_to_open_stops_reading(tmp_path):
    for password in ("", "dummy"):
        writer = pdf_writer(HELLO)
        writer.encrypt(password, "owner", algorithm="AES-128")
        view = read_file(saved(writer, tmp_path))
        assert "password-protected" in view.error if password else "Net of returns" in view.text


def test_no_page_is_lost_where_a_long_file_is_opened_anew(tmp_path):
    path = saved(pdf_writer(*([(72, 700, n)] for n in range(1, document.PAGES_AT_ONCE + 3))), tmp_path)
    assert lines(path) == {f"page{n}": str(n) for n in range(1, document.PAGES_AT_ONCE + 3)}


def test_too_many_pages_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_PAGES", 1)
    with pytest.raises(document.UnreadableError, match="limit of 1 pages"):
        lines(saved(pdf_writer(HELLO, HELLO), tmp_path))
