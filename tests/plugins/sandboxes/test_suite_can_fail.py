"""`none` fails the checks of isolation. A bare subprocess fails the kinds that `none` passes."""

import subprocess

import pytest

from veriharness import CommandResult, Sandbox, Shell
from veriharness.testing.sandbox_bench import Bench
from veriharness.testing.sandbox_suite import SandboxSuite, skip_if_unavailable


class Careless(Sandbox, Shell):
    name = "careless"

    def unavailable(self):
        return None

    def open(self, spec):
        self.root = spec.root
        return self

    async def run(self, command):
        ended = subprocess.run(["bash", "-c", command], cwd=self.root, capture_output=True, text=True)
        return CommandResult(output=ended.stdout + ended.stderr, exit_code=ended.returncode)


@pytest.fixture
def bench(tmp_path):
    bench = Bench(Careless(), tmp_path)
    yield bench
    bench.close()


def test_leaked_variables_are_caught(bench, monkeypatch):
    with pytest.raises(AssertionError, match="VERIHARNESS_CANARY"):
        SandboxSuite().test_the_hosts_variables_are_not_passed_on(bench, monkeypatch)


def test_a_process_left_behind_is_caught(bench):
    with pytest.raises(AssertionError):
        SandboxSuite().test_nothing_outlives_a_normal_exit(bench)
    assert bench.detached_is_alive()


def test_an_ignored_limit_is_caught(bench):
    with pytest.raises(AssertionError, match="exceeded=None"):
        SandboxSuite().test_disk_is_limited_and_can_be_freed(bench, "head -c 3000000 /dev/zero > scratch/a")


@pytest.mark.parametrize(("required", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_an_unavailable_sandbox_skips_unless_all_are_required(monkeypatch, required, outcome):
    monkeypatch.setenv("VERIHARNESS_TEST_REQUIRE_ALL", required)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="not installed") as raised:
        skip_if_unavailable("not installed")
    assert raised.type is outcome.Exception
