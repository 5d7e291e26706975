import pytest

from tests.plugins.general.files import zipped
from tests.plugins.rules.delivery import deliver

BASE = {"report.md": "Revenue: 100\n", "data/empty.txt": "", "a.zip": zipped({"a.txt": "a"})}


def test_a_sound_edit_passes_every_rule(tmp_path):
    run = deliver(tmp_path, BASE, "sed -i s/100/120/ out/report.md")
    assert (run.rejection, run.result.outcome, run.file("report.md")) == ("", "revised", b"Revenue: 120\n")
    assert "report.md" not in run.warnings


@pytest.mark.parametrize(
    ("command", "told"),
    [("mv out/report.md out/report_v2.md", "is missing"), ("echo > out/report.md", "was emptied")],
)
def test_a_lost_file_goes_back_to_the_model_which_can_put_it_right(tmp_path, command, told):
    run = deliver(tmp_path, BASE, command, rules=["keeps-base-files"], then="echo 120 > out/report.md")
    assert f"[keeps-base-files] report.md: The file {told}" in run.rejection
    assert "empty.txt" not in run.rejection
    assert run.file("report.md") == b"120\n"


def test_many_problems_are_capped_and_the_base_is_delivered_in_the_end(tmp_path):
    run = deliver(
        tmp_path,
        {f"{n:02}.txt": "x" for n in range(25)},
        "rm out/[12]*",
        then="true",
        rules=["keeps-base-files"],
    )
    assert run.rejection.count("is missing") == 10
    assert "5 more, in 20.txt" in run.rejection
    assert (run.result.outcome, len(run.result.files)) == ("selected", 25)


def test_files_that_do_not_open_are_rejected(tmp_path):
    command = "truncate -s 30 out/a.zip; head -c 99 /dev/zero > out/report.md; echo text > out/new.zip"
    run = deliver(tmp_path, BASE, command, rules=["opens"])
    for name in ("a.zip", "report.md", "new.zip"):
        assert f"[opens] {name}: The file does not open" in run.rejection


def test_an_old_fault_and_an_unknown_format_are_only_warnings(tmp_path):
    command = (
        "echo more >> out/old.zip; head -c 99 /dev/zero > out/model.bin; printf 'caf\\351 au lait' > out/a.md"
    )
    run = deliver(tmp_path, {"old.zip": "never a zip", "a.md": "café"}, command, rules=["opens"])
    assert (run.rejection, run.result.outcome) == ("", "revised")
    assert "old.zip does not open, and neither did the base's" in run.warnings
    assert "model.bin was not checked" in run.warnings
    assert "a.md opens, with a warning: encoding" in run.warnings
