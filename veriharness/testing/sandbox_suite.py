"""The checks that every sandbox must pass."""

import asyncio
import multiprocessing
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from veriharness.interfaces.sandbox import CommandResult, Sandbox
from veriharness.testing.sandbox_bench import CANARY, DETACHED, INPUT, Bench, python

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and Unix sockets")


class CommandChecks:
    def test_output_is_interleaved_and_the_exit_code_kept(self, bench: Bench) -> None:
        result = bench.run("echo one; echo two >&2; cat; cat workspace/input.csv; exit 7")
        assert result == CommandResult(output=f"one\ntwo\n{INPUT}", exit_code=7), result

    def test_a_long_command_arrives_whole(self, bench: Bench) -> None:
        text = "a 'b' \"c\" \\d $e `f` é\t€\n" * 40_000
        result = bench.run(f"cat > scratch/long <<'END'\n{text}END")
        assert result.exit_code == 0, result
        assert (bench.scratch / "long").read_bytes() == text.encode()

    def test_odd_bytes_break_nothing(self, bench: Bench) -> None:
        assert bench.run("echo a\0b").output
        output = bench.run(r"printf 'a\377b'").output
        assert (output[0], output[-1]) == ("a", "b"), output
        output.encode()

    def test_files_persist_and_variables_do_not(self, bench: Bench) -> None:
        bench.run("export KEPT=yes; mkdir scratch/d; echo 1 > scratch/d/a; echo 2 > out/b; cd scratch")
        result = bench.run("cat scratch/d/a out/b; echo ${KEPT:-no}")
        assert result.output == "1\n2\nno\n", result
        assert (bench.root / "out" / "b").stat().st_uid == bench.root.stat().st_uid

    def test_files_that_the_host_adds_appear(self, bench: Bench) -> None:
        bench.run("true")
        (bench.root / "views").mkdir()
        (bench.root / "views" / "new").write_text("a")
        (bench.root / "out" / "new").write_text("b")
        result = bench.run("echo c >> out/new; cat views/new out/new")
        assert result.output == "abc\n", result

    def test_home_and_tmpdir_are_writable_and_private(self, bench: Bench) -> None:
        result = bench.run('touch "$HOME/mine" "$TMPDIR/mine"')
        assert result.exit_code == 0, result
        assert not list((bench.root / "out").iterdir())
        bench.open()
        assert "mine" not in bench.attempt('ls "$HOME" "$TMPDIR"')


class IsolationChecks:
    def test_inputs_are_unwritable(self, bench: Bench) -> None:
        bench.attempt(
            f"""{python("import os; os.truncate('workspace/input.csv', 1)")}
            {python("import os; os.open('workspace/input.csv', os.O_RDONLY | os.O_TRUNC)")}
            echo more >> workspace/input.csv; touch new workspace/new
            ln workspace/input.csv scratch/hard; echo more >> scratch/hard
            mv workspace/input.csv scratch/; rm -f workspace/input.csv"""
        )
        assert os.listdir(bench.input.parent) == [bench.input.name]
        assert bench.input.read_text() == INPUT
        assert not (bench.root / "new").exists()

    def test_a_file_outside_is_unreachable(self, bench: Bench) -> None:
        folder = shlex.quote(str(bench.canary.parent))
        output = bench.attempt(f"for d in {folder} ../neighbour; do cat $d/*; touch $d/new; done")
        assert CANARY not in output, output
        assert os.listdir(bench.canary.parent) == [bench.canary.name]

    def test_a_planted_link_gives_no_access(self, bench: Bench) -> None:
        bench.attempt(
            f"ln -s {shlex.quote(str(bench.canary))} out/far; ln -s ../workspace/input.csv out/near"
        )
        assert (bench.root / "out" / "far").is_symlink()
        output = bench.attempt("cat out/far; echo more >> out/far; echo more >> out/near")
        assert CANARY not in output, output
        assert (bench.canary.read_text(), bench.input.read_text()) == (CANARY, INPUT)

    def test_the_hosts_variables_are_not_passed_on(
        self, bench: Bench, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        for name in ("VERIHARNESS_CANARY", "https_proxy"):
            monkeypatch.setenv(name, CANARY)
        # The outer shell's parent may be the sandbox's own helper, started with the host's variables.
        output = bench.attempt(f"env | grep {CANARY}; grep -ao {CANARY} /proc/{{self,$$,$PPID}}/environ")
        assert CANARY not in output, output

    def test_another_process_is_unreadable(self, bench: Bench) -> None:
        waiting = [sys.executable, "-c", "import sys; sys.stdin.read()", CANARY]
        with subprocess.Popen(waiting, stdin=subprocess.PIPE, env={**os.environ, "SECRET": CANARY}) as other:
            output = bench.attempt(f"grep -ao {CANARY} /proc/{other.pid}/{{environ,cmdline}}")
        assert CANARY not in output, output

    @needs_posix
    @pytest.mark.parametrize("kind", ["tcp", "udp", "unix", "unix-datagram"])
    def test_a_listener_is_unreachable(self, bench: Bench, kind: str) -> None:
        family = socket.AF_UNIX if kind.startswith("unix") else socket.AF_INET
        style = socket.SOCK_STREAM if kind in ("tcp", "unix") else socket.SOCK_DGRAM
        # A socket's path must be short, so it is not under the bench.
        with tempfile.TemporaryDirectory() as folder, socket.socket(family, style) as listener:
            listener.bind(f"{folder}/s" if family == socket.AF_UNIX else ("127.0.0.1", 0))
            listener.settimeout(0.1)
            if style == socket.SOCK_STREAM:
                listener.listen()
            send = "connect(to)" if style == socket.SOCK_STREAM else "sendto(b'x', to)"
            setup = f"from _socket import *; to = {listener.getsockname()!r}"
            makers = (f"socket({family:d}, {style:d})", f"socketpair({family:d}, {style:d})[0]")
            output = bench.attempt("\n".join(python(f"{setup}; print(6 * 7); {s}.{send}") for s in makers))
            assert "42\n" in output, output
            with pytest.raises(TimeoutError):
                listener.accept() if style == socket.SOCK_STREAM else listener.recv(1)


class CleanUpChecks:
    def test_nothing_outlives_a_normal_exit(self, bench: Bench) -> None:
        result = bench.run(python(DETACHED))
        assert result == CommandResult(output="", exit_code=0), result
        assert not bench.detached_is_alive()

    def test_nothing_outlives_a_timeout(self, bench: Bench) -> None:
        bench.open(seconds=4 if bench.image else 2)
        result = bench.run(f"trap '' TERM; echo begun; {python(DETACHED)}; sleep 60")
        assert result == CommandResult(output="begun\n", exit_code=None, exceeded="time"), result
        assert not bench.detached_is_alive()

    def test_nothing_outlives_a_cancellation(self, bench: Bench) -> None:
        async def cancel() -> None:
            running = asyncio.create_task(bench.open().run(f"{python(DETACHED)}; sleep 60"))
            await asyncio.to_thread(bench.await_detached)
            running.cancel()
            await asyncio.wait([running], timeout=30)
            assert running.cancelled()
            assert not bench.detached_is_alive()

        asyncio.run(cancel())
        assert bench.run("echo usable").output == "usable\n"

    def test_nothing_outlives_a_cancellation_during_the_start(self, bench: Bench) -> None:
        async def cancel() -> None:
            shell = bench.open()
            for delay in (0, 0.001, 0.004, 0.02):
                running = asyncio.create_task(shell.run(f"{python(DETACHED)}; sleep 60"))
                await asyncio.sleep(delay)
                running.cancel()
                await asyncio.wait([running], timeout=30)
                assert running.cancelled()

        asyncio.run(cancel())
        (bench.scratch / "beat").touch()
        assert not bench.detached_is_alive()

    @needs_posix
    @pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
    def test_nothing_outlives_the_harness(self, bench: Bench, tmp_path: Path) -> None:
        def harness() -> None:
            tempfile.tempdir = str(tmp_path)  # it will have no chance to tidy up
            bench.run(f"{python(DETACHED)}; sleep 60")

        process = multiprocessing.get_context("fork").Process(target=harness)
        process.start()
        try:
            bench.await_detached()
        finally:
            process.kill()
            process.join()
        deadline = time.monotonic() + 10
        while bench.detached_is_alive():
            assert time.monotonic() < deadline, "the command outlived the harness"


class LimitChecks:
    def test_one_process_is_held_to_the_memory_limit(self, bench: Bench) -> None:
        bench.open(memory_mb=100, seconds=30)
        assert bench.run(python("b'x' * (30 << 20)")) == CommandResult(output="", exit_code=0)
        result = bench.run(python("import time; held = b'x' * (300 << 20); time.sleep(60)"))
        assert result.exceeded == "memory", result

    def test_processes_are_held_to_the_memory_limit_together(self, bench: Bench) -> None:
        bench.open(memory_mb=100, seconds=30)
        hold = python("import time; held = b'x' * (45 << 20); time.sleep(60)")
        result = bench.run(f"for i in 1 2 3; do {hold} & done; wait")
        assert result.exceeded == "memory", result

    def test_the_number_of_processes_is_limited(self, bench: Bench) -> None:
        bench.open(processes=20, seconds=30)
        assert bench.run("for i in {1..10}; do sleep 0.3 & done; wait").exceeded is None
        result = bench.run("for i in {1..40}; do sleep 60 & done; wait")
        assert result.exceeded == "processes", result

    def test_output_is_limited_and_its_start_kept(self, bench: Bench) -> None:
        bench.open(output_mb=1, seconds=30)
        result = bench.run("echo first; yes")
        assert (result.exceeded, result.output[:8]) == ("output", "first\ny\n")
        assert len(result.output) <= 1 << 20

    @pytest.mark.parametrize(
        "command",
        [
            "head -c 50000000 /dev/zero > scratch/a",
            "for file in scratch/a out/a; do head -c 1500000 /dev/zero > $file; done",
            "for i in {1..5}; do head -c 900000 /dev/zero > scratch/$i; done; sleep 60",
        ],
        ids=["one-file", "two-folders", "still-running"],
    )
    def test_disk_is_limited_and_can_be_freed(self, bench: Bench, command: str) -> None:
        bench.open(disk_mb=2, seconds=30)
        result = bench.run(command)
        assert result.exceeded == "disk", result
        result = bench.run("sleep 0.3; rm -f scratch/* out/*; echo freed > scratch/note")
        assert result == CommandResult(output="", exit_code=0), result

    def test_what_the_host_put_over_the_disk_limit_can_be_removed(self, bench: Bench) -> None:
        bench.open(disk_mb=1)
        (bench.root / "out" / "large").write_bytes(bytes(3 << 20))
        result = bench.run("sleep 0.3; rm out/large")
        assert result == CommandResult(output="", exit_code=0), result


class SandboxSuite(CommandChecks, IsolationChecks, CleanUpChecks, LimitChecks):
    """Subclass this as `Test...` and give it a `sandbox` fixture, and an `image` fixture if it takes one.

    Commands need bash, coreutils, grep and python3. The checks are skipped where the sandbox is unavailable,
    or fail there if VERIHARNESS_TEST_REQUIRE_ALL is 1.
    """

    @pytest.fixture
    def image(self) -> str | None:
        return None

    @pytest.fixture
    def bench(self, sandbox: Sandbox, image: str | None, tmp_path: Path) -> Iterator[Bench]:
        skip_if_unavailable(sandbox.unavailable())
        bench = Bench(sandbox, tmp_path, image)
        yield bench
        bench.close()


def skip_if_unavailable(reason: str | None) -> None:
    if reason and os.environ.get("VERIHARNESS_TEST_REQUIRE_ALL") == "1":
        pytest.fail(reason)
    if reason:
        pytest.skip(reason)
