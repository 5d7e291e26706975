import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.plugins.general.files import faults, found, texts, view_of
from veriharness import UnreadableError
from veriharness_plugins.readers.general.json_paths import JsonLinesReader, JsonReader


def test_values_stand_under_their_paths_as_written(tmp_path):
    text = '{"a": [1.10, 1e400, 12345678901234567890, "1"], "b c": {"d": null, "e": {}}, "a": "\\u00e9"}'
    assert texts(view_of(tmp_path / "a.json", text)) == {
        "$.a[0]": "1.10",
        "$.a[1]": "1e400",
        "$.a[2]": "12345678901234567890",
        "$.a[3]": '"1"',
        '$["b c"].d': "null",
        '$["b c"].e': "{}",
        "$.a#2": '"é"',
    }


def test_what_other_programs_misread_is_a_problem(tmp_path):
    problems = faults(JsonReader(), tmp_path / "a.json", '{"a": 1, "a": 2, "b": NaN, "c": "NaN"}')
    assert problems == [("duplicate-key", "$.a#2"), ("not-a-number", "$.b")]


def test_invalid_json_is_a_problem_and_is_still_shown(tmp_path):
    text = '{\n  "a": 1\n  "b": 2\n}'
    view = view_of(tmp_path / "a.json", text)
    assert texts(view)["L3"] == '  "b": 2'
    assert "line 3" in view.warnings[0]
    assert faults(JsonReader(), tmp_path / "a.json", text) == [("invalid-json", "$")]


def test_one_bad_line_costs_only_itself(tmp_path):
    arguments = JsonLinesReader(), tmp_path / "a.jsonl", '{"a": 1}\r\n\r\n{oops\r\n["x\u2028y"]\r\n'
    assert found(*arguments) == {"L1.a": "1", "L3": "{oops", "L4[0]": '"x\u2028y"'}
    assert faults(*arguments) == [("invalid-json", "L3")]


@pytest.mark.parametrize("depth", [300, 100_000])
def test_nesting_past_the_limit_is_refused(tmp_path, depth):
    with pytest.raises(UnreadableError, match="limit of 200"):
        found(JsonReader(), tmp_path / "a.json", "[" * depth + "]" * depth)


def leaves(value):
    if value and isinstance(value, list | dict):
        return [
            leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)
        ]
    return [value]


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text('a. \t\u00a0"[0]#2', max_size=3), inner),
    )
)
def test_every_value_is_shown_once_under_a_locator_of_its_own(folder, value):
    shown = found(JsonReader(), folder / "a.json", json.dumps(value))
    assert [json.loads(text) for text in shown.values()] == leaves(value)
    assert all(" ".join(locator.split()) == locator for locator in shown)
