"""Pictures of pages and slides, and the legacy formats."""

import io
import shutil

import PIL.Image
import pytest

from tests.plugins.documents.making import (
    deck,
    lines,
    needs_libreoffice,
    pdf_writer,
    reader_for,
    report,
    saved,
)
from veriharness import UnreadableError, read_file
from veriharness_plugins.readers import libreoffice


def has_red(path, locator):
    image = PIL.Image.open(io.BytesIO(reader_for(path).render(path, locator).data)).convert("RGB")
    assert max(image.size) <= 1568
    return any(r > 240 and g + b < 30 and count > 5000 for count, (r, g, b) in image.getcolors(1 << 22))


@needs_libreoffice
def test_a_hidden_slide_is_drawn_and_does_not_shift_the_next(tmp_path):
    path = deck(tmp_path)
    assert has_red(path, "slide2.s2.r1")
    assert not has_red(path, "slide3")


@needs_libreoffice
def test_a_paragraphs_page_is_found(tmp_path):
    path = report(tmp_path)
    assert has_red(path, "p4")
    assert not has_red(path, "t1.r2")
    with pytest.raises(UnreadableError, match=r"its words are on pages 1-2\); use page1 to page2"):
        has_red(path, "header1.p1")


def test_a_pdf_takes_any_locator_on_a_page_and_names_the_valid_ones(tmp_path):
    path = saved(pdf_writer([(72, 700, "One")], [(72, 700, "Two")]), tmp_path)
    render = reader_for(path).render
    assert render(path, None) == render(path, "page1") != render(path, "page2")
    assert render(path, "page2") == render(path, "page2.note1") == render(path, "Page 2") == render(path, "2")
    for locator in ("page3", "page0", "property:Title"):
        with pytest.raises(UnreadableError, match="use page1 to page2"):
            render(path, locator)


@needs_libreoffice
@pytest.mark.parametrize(
    ("make", "suffix"), [(report, ".doc"), (report, ".rtf"), (report, ".odt"), (deck, ".ppt"), (deck, ".odp")]
)
def test_legacy_formats_are_read(tmp_path, make, suffix):
    with libreoffice.converted(make(tmp_path), suffix) as legacy:
        shown = "\n".join(lines(legacy).values())
    assert "by 12% in 2031." in shown
    assert "Lamps | 120" in shown


@needs_libreoffice
@pytest.mark.parametrize("make", [report, deck])
def test_saving_with_another_program_loses_no_part(tmp_path, make):
    path = make(tmp_path)
    with libreoffice.converted(path, path.suffix) as again:
        assert reader_for(path).parts(path).keys() <= reader_for(path).parts(again).keys()


def test_without_libreoffice_the_cause_is_named(tmp_path, no_programs):
    path = report(tmp_path)
    assert ".doc files need LibreOffice" in read_file(shutil.copy(path, tmp_path / "old.doc")).error
    assert read_file(path).error is None
    for modern in (path, deck(tmp_path)):
        with pytest.raises(UnreadableError, match="needs LibreOffice"):
            reader_for(modern).render(modern, None)
