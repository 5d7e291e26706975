"""Installed plugins: replacing a built-in, being broken, and each of the remaining hooks."""

import json

import pytest

from tests.support.commands import cli
from tests.support.tasks import SELECT, opening, script, write_files
from veriharness import InputError, Sandbox, hookimpl, verify
from veriharness.testing import ScriptedModel

SHOUTING = """
from veriharness import Reader, Segment, hookimpl

class Shouting(Reader):
    name, patterns = "text", ["*.txt"]

    def read(self, path):
        yield Segment(locator="all", text=path.read_text().upper())

@hookimpl
def veriharness_readers():
    return [Shouting()]
"""
HOOK = "from veriharness import hookimpl\n@hookimpl\n"
BROKEN = {
    "fails_to_import": "import no_such_module",
    "misspells_a_hook": f"{HOOK}def veriharness_reader(): ...",
    "raises": f"{HOOK}def veriharness_roles(): 1 / 0",
    "gives_a_class": f"{HOOK}def veriharness_rules(): return [int]",
    "names_no_folder": f"{HOOK}def veriharness_skill_dirs(): return ['no/such/folder']",
}


def installed(folder, modules):
    entries = "".join(f"{name} = {name}\n" for name in modules)
    files = {
        "theirs-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n",
        "theirs-1.0.dist-info/entry_points.txt": f"[veriharness]\n{entries}",
        **{f"{name}.py": source for name, source in modules.items()},
    }
    return str(write_files(folder / "site", files))


def test_a_plugin_replaces_a_built_in_and_broken_ones_are_reported_and_skipped(tmp_path):
    site = installed(tmp_path, {"shouting": SHOUTING, **BROKEN})
    (tmp_path / "a.txt").write_text("quiet")
    done = cli("read", tmp_path / "a.txt", PYTHONPATH=site)
    assert (done.returncode, done.stdout) == (0, "all\tQUIET\n")
    assert "The plugin theirs:fails_to_import was skipped" in done.stderr
    listed = json.loads(cli("plugins", "--json", PYTHONPATH=site).stdout)
    assert listed["plugins"]["theirs:shouting"] == {"readers": ["text"]}
    assert "text" not in listed["plugins"]["veriharness:general"]["readers"]
    assert sorted(warning.split()[2] for warning in listed["warnings"]) == sorted(
        f"theirs:{name}" for name in BROKEN
    )


def test_a_plugin_gives_a_model_a_protocol_and_a_skill_and_observes(task, tmp_path):
    folder = write_files(
        tmp_path / "plugin",
        {
            "protocols/house.yaml": "version: 1\nextends: select-only",
            "skills/evidence-house/SKILL.md": "---\nname: evidence-house\ndescription: Ours.\n---\nHouse rules.",
        },
    )
    model, events = ScriptedModel(script(judge=[SELECT])), []

    class House:
        @hookimpl
        def veriharness_model(self, name, options):
            return model if (name, options.api_base) == ("house", "here") else None

        @hookimpl
        def veriharness_protocol_dirs(self):
            return [folder / "protocols"]

        @hookimpl
        def veriharness_skill_dirs(self):
            return [folder / "skills"]

        @hookimpl
        def veriharness_event(self, event):
            events.append(event.kind)

    result = verify(
        task, model="house", api_base="here", protocol="house", plugins=[House()], out=tmp_path / "run"
    )
    assert (result.protocol, result.outcome) == ("house", "selected")
    assert "House rules." in opening(model, "resolve")
    assert events == [
        json.loads(line)["kind"] for line in (result.folder / "journal.jsonl").read_text().splitlines()
    ]


def test_an_observer_that_fails_costs_a_warning(run):
    class Faulty:
        @hookimpl
        def veriharness_event(self):
            raise RuntimeError("oops")

    result, _ = run(script(judge=[SELECT]), plugins=[Faulty()])
    assert result.status == "complete"
    assert sum("stopped observing: RuntimeError: oops" in warning for warning in result.warnings) == 1


def test_with_no_working_sandbox_the_run_stops_and_says_how_to_get_one(run):
    class Refused(Sandbox):
        priority = 1

        def __init__(self, name):
            self.name = name

        def unavailable(self):
            return f"install {self.name}"

        def open(self, spec):
            raise AssertionError

        @hookimpl
        def veriharness_sandboxes(self):
            return [self]

    with pytest.raises(InputError, match=r"(?s)No sandbox works here.*install bubblewrap.*--sandbox none"):
        run({}, plugins=[Refused("bubblewrap"), Refused("landlock")])
    result, _ = run(script(judge=[SELECT]), plugins=[Refused("bubblewrap")])
    assert result.sandbox == "landlock"
    assert any("Limits of the sandbox landlock" in warning for warning in result.warnings)
