"""Web pages."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from veriharness import Reader, Segment
from veriharness_plugins.readers.general.decoding import Decoded, decode, read_bytes
from veriharness_plugins.readers.general.html_source import code_in
from veriharness_plugins.readers.general.html_text import html_segments


def _read_page(path: Path) -> Decoded:
    from charset_normalizer.utils import any_specified_encoding

    data = read_bytes(path)
    return decode(data, any_specified_encoding(data))


class HtmlReader(Reader):
    name = "html"
    patterns = ("*.html", "*.htm", "*.xhtml")

    def read(self, path: Path) -> Iterator[Segment]:
        page = _read_page(path)
        yield from page.warnings()
        yield from html_segments(page.text)

    def parts(self, path: Path) -> dict[str, str]:
        return {
            f"<{tag}> elements": hashlib.sha256(code.encode()).hexdigest()
            for tag, code in code_in(_read_page(path).text).items()
            if code.strip()
        }
