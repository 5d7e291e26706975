"""Views, cached by content and reader version, and the other things that readers tell."""

import hashlib
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from veriharness.interfaces.reader import Image, Problem, Reader, UnreadableError
from veriharness.interfaces.view import View
from veriharness.views.catalog import Catalog
from veriharness.views.pool import READ_SECONDS, WorkerPool
from veriharness.views.writing import MAX_FILE_MB, Conversion, write_refusal


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ViewStore:
    """Keeps its views in `folder`. Its methods block, and are safe across threads."""

    def __init__(self, readers: Iterable[Reader], folder: Path, seconds: float = READ_SECONDS) -> None:
        self.catalog = Catalog(readers)
        self._folder = folder.absolute()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._pool = WorkerPool(self.catalog, seconds)
        self._locks: dict[str, threading.Lock] = {}
        self._conversions: dict[str, Conversion] = {}

    def convert(self, path: Path) -> Conversion:
        key = self._key(path)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._conversions:
                target = self._folder / f"{key}.txt"
                try:
                    self._conversions[key] = self._pool.run("view", path, target)
                except UnreadableError as error:
                    self._conversions[key] = write_refusal(target, str(error))
            return self._conversions[key]

    def view(self, path: Path) -> View:
        conversion = self.convert(path)
        return View(
            reader=self.catalog.find(path.name).name,
            text=conversion.path.read_bytes().decode(),
            warnings=conversion.warnings,
            error=conversion.error,
        )

    def render(self, path: Path, locator: str | None) -> Image:
        image: Image | None = self._pool.run("render", path, locator)
        if image is None:
            raise UnreadableError("its format has no picture")
        return image

    def problems(self, path: Path) -> Sequence[Problem]:
        problems: list[Problem] = self._pool.run("problems", path)
        return problems

    def parts(self, path: Path) -> Mapping[str, str]:
        parts: dict[str, str] = self._pool.run("parts", path)
        return parts

    def close(self) -> None:
        self._pool.close()

    def _key(self, path: Path) -> str:
        listing = self.catalog.find(path.name)
        # A file past the limit is refused unread, so there is no call to hash it.
        content = "too large" if path.stat().st_size > MAX_FILE_MB << 20 else file_digest(path)
        identity = (listing.name, listing.version, path.suffix.lower(), content)
        return hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
