import pytest

from veriharness.testing.sandbox_bench import Bench
from veriharness.testing.sandbox_suite import skip_if_unavailable
from veriharness_plugins.sandboxes import veriharness_sandboxes


@pytest.fixture(scope="session")
def built_in():
    """Gives a built-in sandbox by name, if it works here."""
    sandboxes = {sandbox.name: sandbox for sandbox in veriharness_sandboxes()}
    reasons = {}

    def find(name):
        if name not in reasons:
            reasons[name] = sandboxes[name].unavailable()
        skip_if_unavailable(reasons[name])
        return sandboxes[name]

    return find


@pytest.fixture
def bench_of(built_in, tmp_path):
    benches = []

    def make(name, folder=tmp_path, image=None):
        benches.append(Bench(built_in(name), folder, image))
        return benches[-1]

    yield make
    for bench in benches:
        bench.close()
