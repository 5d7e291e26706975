import pytest


@pytest.fixture
def no_libreoffice(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PATH", str(tmp_path_factory.mktemp("empty")))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"
