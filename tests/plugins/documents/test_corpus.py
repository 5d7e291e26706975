"""Other projects' files, scored as their manifest says."""

import json

import pytest

from tests.plugins.documents.making import needs_libreoffice, needs_tesseract, reader_for
from veriharness import read_file


@pytest.mark.parametrize(
    "suffix",
    [
        ".docx",
        ".pptx",
        pytest.param(".doc", marks=needs_libreoffice),
        pytest.param(".pdf", marks=needs_tesseract),
    ],
)
def test_every_file_is_fully_read_or_rightly_refused(corpus, suffix):
    manifest = json.loads((corpus / "manifest.json").read_text(encoding="utf-8"))
    chosen = [entry for entry in manifest if entry["file"].endswith(suffix)]
    assert chosen
    for entry in chosen:
        path = corpus / entry["file"]
        view = read_file(path)
        if entry.get("refuse"):
            assert "password" in view.error
            continue
        text = " ".join(view.text.split())
        assert [wanted for wanted in entry["must_contain"] if wanted not in text] == [], entry["file"]
        assert len({segment.locator for segment in view.segments}) == len(view.segments), entry["file"]
        assert list(reader_for(path).problems(path)) == []
