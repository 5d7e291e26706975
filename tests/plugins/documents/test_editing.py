import shutil
from itertools import pairwise

import docx
import pptx
import pytest
from hypothesis import assume, given, strategies

from tests.plugins.documents.making import (
    deck,
    entries,
    lines,
    para,
    reader_for,
    report,
    run,
    text_box,
    word,
    xml,
)
from veriharness import InputError
from veriharness_plugins.toolkit.office_text.editing import add_paragraph, replace_text


def changed_parts(path, edit, *arguments, **options):
    before = entries(path)
    edit(path, *arguments, **options)
    after = entries(path)
    assert list(after) == list(before)
    return [name for name in before if before[name] != after[name]]


def test_a_document_keeps_its_formatting_and_other_parts(tmp_path):
    path = report(tmp_path)
    assert changed_parts(path, replace_text, "Revenue rose by 12%", "Revenue fell by 9%") == [
        "word/document.xml"
    ]
    runs = [(r.text, r.bold) for r in docx.Document(path).paragraphs[1].runs if r.text]
    assert runs == [("Revenue fell ", None), ("by 9", True), ("% in 2031.", None)]
    assert "[comment1]" in lines(path)["p2"]


def test_a_deck_keeps_its_formatting_and_other_parts(tmp_path):
    path = deck(tmp_path)
    assert changed_parts(path, replace_text, "rose by 12%", "fell by 9%") == ["ppt/slides/slide1.xml"]
    runs = pptx.Presentation(path).slides[0].placeholders[1].text_frame.paragraphs[0].runs
    assert [(r.text, r.font.bold) for r in runs] == [
        ("Revenue fell ", None),
        ("by 9", True),
        ("% in 2031.", None),
    ]


@pytest.mark.parametrize(
    ("make", "old", "at", "places"),
    [
        (report, "2031", None, {"p2", "header1.p1"}),
        (report, "2031", "header1", {"header1.p1"}),
        (report, "120", None, {"t1.r2", "p4"}),
        (report, "120", "t1.r2.c2", {"t1.r2"}),
        (report, "120", "comment1", {"comment1"}),
        (deck, "2031", None, {"slide1.s2", "slide1.notes"}),
        (deck, "2031", "slide1.notes", {"slide1.notes"}),
        (deck, "120", "slide2", {"slide2.s2.r2"}),
        (deck, "Deep", None, {"slide3.s3"}),
    ],
)
def test_every_match_in_scope_changes_and_is_counted(tmp_path, make, old, at, places):
    before = lines(path := make(tmp_path))
    assert replace_text(path, old, "<b>&", at).startswith(f"Changed {len(places)} place")
    assert lines(path) == {
        k: text.replace(old, "<b>&") if k in places else text for k, text in before.items()
    }


def test_p1_does_not_reach_p10(tmp_path):
    path = word(tmp_path, para("a") * 10)
    replace_text(path, "a", "b", "p1")
    assert "".join(lines(path).values()) == "baaaaaaaaa"


def test_both_copies_of_a_text_box_change_and_count_once(tmp_path):
    note = xml("w:footnotes", f'<w:footnote w:id="1">{para("old note")}</w:footnote>')
    path = word(tmp_path, para(text_box("old box")), footnotes=note)
    assert (
        replace_text(path, "old", "new") == "Changed 2 places:\np1.box1.p1\tnew box\nfootnote1.p1\tnew note"
    )
    add_paragraph(path, "p1.box1.p1", "more")
    body = entries(path)["word/document.xml"]
    assert (body.count(b"new box"), body.count(b"more"), body.count(b"old box")) == (2, 2, 0)


def test_deleted_text_is_skipped_and_kept(tmp_path):
    path = word(tmp_path, para(f"{run('in ')}<w:moveFrom>{run('45')}</w:moveFrom><w:ins>{run('45')}</w:ins>"))
    replace_text(path, "in 45", "in 60")
    assert lines(path) == {"p1": "in [moved away: 45][inserted: 60]"}


def test_typed_spaces_and_quotes_match_typeset_ones(tmp_path):
    path = word(tmp_path, para("the firm\u2019s 5\u00a0kg"))
    replace_text(path, "firm's 5 kg", "firm's 6 kg")
    assert lines(path) == {"p1": "the firm\u2019s 6\u00a0kg"}


def test_a_linked_control_is_released_so_that_the_edit_lasts(tmp_path):
    path = word(
        tmp_path,
        f"<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{para('a')}</w:sdtContent></w:sdt>",
    )
    assert "no longer linked" in replace_text(path, "a", "b")
    assert b"dataBinding" not in entries(path)["word/document.xml"]


@pytest.mark.parametrize(("make", "locator"), [(report, "p2"), (deck, "slide1.s2")])
def test_line_breaks_come_and_go(tmp_path, make, locator):
    before = lines(path := make(tmp_path))[locator]
    replace_text(path, "% in ", "%\nin\t")
    assert lines(path)[locator].endswith("12%\nin\t2031.")
    assert sum(data.count(b":br/>") for data in entries(path).values()) == 1
    replace_text(path, "%\nin\t", "% in ")
    assert lines(path)[locator] == before


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (replace_text, ("Revenue rose by 13%", "x"), "No match.*closest is p2"),
        (replace_text, ("120", "x", "p2"), "No match for '120' in p2"),
        (replace_text, ("120", "x", "p44"), "no locator 'p44'.*p4"),
        (replace_text, ("120", "x", None, 1), "Expected 1 but found 2"),
        (replace_text, ("", "x"), "must not be empty"),
        (replace_text, ("120", "\x1b"), "cannot hold"),
        (add_paragraph, ("p99", "x"), "no locator"),
        (add_paragraph, ("p1", " "), "no text"),
    ],
)
def test_a_refused_edit_leaves_the_file_alone(tmp_path, edit, arguments, cause):
    before = (path := report(tmp_path)).read_bytes()
    with pytest.raises(InputError, match=cause):
        edit(path, *arguments)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    ("after", "like", "index", "style"),
    [
        ("p2", None, 2, "Normal"),
        ("p1", None, 1, "Normal"),
        ("t1.r1", None, 2, "Normal"),
        ("p4", "p1", 4, "Heading 1"),
    ],
)
def test_a_paragraph_is_added_in_a_fitting_style(tmp_path, after, like, index, style):
    path = report(tmp_path)
    assert changed_parts(path, add_paragraph, after, "A caveat.", like) == ["word/document.xml"]
    added = docx.Document(path).paragraphs[index]
    assert (added.text, added.style.name, added.runs[0].bold) == ("A caveat.", style, None)


def test_an_added_paragraph_joins_its_section_and_is_not_hidden(tmp_path):
    path = word(tmp_path, para(run("a", "<w:i/><w:vanish/>"), "<w:sectPr/>") + para("b"))
    add_paragraph(path, "p1", "new")
    assert lines(path) == {"p1": "[hidden: a]", "p2": "new", "p3": "b"}
    first, second, _, _ = entries(path)["word/document.xml"].split(b"</w:p>")
    assert (b"sectPr" in first, b"sectPr" in second, b"<w:i/>" in second) == (False, True, True)


def test_a_paragraph_is_added_to_a_shape_a_cell_or_notes(tmp_path):
    before = lines(path := deck(tmp_path))
    for locator in ("slide1.s2", "slide1.notes", "slide2.s2.r2.c2"):
        add_paragraph(path, locator, "More")
    added = {"slide1.s2": "\nMore", "slide1.notes": "\nMore", "slide2.s2.r2": " ¶ More"}
    assert lines(path) == {locator: text + added.get(locator, "") for locator, text in before.items()}
    with pytest.raises(InputError, match="cannot take a paragraph"):
        add_paragraph(path, "slide3.s2", "More")


WORDS = strategies.text("ab1. ", max_size=6)


@given(WORDS, WORDS.filter(bool), WORDS, WORDS, strategies.sets(strategies.integers(0, 24)))
def test_however_runs_are_split_the_result_is_that_of_str_replace(
    tmp_path_factory, start, old, new, end, cuts
):
    assume(old != new)
    text = f"x{start}{old}{end}{old}"
    runs = "".join(run(text[a:b]) for a, b in pairwise(sorted({0, 99, *cuts})))
    path = word(tmp_path_factory.mktemp("split"), para(runs))
    replace_text(path, old, new)
    assert lines(path) == {"p1": text.replace(old, new)}


def test_real_files_lose_nothing(corpus, tmp_path):
    sources = [*corpus.glob("docx/*.docx"), *corpus.glob("pptx/*.pptx")]
    edited = 0
    for source in sources:
        path = shutil.copyfile(source, tmp_path / source.name)
        try:
            replace_text(path, "e", "€€")
        except InputError:
            assert path.read_bytes() == source.read_bytes()
            continue
        edited += 1
        assert {k: text.replace("€€", "e") for k, text in lines(path).items()} == lines(source) != lines(path)
        assert reader_for(path).parts(path).keys() == reader_for(path).parts(source).keys()
    assert edited > len(sources) / 2
