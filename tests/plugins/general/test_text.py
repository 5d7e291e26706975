import json
import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.plugins.general.files import found, texts, view_of, write
from veriharness import read_file
from veriharness_plugins.readers.general.text import TextReader


def test_lines_are_numbered_as_grep_numbers_them(tmp_path):
    view = view_of(tmp_path / "notes", "one\r\n\r\ntwo\u2028still two\nthree")
    assert view.reader == "text"
    assert texts(view) == {"L1": "one", "L2": "", "L3": "two\u2028still two", "L4": "three"}


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff"), min_size=1))
@example("1 °C")
@example("€5")
@example("~{ab~}")
@example("# coding: latin-1 é")
def test_utf8_is_never_misread(folder, line):
    assert found(TextReader(), folder / "a.txt", line) == {"L1": line}
    assert not found(TextReader(), folder / "a.txt", line, "warning")


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("utf-8-sig", "Zoë €4"),
        ("utf-16", "Zoë €4"),
        ("utf-32", "Zoë €4"),
        ("cp1252", "tea £3, cake €4"),
        ("cp1252", "Müller,12"),
        ("cp1252", "Le garçon a mangé à côté de la fenêtre, très tôt."),
        ("cp1251", "Привет, как дела"),
        ("cp932", "名前,年齢,東京"),
    ],
)
def test_other_encodings_are_read_and_a_guess_is_named(tmp_path, encoding, line):
    arguments = TextReader(), tmp_path / "a.txt", line.encode(encoding)
    assert found(*arguments) == {"L1": line}
    warning = found(*arguments, "warning").get("encoding")
    assert warning is None if encoding.startswith("utf") else f"{encoding}, which is a guess" in warning


def test_a_binary_file_is_refused_but_a_stray_nul_is_shown(tmp_path):
    assert "binary" in view_of(tmp_path / "a.bin", bytes(range(256)) * 4).error
    assert "end\\x00" in view_of(tmp_path / "a.log", "a line of the log\n" * 10 + "end\0").text


def test_text_past_the_limit_is_refused(tmp_path):
    os.truncate(write(tmp_path / "big.log", ""), 65 << 20)
    assert "limit of 64 MB" in read_file(tmp_path / "big.log").error


def test_the_corpus_tables_and_mail_are_fully_read(corpus):
    entries = json.loads((corpus / "manifest.json").read_text())
    ours = [entry for entry in entries if entry["file"].endswith((".csv", ".eml"))]
    assert ours
    for entry in ours:
        text = " ".join(read_file(corpus / entry["file"]).text.split())
        assert [wanted for wanted in entry["must_contain"] if wanted not in text] == [], entry["file"]
