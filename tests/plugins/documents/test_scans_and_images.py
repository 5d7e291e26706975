import io
import random
import shutil
import signal

import PIL.Image
import pytest
from pypdf import PdfReader, Transformation

from tests.plugins.documents.making import (
    lines,
    needs_tesseract,
    notes,
    pdf_writer,
    picture,
    reader_for,
    saved,
)
from veriharness import read_file
from veriharness_plugins.readers.documents import ocr

TEXT = [(72, 760, "Real text")]


def with_scans(folder, *pages, scale=1.0):
    """A page of text, then these pages, each with a scan laid over it."""
    picture(size=(1275, 1650)).save(scan := io.BytesIO(), "PDF", resolution=150)
    writer = pdf_writer(TEXT, *pages)
    for page in writer.pages[1:]:
        page.merge_transformed_page(PdfReader(scan).pages[0], Transformation().scale(scale))
    return saved(writer, folder)


def fake_tesseract(folder, script):
    (folder / "tesseract").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "tesseract").chmod(0o755)


def rendered(path, locator=None):
    image = reader_for(path).render(path, locator)
    shown = PIL.Image.open(io.BytesIO(image.data))
    assert image.media_type == shown.get_format_mimetype()
    assert len(image.data) <= 3_500_000
    return shown


@needs_tesseract
def test_a_scan_is_read_and_marked_even_under_a_stamp(tmp_path):
    assert lines(with_scans(tmp_path, [], [(500, 20, "EXHIBIT 7")])) == {
        "page1": "Real text",
        "page2": "[OCR]\nInvoice total 4821",
        "page3": "EXHIBIT 7\n[OCR]\nInvoice total 4821",
    }


def test_without_tesseract_the_pages_are_named(tmp_path, no_programs):
    view = read_file(with_scans(tmp_path, [], [], TEXT))
    assert view.warnings == ("text in the picture of pages 2-4 was not read: tesseract is not on PATH",)
    assert "page1\tReal text\npage2\t[picture, not read]\n" in view.text


def test_a_figure_among_text_is_pointed_out(tmp_path):
    assert lines(with_scans(tmp_path, TEXT, scale=0.3))["page2"] == "Real text\n[1 picture, not read]"


def test_a_long_scan_keeps_what_was_read_in_time(tmp_path, monkeypatch, request):
    sleep = shutil.which("sleep")
    fake_tesseract(request.getfixturevalue("no_programs"), f"exec {sleep} 60")
    monkeypatch.setattr(ocr, "SECONDS", 0.5)
    path = with_scans(tmp_path, *[[]] * 12)
    assert lines(path)["page1"] == "Real text"
    assert notes(path, "warning") == [
        ("", f"text in the picture of pages 2-13 was not read: {ocr.OUT_OF_TIME}")
    ]


def test_ocr_does_not_start_when_the_workers_time_is_nearly_up(tmp_path, no_programs):
    fake_tesseract(no_programs, "echo words")
    path = with_scans(tmp_path, [])
    assert lines(path)["page2"] == "[OCR]\nwords"
    earlier = signal.alarm(60)
    try:
        assert lines(path)["page2"] == "[picture, not read]"
    finally:
        signal.alarm(earlier)


def test_a_failing_tesseract_costs_the_scans_alone(tmp_path, no_programs):
    fake_tesseract(no_programs, "echo no language data >&2; exit 1")
    view = read_file(with_scans(tmp_path, []))
    assert "page 2 was not read: tesseract failed (no language data)" in view.warnings[0]
    assert "Real text" in view.text


@needs_tesseract
@pytest.mark.parametrize("suffix", ["png", "jpeg", "gif", "webp", "tiff", "bmp"])
def test_an_image_gives_its_size_text_and_picture(tmp_path, suffix):
    picture().save(path := tmp_path / f"a.{suffix}")
    assert lines(path) == {
        "image": f"{suffix.upper()}, 900 x 200 pixels",
        "page1": "[OCR]\nInvoice total 4821",
    }
    assert rendered(path).size == (900, 200)


def test_each_page_of_a_tiff_counts(tmp_path, no_programs):
    picture().save(path := tmp_path / "fax.tif", save_all=True, append_images=[picture(colour="red")])
    assert list(lines(path)) == ["image", "page1", "page2"]
    assert "pages 1-2 was not read" in notes(path, "warning")[0][1]
    assert rendered(path, "page2").getpixel((0, 0)) == (255, 0, 0)


def test_a_picture_is_upright_opaque_and_not_washed_out(tmp_path):
    turned = PIL.Image.Exif()
    turned[274] = 6
    picture().save(tmp_path / "photo.jpg", exif=turned)
    PIL.Image.new("RGBA", (9, 9)).save(tmp_path / "clear.png")
    PIL.Image.new("I;16", (9, 9), 0x8000).save(tmp_path / "deep.png")
    assert rendered(tmp_path / "photo.jpg").size == (200, 900)
    assert rendered(tmp_path / "clear.png").getpixel((0, 0)) == (255, 255, 255)
    assert rendered(tmp_path / "deep.png").getpixel((0, 0)) == (128, 128, 128)


def test_a_big_picture_is_scaled_to_what_providers_take(tmp_path):
    PIL.Image.frombytes("RGB", (1700, 1700), random.Random(0).randbytes(3 * 1700**2)).save(
        tmp_path / "noise.bmp"
    )
    assert rendered(tmp_path / "noise.bmp").size == (1568, 1568)


def test_too_many_pixels_are_refused(tmp_path):
    PIL.Image.new("1", (9000, 9000)).save(tmp_path / "a.png")
    assert read_file(tmp_path / "a.png").error == "the image is over the limit of 64 megapixels"
