"""Text from pictures, by tesseract, within the time that a reader has."""

import io
import os
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from veriharness import Segment, UnreadableError
from veriharness_plugins.readers.documents.locators import page_list

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

SECONDS = 200.0
SECONDS_KEPT_FREE = 70.0
MAX_SIDE = 5000
MAX_PROCESSES = 4
OUT_OF_TIME = "the time allowed for OCR ran out"


class Recognition:
    """OCR of some pages of one file. `texts` holds those that were read."""

    def __init__(self, numbers: Sequence[int], draw: Callable[[int], "Picture"]) -> None:
        self.texts: dict[int, str] = {}
        self._unread: defaultdict[str, list[int]] = defaultdict(list)
        self._deadline = time.monotonic() + _seconds_allowed()
        if shutil.which("tesseract"):
            self._recognise(numbers, draw)
        elif numbers:
            self._unread["tesseract is not on PATH"] += numbers

    def shown(self, number: int) -> str:
        if number not in self.texts:
            return "[picture, not read]"
        return f"[OCR]\n{self.texts[number]}" if self.texts[number] else "[OCR found no text]"

    def warnings(self) -> Iterator[Segment]:
        for reason, numbers in self._unread.items():
            text = f"text in the picture of {page_list(numbers)} was not read: {reason}"
            yield Segment(locator="", text=text, kind="warning")

    def _recognise(self, numbers: Sequence[int], draw: Callable[[int], "Picture"]) -> None:
        processes = min(os.cpu_count() or 1, MAX_PROCESSES)
        running: dict[int, Future[str]] = {}
        with ThreadPoolExecutor(processes) as pool:
            for number in numbers:
                # Pages are drawn in this thread, as PDFium demands, and only a few are held at once.
                if len(running) > processes:
                    self._collect(running, next(iter(running)))
                if time.monotonic() >= self._deadline:
                    self._unread[OUT_OF_TIME].append(number)
                    continue
                draw(number).convert("L").save(picture := io.BytesIO(), "PPM")
                running[number] = pool.submit(self._tesseract, picture.getvalue())
            for number in list(running):
                self._collect(running, number)

    def _collect(self, running: dict[int, Future[str]], number: int) -> None:
        try:
            self.texts[number] = running.pop(number).result()
        except UnreadableError as error:
            self._unread[str(error)].append(number)

    def _tesseract(self, picture: bytes) -> str:
        try:
            done = subprocess.run(
                ["tesseract", "stdin", "stdout", "--psm", "1"],  # Mode 1 also turns a sideways scan upright.
                input=picture,
                capture_output=True,
                timeout=max(self._deadline - time.monotonic(), 0.01),
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            )
        except subprocess.TimeoutExpired:
            raise UnreadableError(OUT_OF_TIME) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise UnreadableError(f"tesseract failed ({said or done.returncode})")
        lines = done.stdout.decode(errors="replace").splitlines()
        return "\n".join(filter(None, map(str.strip, lines)))


def _seconds_allowed() -> float:
    """Scans in one zip or mail share one time limit. The worker's alarm tells how much of it is left."""
    left = signal.getitimer(signal.ITIMER_REAL)[0] if hasattr(signal, "getitimer") else 0
    return min(SECONDS, left - SECONDS_KEPT_FREE) if left else SECONDS
