"""An image file: its size, the text in it, and a copy that a model can be shown."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import PIL.Image
from PIL import ImageOps
from PIL.Image import Image as Picture

from veriharness import Image, Segment, UnreadableError
from veriharness_plugins.readers.documents import ocr
from veriharness_plugins.readers.documents.locators import number_in
from veriharness_plugins.readers.pages import bounded_image

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")
MAX_MEGAPIXELS = 64
TOO_LARGE = f"the image is over the limit of {MAX_MEGAPIXELS} megapixels"
SMALL_SIDE = 1500
"""Below this, as in screenshots, letters are too small for OCR until they are doubled."""


def read_image(path: Path) -> Iterator[Segment]:
    with _opened(path) as source:
        frames = getattr(source, "n_frames", 1)
        pages = range(1, frames + 1 if source.format == "TIFF" else 2)
        width, height = _frame(source, 1).size
        about = f"{source.format}, {width} x {height} pixels"
        if frames > 1:
            about += (
                f", {frames} pages" if len(pages) > 1 else f", {frames} frames, of which the first is read"
            )
        yield Segment(locator="image", text=about)
        recognition = ocr.Recognition(pages, lambda number: _legible(_frame(source, number)))
    for number in pages:
        yield Segment(locator=f"page{number}", text=recognition.shown(number))
    yield from recognition.warnings()


def render_image(path: Path, locator: str | None) -> Image:
    with _opened(path) as source:
        number = number_in(None if locator == "image" else locator, "page", getattr(source, "n_frames", 1))
        return bounded_image(_frame(source, number))


@contextmanager
def _opened(path: Path) -> Iterator[Picture]:
    try:
        with warnings.catch_warnings(action="ignore", category=PIL.Image.DecompressionBombWarning):
            source = PIL.Image.open(path, formats=FORMATS)
        with source:
            yield source
    except PIL.Image.DecompressionBombError as error:
        raise UnreadableError(TOO_LARGE) from error
    except PIL.UnidentifiedImageError as error:
        raise UnreadableError(
            f"the file is misnamed or damaged: it is none of {', '.join(FORMATS)}"
        ) from error
    except (OSError, SyntaxError, EOFError) as error:
        raise UnreadableError(f"the image is damaged: {error}") from error


def _frame(source: Picture, number: int) -> Picture:
    """Upright, in RGB, and on white where it is transparent."""
    source.seek(number - 1)
    if source.width * source.height > MAX_MEGAPIXELS * 10**6:
        raise UnreadableError(TOO_LARGE)
    picture = ImageOps.exif_transpose(source)
    if picture.mode.startswith("I;16"):
        # Pillow clips 16-bit greys to white, unless they are scaled first.
        picture = picture.convert("I").point(lambda value: value * (1 / 256))
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    picture = picture if picture.mode == "RGBA" else picture.convert("RGBA")
    white = PIL.Image.new("RGB", picture.size, "white")
    white.paste(picture, mask=picture)
    return white


def _legible(picture: Picture) -> Picture:
    if max(picture.size) < SMALL_SIDE:
        return ImageOps.scale(picture, 2)
    picture.thumbnail((ocr.MAX_SIDE, ocr.MAX_SIDE))
    return picture
