"""Fixtures for runs of the whole harness."""

import itertools

import pytest

from tests.support.tasks import make_task
from veriharness import verify
from veriharness.testing import ScriptedModel


@pytest.fixture
def task(tmp_path):
    return make_task(tmp_path)


@pytest.fixture
def run(task, tmp_path):
    """Verifies `task` with a script, or a model; returns the result and the model."""
    numbers = itertools.count(1)

    def run(script, **options):
        model = ScriptedModel(script) if isinstance(script, dict) else script
        options.setdefault("out", tmp_path / f"run-{next(numbers)}")
        return verify(options.pop("task", task), model=model, **options), model

    return run


@pytest.fixture
def protocol(tmp_path):
    """Writes a protocol file, with its `version` line."""

    def protocol(text, name="mine.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"version: 1\n{text}")
        return path

    return protocol
