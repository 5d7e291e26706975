import shutil

import pytest


@pytest.fixture(autouse=True)
def without_libreoffice(cleared_environment, monkeypatch, tmp_path_factory):
    """The embedded engines recalculate these small workbooks in a tenth of the time."""
    folder = tmp_path_factory.mktemp("programs")
    for name in ("bash", "bwrap", "git", "sh"):
        if program := shutil.which(name):
            (folder / name).symlink_to(program)
    monkeypatch.setenv("PATH", str(folder))
