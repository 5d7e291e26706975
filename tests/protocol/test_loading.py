"""`extends`, files as people save them, and the editor's schema."""

import contextlib
import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import ROOT
from veriharness import InputError
from veriharness.protocol.planning import plan_protocol
from veriharness.protocol.source import dump_yaml, parse_yaml
from veriharness.registry import Registry
from veriharness.schemas import write_schemas

REGISTRY = Registry()
FULL = (ROOT / "protocols/full.yaml").read_text()
SHIPPED = sorted((ROOT / "protocols").glob("*.yaml"))
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
    | st.sampled_from(["no", "1e3", "010", "null", "2024-01-31", "1.", "~", "12:30"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc1"), inner, max_size=3),
    max_leaves=10,
)


def merged(file):
    return plan_protocol(str(file), REGISTRY).as_data()


def test_extends_merges_but_replaces_output_and_keeps_paths_with_their_file(protocol, tmp_path):
    protocol(
        """stages:
  a: {role: agent, prompt_file: a.md, skills: [x, y], limits: {turns: 3, seconds: 9},
      output: {type: object, properties: {old: {}}}}
  b: {role: resolver, prompt: Inline.}
  c: {role: resolver, prompt_file: a.md}
  d: {role: resolver}""",
        "library/base.yaml",
    )
    (tmp_path / "library/a.md").write_text("From the library.")
    (tmp_path / "a.md").write_text("Mine.")
    child = protocol("""extends: library/base.yaml
stages:
  a: {skills: [z], limits: {seconds: null}, output: {type: object, properties: {new: {default: null}}}}
  b: {prompt_file: a.md}
  c: {prompt_file: null}
  d: null""")
    assert merged(child) == {
        "version": 1,
        "name": "mine",
        "stages": {
            "a": {
                "role": "agent",
                "prompt": "From the library.",
                "skills": ["z"],
                "limits": {"turns": 3},
                "output": {"type": "object", "properties": {"new": {"default": None}}},
            },
            "b": {"role": "resolver", "prompt": "Mine."},
            "c": {"role": "resolver"},
        },
    }


def test_anchors_and_merge_keys_work(protocol):
    file = protocol("stages:\n  a: &a {role: resolver, repeat: 2}\n  b: {<<: *a, role: challenger}")
    assert merged(file)["stages"]["b"] == {"role": "challenger", "repeat": 2}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_a_file_as_windows_saves_it_is_the_same_protocol(tmp_path, encoding, newline):
    (tmp_path / "p.yaml").write_text(FULL, encoding=encoding, newline=newline)
    assert merged(tmp_path / "p.yaml") == merged("full")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "p.yaml").write_text(f"{FULL}# café", encoding=encoding)
    with pytest.raises(InputError, match=r"p.yaml is not UTF-8 text .* Save it as UTF-8"):
        merged(tmp_path / "p.yaml")


@given(JSON)
def test_what_is_stored_reads_back_the_same(value):
    assert parse_yaml(dump_yaml({"key": value}), ROOT).data == {"key": value}


@given(st.integers(0, len(FULL)), st.integers(0, 12), st.text(":{}[],*&!-\n\t '\"ax1", max_size=4))
def test_a_damaged_protocol_loads_or_is_refused_in_words(tmp_path_factory, start, length, patch):
    file = tmp_path_factory.getbasetemp() / "damaged.yaml"
    file.write_text(FULL[:start] + patch + FULL[start + length :])
    with contextlib.suppress(InputError):
        assert merged(file)["stages"]


@given(
    st.sampled_from(
        ["role", "reads", "output", "with", "when", "for_each", "prompt", "prompt_file", "limits"]
    ),
    JSON,
)
def test_any_value_for_a_stages_key_loads_or_is_refused_in_words(tmp_path_factory, key, value):
    file = tmp_path_factory.getbasetemp() / "odd.yaml"
    file.write_text(dump_yaml({"version": 1, "extends": "full", "stages": {"resolve": {key: value}}}))
    with contextlib.suppress(InputError):
        assert "resolve" in merged(file)["stages"]


def test_the_published_schemas_are_current(tmp_path):
    write_schemas(tmp_path)
    for file in tmp_path.iterdir():
        assert file.read_text() == (ROOT / "schemas" / file.name).read_text(), "run `make schemas`"


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_an_editor_accepts_each_shipped_protocol_and_flags_a_slip(file):
    validator = jsonschema.Draft202012Validator(
        json.loads((ROOT / "schemas/protocol.schema.json").read_text())
    )
    data = yaml.safe_load(file.read_text())
    validator.validate(data)
    assert merged(file.stem)["name"] == file.stem
    assert not validator.is_valid({**data, "stages": {"a": {"raeds": []}}})
