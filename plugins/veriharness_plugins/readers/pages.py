"""A page of a PDF as a picture that every provider accepts."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from veriharness import Image, UnreadableError

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

MAX_SIDE = 1568
"""Pixels. Providers scale a larger picture down, or refuse it."""
MAX_BYTES = 3_500_000
"""In base64 this stays under 5 MB, the lowest limit among providers."""


@contextmanager
def open_pdf(path: Path) -> Iterator[Any]:
    """A pypdfium2 document. Its faults are raised as `UnreadableError`."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UnreadableError(
                "the PDF is password-protected; save a copy without the password"
            ) from error
        with path.open("rb") as source:
            start = source.read(1024)
        if not start:
            raise UnreadableError("the file is empty") from error
        if b"%PDF" not in start:
            raise UnreadableError(
                f"the file is misnamed: it is no PDF, and starts with {start[:8]!r}"
            ) from error
        raise UnreadableError(f"the PDF is damaged: {error}") from error


def page_count(path: Path) -> int:
    with open_pdf(path) as document:
        return len(document)


def page_image(path: Path, number: int) -> Image:
    """Page `number`, counted from 1, with its form fields and annotations drawn."""
    with open_pdf(path) as document:
        if not 1 <= number <= len(document):
            raise UnreadableError(f"there is no page {number}; the pages are 1 to {len(document)}")
        document.init_forms()
        page = document[number - 1]
        return bounded_image(page.render(scale=MAX_SIDE / max(page.get_size())).to_pil())


def bounded_image(picture: "Picture") -> Image:
    """An RGB or grey picture, scaled down in place if need be, as PNG or, if that is too big, JPEG."""
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    picture.save(png := io.BytesIO(), "PNG")
    if png.tell() <= MAX_BYTES:
        return Image(data=png.getvalue())
    picture.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Image(data=jpeg.getvalue(), media_type="image/jpeg")
