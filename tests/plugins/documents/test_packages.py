"""Bad files, limits, and the parts that an edit must not lose."""

import struct

import docx
import pptx
import pytest

from tests.plugins.documents.making import (
    deck,
    entries,
    para,
    pdf_writer,
    picture,
    reader_for,
    report,
    saved,
    word,
    zipped,
)
from veriharness import diff_files, read_file
from veriharness.testing import ReaderSuite

COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)


def photo(folder):
    picture().save(folder / "a.png")
    return folder / "a.png"


def letter(folder):
    return saved(pdf_writer([(72, 700, "Dear reader")]), folder)


class TestConformance(ReaderSuite):
    @pytest.fixture(params=[report, deck, letter, photo])
    def sample(self, request, tmp_path, no_programs):
        return request.param(tmp_path)

    @pytest.fixture
    def reader(self, sample):
        return reader_for(sample)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.docx", lambda _: b"", "is empty"),
        ("b.docx", lambda _: b"# Markdown", "misnamed"),
        ("b.docx", lambda _: COMPOUND_FILE, "legacy Office format"),
        ("b.pptx", lambda _: COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "password-protected"),
        ("b.docx", lambda folder: deck(folder).read_bytes(), "PowerPoint deck, not Word document"),
        ("b.docx", lambda folder: report(folder).read_bytes()[:9000], "cut short"),
        ("b.docx", lambda folder: word(folder, "<w:p>").read_bytes(), "word/document.xml cannot be read"),
        ("b.docx", lambda folder: word(folder, "<w:sdt>" * 300 + "</w:sdt>" * 300).read_bytes(), "depth"),
        ("b.docx", lambda folder: word(folder, "<w:p/>" * 3_000_000).read_bytes(), "3,000,000 XML tags"),
        ("b.pdf", lambda _: b"<html>Not found</html>", "misnamed"),
        ("b.pdf", lambda folder: letter(folder).read_bytes()[:200], "damaged"),
        ("b.png", lambda _: b"<svg/>", "misnamed or damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content(tmp_path))
    assert cause in read_file(tmp_path / name).error


@pytest.mark.parametrize(("size", "limit"), [(60, "limit of 50 MB of XML"), (1100, "limit of 1000 MB")])
def test_the_declared_size_is_enough_to_refuse(tmp_path, size, limit):
    path = word(tmp_path, para("x"))
    data = bytearray(path.read_bytes())
    # In the zip's directory, an entry's unpacked size stands 22 bytes before its name.
    struct.pack_into("<I", data, data.rindex(b"word/document.xml") - 22, size * 10**6)
    path.write_bytes(data)
    assert limit in read_file(path).error


def test_an_entity_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "other.txt").write_text("canary")
    path = word(tmp_path, para("before &other;"))
    files = entries(path)
    declaration = f'<!DOCTYPE d [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    files["word/document.xml"] = declaration.encode() + files["word/document.xml"]
    text = read_file(zipped(path, files)).text
    assert "before" in text
    assert "canary" not in text


def lost_parts(path, load, edit):
    before = reader_for(path).parts(path)
    file = load(path)
    edit(file)
    file.save(path)
    return before.keys() - reader_for(path).parts(path).keys()


def remove(element):
    element.getparent().remove(element)


@pytest.mark.parametrize(
    ("edit", "lost"),
    [
        (lambda document: document.paragraphs[0].insert_paragraph_before("New"), set()),
        (lambda document: document.paragraphs[4].clear(), {"image 1"}),
        (lambda document: document.paragraphs[1].clear(), {"comment 1"}),
        (lambda document: document.sections[0].header.paragraphs[0].clear(), {"header 1"}),
    ],
)
def test_what_a_document_loses_is_named(tmp_path, edit, lost):
    assert lost_parts(report(tmp_path), docx.Document, edit) == lost


@pytest.mark.parametrize(
    ("edit", "lost"),
    [
        (lambda show: show.slides.element.insert(0, show.slides.element[-1]), set()),
        (lambda show: remove(show.slides[2].shapes[1].element), {"chart 1"}),
        (lambda show: remove(show.slides.element[0]), {"slide 3", "notes 1"}),
    ],
)
def test_what_a_deck_loses_is_named(tmp_path, edit, lost):
    assert lost_parts(deck(tmp_path), pptx.Presentation, edit) == lost


def test_a_diff_shows_a_change_of_formatting_alone(tmp_path):
    document = docx.Document(path := report(tmp_path))
    document.paragraphs[1].runs[0].italic = True
    document.save(tmp_path / "b.docx")
    assert "Parts changed: body 1" in diff_files(path, tmp_path / "b.docx")


def test_a_missing_picture_is_a_problem(tmp_path):
    path = report(tmp_path)
    assert list(reader_for(path).problems(path)) == []
    zipped(path, {name: data for name, data in entries(path).items() if "media" not in name})
    [problem] = reader_for(path).problems(path)
    assert "word/media/image1.png, which is missing" in problem.message
