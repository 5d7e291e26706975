"""The built-in sandboxes under the suite that plugin authors get."""

import subprocess
import sys

import pytest

from tests.plugins.sandboxes.ordinary_user import CHECKOUT, run_as_ordinary_user
from veriharness.testing.sandbox_suite import IsolationChecks, SandboxSuite
from veriharness_plugins.sandboxes.landlock import Landlock


class TestBubblewrap(SandboxSuite):
    @pytest.fixture
    def sandbox(self, built_in):
        return built_in("bubblewrap")


class TestLandlock(SandboxSuite):
    @pytest.fixture
    def sandbox(self, built_in):
        return built_in("landlock")


class TestFirstLandlock(IsolationChecks):
    """Only the rights that Linux 5.13 had."""

    @pytest.fixture
    def bench(self, bench_of, monkeypatch):
        bench = bench_of("landlock")
        monkeypatch.setattr(Landlock, "abi", lambda self: 1)
        return bench


@pytest.mark.skipif(sys.platform != "linux", reason="its limits and clean-up are whole on Linux only")
class TestNone(SandboxSuite):
    """It must fail each check of isolation, which shows that they can fail, and pass the others."""

    @pytest.fixture
    def sandbox(self, built_in, request):
        check = request.node.originalname
        if hasattr(IsolationChecks, check) and check != "test_the_hosts_variables_are_not_passed_on":
            failures = (AssertionError, pytest.fail.Exception)
            request.applymarker(pytest.mark.xfail(reason="none blocks nothing", raises=failures, strict=True))
        return built_in("none")


@pytest.mark.parametrize("suite", ["TestBubblewrap", "TestLandlock"])
def test_as_an_ordinary_user(suite):
    run_as_ordinary_user(f"{__file__}::{suite}")


def test_the_manuals_example_runs(built_in, tmp_path):
    built_in("landlock")
    manual = (CHECKOUT / "docs" / "sandboxes.md").read_text()
    (tmp_path / "test_mine.py").write_text(manual.split("```python\n")[1].split("```")[0])
    (tmp_path / "my_plugin.py").write_text(f"from {Landlock.__module__} import Landlock as MySandbox")
    command = [sys.executable, "-m", "pytest", "-k", "inputs_are_unwritable"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 passed" in report, report
