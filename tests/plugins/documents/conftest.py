import pytest


@pytest.fixture
def no_programs(monkeypatch, tmp_path):
    """Neither LibreOffice nor tesseract is on PATH. Gives the one folder that is."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"
