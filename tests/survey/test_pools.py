import json
from contextlib import closing

import pytest

from tests.support.commands import ROOT, cli
from tests.support.tasks import bash, opening, told, write_files
from tests.survey.making import camps
from veriharness import Reader, Segment, Statement
from veriharness.survey import survey_pool
from veriharness.task.loading import load_folder
from veriharness.testing import call
from veriharness.views.store import ViewStore
from veriharness_plugins.roles.surveying import summarise


def test_the_example_disputes_its_revenue_first(store):
    found = survey_pool(load_folder(ROOT / "docs/examples/revenue"), store)
    assert camps(found.disputed[0]) == {"USD 100m": "r1 r3", "USD 120m": "r2"}


def test_a_missing_file_is_one_dispute_and_a_value_in_the_others(survey):
    found = survey(
        "",
        {"a.txt": "Sum: 1", "b.txt": "Sum: 2"},
        {"a.txt": "Sum: 1", "b.txt": "Sum: 3"},
        {"a.txt": "Sum: 1"},
    )
    assert [camps(claim) for claim in found.disputed] == [
        {"delivered": "r1 r2", "absent": "r3"},
        {"2": "r1", "3": "r2", "absent": "r3"},
    ]


def test_only_the_rollouts_asked_for_take_part(survey):
    found = survey("a.txt", "Sum: 1", "Sum: 2", "Sum: 1", rollouts=["r3", "r1"])
    assert found.identical
    assert "r2" not in repr(found)


def test_trajectories_alone_are_unaligned(survey):
    found = survey("", {}, {})
    assert not found.identical
    assert "trajectories" in found.unaligned[0]


def test_a_reader_that_knows_no_survey_takes_part(survey, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/examples/reader-plugin")
    from veriharness_subrip.reader import SubRipReader

    cues = (f"1\n00:00:01,000 --> 00:00:02,000\nThe fare is ${fare}.\n" for fare in (5, 6))
    with closing(ViewStore([SubRipReader()], tmp_path / "views")) as store:
        [dispute] = survey("a.srt", *cues, store=store).disputed
    assert camps(dispute) == {"$5": "r1", "$6": "r2"}


def test_a_reader_may_state_values_and_its_failure_is_noted(survey, tmp_path):
    class Settings(Reader):
        name, patterns = "settings", ("*.ini",)

        def read(self, path):
            return [Segment(locator=f"L{n}", text=line) for n, line in enumerate(path.read_text().split())]

        def states(self, segment):
            key, value = segment.text.split("=")
            return [Statement(key=key, value=value)]

    with closing(ViewStore([Settings()], tmp_path / "views")) as store:
        [dispute] = survey("a.ini", "mode=on size=2", "size=2.0 mode=off", store=store).disputed
        [note] = survey("a.ini", "mode=on", "mode", store=store).unaligned
    assert (dispute.claim, camps(dispute)) == ("a.ini: mode", {"on": "r1", "off": "r2"})
    assert "its reader failed at L0" in note


def test_ten_copies_of_a_corpus_file_are_one_consensus(survey, corpus):
    # Kinds that start LibreOffice or OCR would make this slow.
    files = [
        path for kind in ("csv", "docx", "eml", "xlsx") for path in sorted((corpus / kind).iterdir())[:2]
    ]
    for path in files:
        found = survey(path.name, *[path.read_bytes()] * 10)
        assert (found.identical, found.disputed, found.unaligned) == (True, [], []), path.name


@pytest.mark.parametrize("size", [3, 30])
def test_the_record_stays_small(survey, size):
    fields = ({f"欄{n}" * 20: str(r * (n % 2)) + "値" * 300 for n in range(40)} for r in range(size))
    found = survey("a.json", *(json.dumps(each, ensure_ascii=False) for each in fields))
    record = summarise(found, "claims.txt")
    assert len(json.dumps(record)) < 3 * 4_000
    assert record["totals"] == {"disputed": 20, "agreed": 21}
    assert record["disputed"]
    assert record["agreed"]


def test_the_role_gives_later_stages_its_record_and_table(run, protocol):
    stages = """
stages:
  survey: {role: survey}
  adjudicate: {role: adjudicator, reads: [survey]}
"""
    turns = [
        bash("grep D1 records/survey/claims.txt"),
        call("submit_adjudicate", base="r2", notes="Checked."),
    ]
    _, model = run({"adjudicate": turns}, protocol=protocol(stages))
    assert '{"value": "USD 120", "rollouts": ["r2"]}' in opening(model, "adjudicate")
    assert "USD 100 [r1 r3]" in told(model, "adjudicate")[0]


def test_the_command_aligns_loose_files_of_different_names(tmp_path):
    write_files(tmp_path, {"task.md": "Add up.", "one.txt": "Sum: 5\x1b[2J", "two.txt": "Sum: 6\x1b[2J"})
    done = cli("survey", "--task", "task.md", "one.txt", "two.txt", "--json", cwd=tmp_path)
    [dispute] = json.loads(done.stdout)["disputed"]
    assert dispute["camps"] == [{"value": "5", "rollouts": ["one"]}, {"value": "6", "rollouts": ["two"]}]
    assert "\x1b" not in dispute["claim"]
