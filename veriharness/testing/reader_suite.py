"""What every reader must do, as tests."""

import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

import cloudpickle
import pytest

from veriharness.interfaces.reader import Embedded, Image, Problem, Reader, Segment, UnreadableError
from veriharness.views.catalog import matches

DAMAGE: dict[str, Callable[[bytes], bytes]] = {
    "empty": lambda data: b"",
    "cut-short": lambda data: data[: len(data) // 2],
    "headless": lambda data: data[len(data) // 2 :],
    "holed": lambda data: data[: len(data) // 2] + bytes(16) + data[len(data) // 2 + 16 :],
    "noise": lambda data: Random(0).randbytes(2048),
    "prose": lambda data: b"This file has the wrong name.\n",
}


class ReaderSuite:
    """Subclass it as `TestYourReader`, with the fixtures `reader` and `sample` (a sound file's path)."""

    @pytest.fixture
    def sample_copy(self, sample: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
        """Alone in a folder, so that a faulty reader cannot harm the original."""
        return Path(shutil.copyfile(sample, tmp_path_factory.mktemp("sample") / Path(sample).name))

    def test_takes_the_sample_by_its_name(self, reader: Reader, sample_copy: Path) -> None:
        assert reader.name, "the reader has no name"
        assert not isinstance(reader.patterns, str), "patterns is one string, and must be a sequence of globs"
        assert matches(sample_copy.name, reader.patterns), f"no pattern matches {sample_copy.name}"

    def test_finds_content(self, reader: Reader, sample_copy: Path) -> None:
        pieces = _pieces(reader, sample_copy)
        found = any(isinstance(p, Embedded) or (p.kind == "content" and p.text.strip()) for p in pieces)
        assert found, "the sample gave no content"

    def test_locators_are_unique(self, reader: Reader, sample_copy: Path) -> None:
        pieces = _pieces(reader, sample_copy)
        # A segment may introduce an embedded file under the same locator, so each kind is counted apart.
        uses = Counter(
            (type(piece), " ".join(piece.locator.split()))
            for piece in pieces
            if isinstance(piece, Embedded) or piece.kind == "content"
        )
        assert all(locator for _, locator in uses), "a locator is empty"
        repeated = [locator for (_, locator), count in uses.items() if count > 1]
        assert not repeated, f"locators are repeated: {repeated[:5]}"

    def test_reads_the_same_each_time_and_in_any_folder(
        self, reader: Reader, sample: Path, sample_copy: Path, tmp_path_factory: pytest.TempPathFactory
    ) -> None:
        other = Path(shutil.copyfile(sample, tmp_path_factory.mktemp("other") / sample_copy.name))
        first, second = _findings(reader, sample_copy), _findings(reader, other)
        assert first == second, "two reads differ, and views are cached by the file's content"

    def test_survives_pickling(self, reader: Reader, sample_copy: Path) -> None:
        twin = cloudpickle.loads(cloudpickle.dumps(reader))
        assert _findings(twin, sample_copy) == _findings(reader, sample_copy), "its copy reads otherwise"

    def test_leaves_the_file_alone(self, reader: Reader, sample_copy: Path) -> None:
        before = sample_copy.read_bytes(), sample_copy.stat().st_mtime_ns
        _findings(reader, sample_copy)
        with suppress(UnreadableError):
            assert isinstance(reader.render(sample_copy, None), Image | None), "render gave no Image"
        assert list(sample_copy.parent.iterdir()) == [sample_copy], "the reader changed the file's folder"
        assert (sample_copy.read_bytes(), sample_copy.stat().st_mtime_ns) == before, "the file was written to"

    @pytest.mark.parametrize("damage", DAMAGE)
    def test_damage_is_read_or_refused_with_a_reason(
        self, reader: Reader, sample_copy: Path, damage: str
    ) -> None:
        sample_copy.write_bytes(DAMAGE[damage](sample_copy.read_bytes()))
        for method in (_pieces, _problems, _parts):
            try:
                method(reader, sample_copy)
            except UnreadableError as error:
                reason = str(error)
                assert reason.strip(), "the UnreadableError gives no reason"
                assert str(sample_copy.parent) not in reason, "the UnreadableError holds the file's path"


def _pieces(reader: Reader, path: Path) -> list[Segment | Embedded]:
    pieces = list(reader.read(path))
    assert all(isinstance(piece, Segment | Embedded) for piece in pieces), "read gave no Segment or Embedded"
    return pieces


def _problems(reader: Reader, path: Path) -> list[Problem]:
    problems = list(reader.problems(path))
    assert all(isinstance(p, Problem) and p.message for p in problems), "a problem has no message"
    return problems


def _parts(reader: Reader, path: Path) -> dict[str, str]:
    parts = dict(reader.parts(path))
    assert all(isinstance(text, str) for text in (*parts, *parts.values())), "parts must map text to text"
    return parts


def _findings(reader: Reader, path: Path) -> list[object]:
    """`problems` and `parts` may refuse a sound file, say for want of a program."""
    findings: list[object] = [_pieces(reader, path)]
    for method in (_problems, _parts):
        with suppress(UnreadableError):
            findings.append(method(reader, path))
    return findings
