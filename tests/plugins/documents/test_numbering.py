"""List labels, which a document does not store."""

import random

import docx
import pytest

from tests.plugins.documents.making import entries, lines, needs_libreoffice, notes, para, word, xml, zipped
from veriharness_plugins.readers import libreoffice


def level(depth, style, pattern, extra="", start=1):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>{extra}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
    )


def numbering(levels):
    """Lists 1 and 2 share a count, and list 3 restarts it at 5."""
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride>'
    lists = (
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{restart * (n == 3)}</w:num>' for n in (1, 2, 3)
    )
    return xml("w:numbering", f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{"".join(lists)}')


def item(depth, list_id=1, extra=""):
    return para("x", f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{extra}')


def labels(path):
    return [text.removesuffix("x").strip() for text in lines(path).values()]


CLAUSES = level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2") + level(2, "lowerLetter", "(%3)")


@pytest.mark.parametrize(
    ("levels", "items", "expected"),
    [
        (CLAUSES, map(item, (0, 1, 2, 2, 1, 2, 0, 1)), "1. 1.1 (a) (b) 1.2 (a) 2. 2.1"),
        (CLAUSES, [item(0), "<w:tbl/>", item(0, 2), item(0, 3), item(0, 3)], "1. 2. 5. 6."),
        (CLAUSES, [item(0), item(0, 1, "<w:rPr><w:del/></w:rPr>"), item(0, 0), item(0)], "1. 2."),
        (
            level(0, "upperRoman", "%1", start=4) + level(1, "decimal", "%1.%2", "<w:isLgl/>"),
            map(item, (0, 1)),
            "IV 4.1",
        ),
        (
            level(0, "ordinal", "%1") + level(1, "decimalZero", "%2", '<w:lvlRestart w:val="0"/>'),
            map(item, (0, 1, 0, 1)),
            "1st 01 2nd 02",
        ),
        (level(0, "upperLetter", "%1", start=26), map(item, (0, 0, 0)), "Z AA BB"),
    ],
)
def test_labels_are_counted_as_word_counts_them(tmp_path, levels, items, expected):
    assert (
        list(filter(None, labels(word(tmp_path, "".join(items), numbering=numbering(levels)))))
        == expected.split()
    )


def test_a_style_can_carry_the_list_and_its_level(tmp_path):
    style = '<w:style w:styleId="Sub"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    levels = level(0, "decimal", "%1") + level(1, "decimal", "%1.%2", '<w:pStyle w:val="Sub"/>')
    body = item(0) + para("x", '<w:pStyle w:val="Sub"/>')
    assert labels(word(tmp_path, body, numbering=numbering(levels), styles=xml("w:styles", style))) == [
        "1",
        "1.1",
    ]


def test_a_format_that_is_not_spelled_is_named_in_a_warning(tmp_path):
    path = word(tmp_path, item(0), numbering=numbering(level(0, "hebrew1", "%1.")))
    assert labels(path) == ["1."]
    assert "hebrew1" in notes(path, "warning")[0][1]


@needs_libreoffice
def test_labels_agree_with_libreoffice(tmp_path):
    depths = random.Random(0).choices(range(3), k=200)
    path = tmp_path / "list.docx"
    docx.Document().save(path)
    body = xml("w:document", f"<w:body>{''.join(map(item, [0, 2, 1, 0, *depths]))}</w:body>")
    zipped(path, entries(path) | {"word/document.xml": body, "word/numbering.xml": numbering(CLAUSES)})
    with libreoffice.converted(path, ".txt") as text:
        assert labels(path) == text.read_text(encoding="utf-8-sig").replace("x", "").split()
