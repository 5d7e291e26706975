import asyncio
import subprocess

import pytest

from tests.plugins.sandboxes.images import imported_image
from veriharness import InputError
from veriharness.testing.sandbox_suite import SandboxSuite


@pytest.fixture(scope="module")
def store(built_in, tmp_path_factory):
    built_in("podman")
    folder = tmp_path_factory.mktemp("image")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(folder))
        with imported_image("podman", folder) as name:
            yield name, folder


@pytest.fixture
def local_image(store, cleared_environment, monkeypatch):
    """Rootless podman keeps its images under HOME, which is new for each test."""
    name, folder = store
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    return name


def containers_of(image):
    return subprocess.check_output(["podman", "ps", "--all", "--quiet", f"--filter=ancestor={image}"]).split()


class TestPodman(SandboxSuite):
    @pytest.fixture
    def sandbox(self, built_in):
        return built_in("podman")

    @pytest.fixture
    def image(self, local_image):
        return local_image


def test_a_container_has_no_capabilities_and_a_read_only_root(bench_of, local_image, tmp_path):
    bench = bench_of("podman", tmp_path / 'a "run", here: é', local_image)
    output = bench.attempt("grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status; touch /usr/new")
    assert output.split()[:6] == ["CapEff:", "0" * 16, "CapBnd:", "0" * 16, "NoNewPrivs:", "1"]
    assert "Read-only file system" in output


def test_a_container_whose_watcher_was_killed_is_still_removed(bench_of, local_image):
    bench = bench_of("podman", image=local_image)

    async def cancel():
        running = asyncio.create_task(bench.open().run("kill -9 $!; touch scratch/beat; sleep 60"))
        await asyncio.to_thread(bench.await_detached)
        running.cancel()
        await asyncio.wait([running])

    asyncio.run(cancel())
    assert containers_of(local_image) == []


@pytest.mark.parametrize(
    ("image", "advice"),
    [(None, "--image"), ("localhost/absent", "podman pull localhost/absent"), ("--help", "has no image")],
)
def test_a_missing_image_is_bad_input(bench_of, image, advice):
    with pytest.raises(InputError, match=advice):
        bench_of("podman", image=image).open()


def test_an_image_without_bash_is_bad_input(bench_of, tmp_path):
    bench = bench_of("podman")
    with imported_image("podman", tmp_path, ["cat"]) as bench.image, pytest.raises(InputError, match="bash"):
        bench.open()
