"""The readers' names and patterns. Every run imports this, so the code that reads loads on first use."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from veriharness import Embedded, Image, Problem, Reader, Segment, Statement, UnreadableError
from veriharness_plugins.readers.programs import LIBREOFFICE, TESSERACT

if TYPE_CHECKING:
    from veriharness_plugins.readers.documents.office import OfficeFile


class _DocumentReader(Reader):
    def states(self, segment: Segment) -> list[Statement] | None:
        return [] if segment.locator.rpartition(" > ")[2].startswith("property:") else None


class _OfficeReader(_DocumentReader):
    converts_to: str | None = None
    """The suffix of the format that LibreOffice must first make of the file."""

    @abstractmethod
    def _kind(self) -> type["OfficeFile"]: ...

    def read(self, path: Path) -> Iterator[Segment | Embedded]:
        with self._open(path) as file:
            yield from file.segments()

    def parts(self, path: Path) -> Mapping[str, str]:
        with self._open(path) as file:
            return file.parts()

    def problems(self, path: Path) -> Iterator[Problem]:
        if not self.converts_to:
            with self._open(path) as file:
                yield from file.problems()

    def render(self, path: Path, locator: str | None) -> Image:
        from veriharness_plugins.readers.documents.rendering import office_image

        with self._open(path) as file:
            return office_image(file, path, locator)

    @contextmanager
    def _open(self, path: Path) -> Iterator["OfficeFile"]:
        from veriharness_plugins.readers.ooxml.package import Package

        with self._modern(path) as modern, Package(modern) as package:
            yield self._kind()(package)

    def _modern(self, path: Path) -> AbstractContextManager[Path]:
        if not self.converts_to:
            return nullcontext(path)
        from veriharness_plugins.readers import libreoffice

        if not libreoffice.available():
            raise UnreadableError(
                f"nothing in it was read, because {path.suffix.lower()} files need LibreOffice. "
                f"Put soffice on PATH, or save the file as {self.converts_to}"
            )
        return libreoffice.converted(path, self.converts_to)


class WordReader(_OfficeReader):
    name = "docx"
    programs = LIBREOFFICE
    patterns: tuple[str, ...] = ("*.docx", "*.docm", "*.dotx", "*.dotm")

    def _kind(self) -> type["OfficeFile"]:
        from veriharness_plugins.readers.documents.word.document import Document

        return Document


class LegacyWordReader(WordReader):
    name = "doc"
    patterns = ("*.doc", "*.rtf", "*.odt")
    converts_to = ".docx"


class SlidesReader(_OfficeReader):
    name = "pptx"
    programs = LIBREOFFICE
    patterns: tuple[str, ...] = ("*.pptx", "*.pptm", "*.ppsx", "*.potx")

    def _kind(self) -> type["OfficeFile"]:
        from veriharness_plugins.readers.documents.slides.deck import Deck

        return Deck


class LegacySlidesReader(SlidesReader):
    name = "ppt"
    patterns = ("*.ppt", "*.pps", "*.odp")
    converts_to = ".pptx"


class PdfReader(_DocumentReader):
    name = "pdf"
    programs = TESSERACT
    patterns = ("*.pdf",)

    def read(self, path: Path) -> Iterator[Segment | Embedded]:
        from veriharness_plugins.readers.documents.pdf.document import read_pdf

        return read_pdf(path)

    def render(self, path: Path, locator: str | None) -> Image:
        from veriharness_plugins.readers import pages
        from veriharness_plugins.readers.documents.locators import number_in

        return pages.page_image(path, number_in(locator, "page", pages.page_count(path)))


class ImageReader(Reader):
    name = "image"
    programs = TESSERACT
    patterns = ("*.png", "*.jpg", "*.jpeg", "*.gif", "*.webp", "*.tif", "*.tiff", "*.bmp")

    def read(self, path: Path) -> Iterator[Segment]:
        from veriharness_plugins.readers.documents.images import read_image

        return read_image(path)

    def render(self, path: Path, locator: str | None) -> Image:
        from veriharness_plugins.readers.documents.images import render_image

        return render_image(path, locator)
