"""Readers for Word documents, decks, PDFs and images."""

from veriharness import Reader, hookimpl
from veriharness_plugins.readers.documents.readers import (
    ImageReader,
    LegacySlidesReader,
    LegacyWordReader,
    PdfReader,
    SlidesReader,
    WordReader,
)


@hookimpl(trylast=True)
def veriharness_readers() -> list[Reader]:
    return [
        WordReader(),
        LegacyWordReader(),
        SlidesReader(),
        LegacySlidesReader(),
        PdfReader(),
        ImageReader(),
    ]
