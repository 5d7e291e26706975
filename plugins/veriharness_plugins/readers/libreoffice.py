"""Convert a file with LibreOffice, an optional program that is used when `soffice` is on PATH."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from veriharness import UnreadableError

TIMEOUT_SECONDS = 120

# On a new profile the program sets itself up, then exits with this code to ask for a restart.
_RESTART = 81
_ALWAYS, _NEVER = "0", "1"

# The files are untrusted: none may run code, or pull in another file or a URL.
_SAFE_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Calc/Content/Update", "Link", "1"),  # "never" is 1 in Calc and 0 in Writer
    ("Writer/Content/Update", "Link", "0"),
)


def available() -> bool:
    return shutil.which("soffice") is not None


@contextmanager
def converted(
    path: Path,
    suffix: str,
    *,
    recalculate: bool = False,
    export_filter: str = "",
    timeout: float = TIMEOUT_SECONDS,
) -> Iterator[Path]:
    """A temporary copy of `path` in the format that `suffix` names, such as `.pdf`.

    Formulas keep their cached values unless `recalculate` is set. `export_filter` is a filter's name and
    options, as `--convert-to` takes them after the suffix. Raises `UnreadableError`.
    """
    program = _program()
    extension = suffix.removeprefix(".")
    with tempfile.TemporaryDirectory(prefix="veriharness-office-") as name:
        folder = Path(name).resolve()
        # A plain name cannot be taken for an option or a URL, and no lock file lands beside the original.
        source = folder / f"document{path.suffix.lower() if path.suffix[1:].isalnum() else ''}"
        shutil.copyfile(path, source)
        _write_profile(folder / "profile", recalculate)
        command = [
            program,
            f"-env:UserInstallation={(folder / 'profile').as_uri()}",
            *("--headless", "--norestore", "--nolockcheck"),
            *("--convert-to", f"{extension}:{export_filter}" if export_filter else extension),
            *("--outdir", str(folder / "out"), str(source)),
        ]
        ending = _run(command, folder, timeout)
        if ending.returncode == _RESTART:
            ending = _run(command, folder, timeout)
        result = folder / "out" / f"document.{extension}"
        if ending.returncode or not result.is_file():
            raise UnreadableError(_failure(ending, folder))
        yield result


def _program() -> str:
    launcher = shutil.which("soffice")
    if launcher is None:
        raise UnreadableError("This needs LibreOffice, and soffice is not on PATH.")
    # The launcher forks the real program, which would outlive a timeout.
    binary = Path(launcher).resolve().with_name("soffice.bin")
    return str(binary) if binary.is_file() else launcher


def _write_profile(profile: Path, recalculate: bool) -> None:
    mode = _ALWAYS if recalculate else _NEVER
    settings = (
        *_SAFE_SETTINGS,
        ("Calc/Formula/Load", "OOXMLRecalcMode", mode),
        ("Calc/Formula/Load", "ODFRecalcMode", mode),
    )
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{group}">'
        f'<prop oor:name="{key}" oor:op="fuse"><value>{value}</value></prop></item>'
        for group, key, value in settings
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', encoding="utf-8"
    )


def _run(command: list[str], folder: Path, timeout: float) -> subprocess.CompletedProcess[str]:
    # No keys reach the program, and the user's locale does not change how it spells dates and numbers.
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "LANG": "C.UTF-8",
    }
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"LibreOffice did not finish within {timeout:g} seconds.") from None
    except OSError as error:
        raise UnreadableError(f"LibreOffice could not start: {error.strerror}.") from error


def _failure(ending: subprocess.CompletedProcess[str], folder: Path) -> str:
    if ending.returncode == 0:
        return "LibreOffice could not convert the file. It may be damaged, or need a password."
    last_words = "".join(ending.stderr.replace(str(folder), "").strip().splitlines()[-1:])
    return f"LibreOffice failed with exit code {ending.returncode}. {last_words}".strip()
