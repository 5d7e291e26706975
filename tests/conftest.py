"""Every test runs with a cleared environment, so none can find a key or spend money."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.fixtures import protocol, run, task  # noqa: F401 - for every test

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(os.environ.get("VERIHARNESS_TEST_DATA", Path(__file__).resolve().parents[2] / "shared"))
KEPT_PREFIXES = ("PYTEST_", "VERIHARNESS_TEST_")


@pytest.fixture(autouse=True)
def cleared_environment(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name != "PATH" and not name.startswith(KEPT_PREFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("LANG", "C.UTF-8")


def public_data(name):
    if not (PUBLIC_DATA / name).is_dir():
        pytest.skip(f"no {name}/ under VERIHARNESS_TEST_DATA")
    return PUBLIC_DATA / name


@pytest.fixture(scope="session")
def corpus():
    """Other projects' public test files, with a manifest of what a faithful view holds."""
    return public_data("corpus")


@pytest.fixture(scope="session")
def pools():
    """Public pools of real rollouts."""
    return public_data("pools")
