"""What works inside the sandboxes that use this machine's programs, and what they keep out of sight."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings, strategies
from PIL import Image, ImageDraw

from tests.plugins.sandboxes.ordinary_user import run_as_ordinary_user
from veriharness import CommandResult, InputError, SandboxSpec, VeriHarnessError
from veriharness.testing.sandbox_bench import CANARY, python
from veriharness.testing.sandbox_suite import skip_if_unavailable


@pytest.fixture(params=["bubblewrap", "landlock"])
def bench(request, bench_of):
    return bench_of(request.param)


def require(program):
    skip_if_unavailable(None if shutil.which(program) else f"{program} is not installed")


def run_once(bench, command, **spec):
    shell = bench.sandbox.open(SandboxSpec(root=bench.root, **spec))
    try:
        return asyncio.run(shell.run(command))
    finally:
        asyncio.run(shell.close())


def test_python_is_the_harnesss_own_and_can_do_the_usual(bench):
    (bench.root / "usual.py").write_text(
        """
import asyncio, subprocess, sys, tempfile, openpyxl
with tempfile.NamedTemporaryFile() as file:
    piped = asyncio.run(asyncio.to_thread(subprocess.check_output, ["cat"], input=b"piped"))
print(sys.prefix, piped.decode())
"""
    )
    assert bench.run("python3 usual.py; python usual.py").output == f"{sys.prefix} piped\n" * 2


def test_git_and_pytest_work_though_the_run_lies_in_a_project(bench, tmp_path):
    require("git")
    (tmp_path / "pyproject.toml").write_text("[tool.pytest.ini_options]\naddopts = '--unknown'\n")
    (tmp_path / "conftest.py").write_text("raise SystemExit('not ours')\n")
    (bench.root / "fix.patch").write_text(
        "--- /dev/null\n+++ b/test_a.py\n@@ -0,0 +1 @@\n+def test_a(tmp_path): assert tmp_path.is_dir()\n"
    )
    result = bench.run(
        "set -e; cd scratch; git init -q; git apply ../fix.patch; git add .; git commit -qm fix; pytest -q"
    )
    assert result.exit_code == 0, result
    assert "1 passed in" in result.output


def test_tesseract_works(bench):
    require("tesseract")
    image = Image.new("L", (400, 100), "white")
    ImageDraw.Draw(image).text((20, 20), "Revenue 120", font_size=48)
    image.save(bench.root / "scan.png")
    assert "Revenue 120" in bench.run("tesseract scan.png -").output


def test_libreoffice_converts_and_recalculates(bench):
    require("soffice")
    book = openpyxl.Workbook()
    book.active.append([6, 7, "=A1*B1"])
    book.save(bench.root / "sum.xlsx")
    export = "csv:Text - txt - csv (StarCalc):59,34,76"
    result = bench.run(f"soffice --headless --convert-to '{export}' --outdir out sum.xlsx")
    converted = {path.name: path.read_text() for path in (bench.root / "out").iterdir()}
    assert converted == {"sum.csv": "6;7;42\n"}, result


def test_code_is_importable_and_its_neighbours_are_hidden(bench, tmp_path):
    project = tmp_path / "project"
    (project / "package").mkdir(parents=True)
    (project / "package" / "__init__.py").write_text("A = 1")
    (project / "module.py").write_text("B = 2")
    (project / "notes.txt").write_text(CANARY)
    command = f"{python('import package, module; print(package.A + module.B)')}; cat {project}/notes.txt"
    output = run_once(bench, command, code=[project / "package", project / "module.py"]).output
    assert output.startswith("3\n")
    assert CANARY not in output


def test_projects_under_usr_are_hidden(bench):
    assert "listed" not in bench.attempt("for d in /usr/src /usr/local/src; do ls $d && echo listed; done")


def test_a_root_inside_a_readable_folder_is_refused(bench, tmp_path):
    with pytest.raises(InputError, match="which every sandbox can read"):
        run_once(bench, "true", code=[tmp_path])


@pytest.mark.parametrize("name", ["link", "absent", "..", "scratch/deeper"])
def test_only_a_real_folder_in_root_can_be_writable(bench, name):
    (bench.root / "link").symlink_to(bench.canary.parent)
    (bench.scratch / "deeper").mkdir()
    with pytest.raises(InputError, match="cannot be made writable"):
        run_once(bench, "true", writable=[name])


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(strategies.text(strategies.characters(codec="utf-8", exclude_characters="\0'")))
def test_any_text_arrives_unchanged(bench, text):
    assert bench.run(f"printf %s '{text}'").output == text


def test_a_nul_is_refused_rather_than_dropped(bench):
    result = bench.run("touch scratch/a\0b")
    assert (result.exit_code, os.listdir(bench.scratch)) == (2, [])
    assert "NUL" in result.output


def test_memory_shared_by_forks_counts_once(bench):
    bench.open(memory_mb=100)
    forks = "import os, time; held = b'x' * (50 << 20); os.fork(); os.fork(); time.sleep(0.5)"
    assert bench.run(python(forks)) == CommandResult(output="", exit_code=0)


def test_many_small_files_count(bench):
    bench.open(disk_mb=1)
    assert bench.run("touch scratch/{1..2000}").exceeded is None
    assert bench.run("touch out/{1..100}").exceeded == "disk"


def test_a_locked_folder_counts_and_is_removed(bench, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    bench.open(disk_mb=1)
    result = bench.run("mkdir ~/d; head -c 1500000 /dev/zero > ~/d/a; chmod 0 ~/d")
    assert result.exceeded == "disk"
    bench.run("chmod 500 ~/d")
    bench.close()
    assert os.listdir(tmp_path / "tmp") == []


def test_many_shells_run_at_once_and_leave_no_descriptor(bench):
    async def run_all():
        shells = [bench.open() for _ in range(12)]
        return await asyncio.gather(*(shell.run(f"echo {n}") for n, shell in enumerate(shells)))

    before = set(os.listdir("/proc/self/fd"))
    assert [result.output for result in asyncio.run(run_all())] == [f"{n}\n" for n in range(12)]
    bench.close()
    assert len(os.listdir("/proc/self/fd")) <= len(before)


def test_a_sandbox_that_cannot_start_is_an_error_and_not_output(bench):
    bench.open()
    shutil.rmtree(bench.root)
    with pytest.raises(VeriHarnessError, match="could not start"):
        bench.run("true")


def test_bubblewrap_has_its_own_loopback_and_shared_memory(bench_of):
    source = """
import multiprocessing, socket
server = socket.create_server(("localhost", 0))
socket.create_connection(server.getsockname())
multiprocessing.Lock()
"""
    assert bench_of("bubblewrap").run(f"pwd; {python(source)}") == CommandResult(
        output="/task\n", exit_code=0
    )


def test_landlock_keeps_commands_from_other_processes_limits_and_signals(bench_of):
    bench = bench_of("landlock")
    assert "PermissionError" in bench.attempt(python(f"import resource; resource.prlimit({os.getpid()}, 0)"))
    can_signal = bench.run(f"kill -0 {os.getpid()}").exit_code == 0
    assert can_signal == any("signal" in caveat for caveat in bench.sandbox.caveats())


def test_landlock_refuses_set_user_id_files(bench_of):
    bench = bench_of("landlock")
    bench.attempt("touch scratch/a; chmod 755 scratch/a; chmod u+s scratch/a")
    assert Path(bench.scratch, "a").stat().st_mode & 0o7777 == 0o755


def test_as_an_ordinary_user():
    run_as_ordinary_user(__file__, "-k", "locked or forks or git_and_pytest")
