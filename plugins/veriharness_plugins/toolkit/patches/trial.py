"""For the role `mechanic`: apply patches to a copy of the repository, and run its own tests there."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from veriharness import InputError
from veriharness_plugins.toolkit.patches.compare import environment
from veriharness_plugins.toolkit.patches.trees import (
    SCRATCH,
    apply_somehow,
    find_repository,
    fresh_copy,
    load,
)

PYTEST = "python3 -m pytest -q"
LAST_LINES = 8
# Below the top, a folder called `test` or `testing` is often a library's own code.
_TEST_FILE = re.compile(
    r"""
      (.*/)?(tests|__tests__|src/test)/.* | (test|testing|spec)/.*
    | (.*/)?( test_[^/]* | [^/]*[_.](test|spec)\.\w+ | (tests?|conftest)\.py | \.?pytest\.(ini|toml) )
    """,
    re.VERBOSE,
)


def trial(repository: Path, patches: list[Path], command: str | None) -> Iterator[str]:
    """Each line starts with a word that says what it is. None holds a time, so an audit sees the same."""
    yield f"Repository: {repository.as_posix()}"
    tree = fresh_copy(repository, SCRATCH / "trial" / "tree")
    for patch in patches:
        applied, complaint = apply_somehow(patch.read_bytes(), tree)
        if complaint:
            yield f"{'Loose' if applied else 'Refused'}: {complaint}"
        if not applied:
            return
    if command is None and not any(any(repository.rglob(name)) for name in ("test_*.py", "*_test.py")):
        yield "Untested: the repository has no Python tests"
        return
    if undone := _restore_tests(repository, tree, patches, command or ""):
        yield f"Undone: {', '.join(undone)}"
    yield f"Running: {' '.join((command or PYTEST).split())}"
    yield from _run(tree, command or PYTEST)


def _restore_tests(repository: Path, tree: Path, patches: list[Path], command: str) -> list[str]:
    """Every patch faces the same tests. Returns the repository's test files that the patches had changed."""
    scripts = {word.removeprefix("./") for word in re.findall(r"[\w./-]*(?:test|check)[\w./-]*", command)}
    touched = {name for path in patches for diff in load(path).files for name in (diff.old, diff.new) if name}
    undone = []
    for name in sorted(name for name in touched if _TEST_FILE.fullmatch(name) or name in scripts):
        target = tree / name
        if not target.parent.resolve().is_relative_to(tree.resolve()):
            continue
        target.unlink(missing_ok=True)
        if (repository / name).is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repository / name, target)
            undone.append(name)
    return undone


def _run(tree: Path, command: str) -> Iterator[str]:
    report, log = (tree.resolve().with_name(name) for name in ("report.xml", "log.txt"))
    report.unlink(missing_ok=True)
    # If the command runs pytest, however deep down, this gets the result of each test.
    options = shlex.join([f"--junitxml={report}", "--continue-on-collection-errors", "--maxfail=0"])
    with log.open("wb") as output:
        status = subprocess.run(
            ["bash", "-c", command],
            cwd=tree,
            env=environment(tree) | {"PYTEST_ADDOPTS": options, "PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        ).returncode
    results = dict(_results(report))
    yield from (f"{word}: {name}" for name, word in sorted(results.items()))
    if status:
        with log.open("rb") as output:
            output.seek(max(0, os.path.getsize(log) - 2000))
            last = output.read().decode(errors="replace").splitlines()[-LAST_LINES:]
        yield from (f"Log: {line}" for line in last if line.strip())
    passed = sum(word == "Passed" for word in results.values())
    yield f"Result: exit code {status}" + (f", {passed} of {len(results)} tests pass" if results else "")


def _results(report: Path) -> Iterator[tuple[str, str]]:
    try:
        cases = ElementTree.parse(report).iter("testcase")
    except (OSError, ElementTree.ParseError):
        return
    for case in cases:
        tags = {child.tag for child in case}
        name = ".".join(filter(None, (case.get("classname"), case.get("name"))))
        word = "Failed" if tags & {"failure", "error"} else "Skipped" if "skipped" in tags else "Passed"
        yield " ".join(name.split()), word


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patches", nargs="+", type=Path)
    parser.add_argument("--repo", type=Path, help="without it, the repository is found, and tested unpatched")
    parser.add_argument("--command", help=f"by default: {PYTEST}")
    given = parser.parse_args()
    try:
        repository = given.repo or find_repository(map(load, given.patches))
        for line in trial(repository, given.patches if given.repo else [], given.command):
            print(line.encode(errors="backslashreplace").decode(), flush=True)
    except (InputError, OSError) as error:
        sys.exit(f"Unknown: {str(error).removesuffix(' Name one with --repo.')}")


if __name__ == "__main__":
    main()
