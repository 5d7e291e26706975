from pathlib import Path

import pytest
from veriharness_subrip.reader import SubRipReader

from veriharness.testing import ReaderSuite


class TestSubRipReader(ReaderSuite):
    @pytest.fixture
    def reader(self):
        return SubRipReader()

    @pytest.fixture
    def sample(self):
        return Path(__file__).with_name("sample.srt")

    def test_finds_an_overlap(self, reader, sample_copy):
        sample_copy.write_text(sample_copy.read_text().replace("03,500", "02,500"))
        assert [(p.kind, p.locator) for p in reader.problems(sample_copy)] == [("overlap", "cue2")]
