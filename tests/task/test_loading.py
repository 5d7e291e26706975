import os
import shutil

import docx
import pytest

from tests.support.tasks import FILES, bash, opening, told, tree, write_files
from veriharness import InputError
from veriharness.testing import call


@pytest.fixture
def pick(run, protocol):
    """Runs a lone adjudicator that makes the given calls, then selects `base`."""
    file = protocol("stages: {judge: {role: adjudicator}}\nadjudication: {decision: judge}")
    return lambda base, *calls, **options: run(
        {"judge": [*calls, call("submit_judge", base=base)]}, protocol=file, **options
    )


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a10.txt", "a2.txt"], ["a2", "a10"]),
        (["x.md", "x.txt"], ["x.md", "x.txt"]),
        (["one/out/memo.txt", "two/out/memo.txt"], ["one", "two"]),
        (["my memo (1).txt", "-rf.txt"], ["_rf", "my_memo_1_"]),
    ],
)
def test_loose_files_get_names_that_tell_them_apart(pick, task, tmp_path, paths, names):
    folder = write_files(tmp_path / "loose", {path: path for path in paths})
    result, _ = pick(names[0], task=task / "spec/task.md", rollouts=[folder / path for path in paths])
    assert list(result.rollouts) == names
    source = result.rollouts[names[0]]
    assert tree(result.deliverables) == {source.name: source.read_bytes()}


def test_loose_folders_and_inputs_look_like_a_task_folder(pick, task):
    rollouts = [task / "rollouts/r1", task / "rollouts/r2/deliverables"]
    look = bash("find spec workspace rollouts -type f | sort")
    _, model = pick("r1", look, task=task / "spec/task.md", inputs=task / "workspace", rollouts=rollouts)
    assert told(model, "judge")[0].split("\n")[1:] == [
        "rollouts/deliverables/deliverables/answer.txt",
        "rollouts/r1/deliverables/answer.txt",
        "spec/task.md",
        "workspace/sales.txt",
    ]


def test_the_task_may_be_a_document(pick, task, tmp_path):
    document = docx.Document()
    document.add_paragraph("Add up the sales.")
    document.save(tmp_path / "brief.docx")
    _, model = pick("r1", task=tmp_path / "brief.docx", rollouts=[task / "rollouts/r1"])
    assert "Add up the sales." in opening(model, "judge")


def test_one_rollout_is_legal_and_so_is_an_empty_one(pick, task):
    shutil.rmtree(task / "rollouts/r3")
    shutil.rmtree(task / "rollouts/r2/deliverables")
    write_files(task, {"rollouts/r4/deliverables/fix.patch": ""})
    result, model = pick("r1")
    assert [warning.split()[2] for warning in result.warnings if "is empty" in warning] == ["r2", "r4"]
    assert "r2/deliverables/: (nothing)\n- rollouts/r4/deliverables/: fix.patch (empty)" in opening(
        model, "judge"
    )
    for name in ("r2", "r4"):
        shutil.rmtree(task / "rollouts" / name)
    assert pick("r1")[0].outcome == "selected"


def test_a_pool_of_trajectories_can_only_be_selected_from(run, tmp_path):
    files = {
        "spec/task.md": "Do it.",
        "rollouts/a/trajectory/log.txt": "done",
        "rollouts/b/trajectory/log.txt": "failed",
    }
    turns = {name: [call(f"submit_{name}", findings=[])] for name in ("resolve", "challenge")}
    turns["judge"] = [call("submit_adjudicate", base=None), call("submit_adjudicate", base="a")]
    result, _ = run(turns, task=write_files(tmp_path / "logs", files))
    assert (result.outcome, result.base, result.files) == ("selected", "a", [])
    assert "trajectories but no deliverables" in result.warnings[0]


@pytest.mark.parametrize("target", ["../../outside/key.txt", "../answers.txt", "../rollouts/r1/reward.txt"])
def test_a_link_to_what_is_hidden_needs_allow_path(pick, task, tmp_path, target):
    write_files(
        tmp_path, dict.fromkeys(["outside/key.txt", "task/answers.txt", "task/rollouts/r1/reward.txt"], "42")
    )
    link = task / "workspace/link.txt"
    link.symlink_to(target)
    with pytest.raises(InputError, match=f"--allow-path {link.resolve().parent}$"):
        pick("r1")
    _, model = pick("r1", bash("cat workspace/link.txt"), allow_paths=[link.resolve().parent])
    assert told(model, "judge")[0].endswith("\n42")


@pytest.mark.parametrize("name", ["workspace", "rollouts", "rollouts/r1", "rollouts/r1/deliverables"])
def test_a_linked_folder_of_the_layout_needs_it_too(pick, task, tmp_path, name):
    (task / name).rename(tmp_path / "elsewhere")
    (task / name).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="--allow-path"):
        pick("r1")
    assert pick("r1", allow_paths=[tmp_path / "elsewhere"])[0].files == ["answer.txt"]


def test_what_cannot_be_taken_is_skipped_with_a_warning(pick, task):
    (task / "workspace/inside.txt").symlink_to("sales.txt")
    (task / "workspace/dangling").symlink_to("nowhere")
    (task / "workspace/self").symlink_to("self")
    (task / "workspace/loop").symlink_to(".")
    os.mkfifo(task / "workspace/pipe")
    write_files(task, {"rollouts/stray.txt": "x"})
    result, model = pick("r1", bash("ls workspace"))
    assert told(model, "judge")[0].split("\n")[1:] == ["inside.txt", "sales.txt"]
    assert [warning.split()[0] for warning in result.warnings if "skipped" in warning] == [
        "rollouts/stray.txt",
        *(f"workspace/{name}" for name in ("dangling", "loop", "pipe", "self")),
    ]


def test_a_spec_as_windows_saves_it_is_the_same(pick, task):
    clean = opening(pick("r1")[1], "judge")
    write_files(task, {"spec/task.md": FILES["spec/task.md"].replace("\n", "\r\n").encode("utf-8-sig")})
    assert opening(pick("r1")[1], "judge") == clean


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"spec/task.md": " \n"}, "is empty"),
        ({"spec/task.md": "café".encode("cp1252")}, "Save it as UTF-8"),
        ({"spec/task.md": "task".encode("utf-16")}, "Save it as UTF-8"),
        ({"rollouts/r4/Deliverables/a.txt": "x"}, "named exactly 'deliverables'"),
        ({"workspace/\udcff.txt": "x"}, "is not UTF-8. Rename it"),
        ({f"workspace/{'d/' * 101}x": "x"}, "limit of 100 folders"),
    ],
)
def test_bad_files_are_named(pick, task, files, message):
    write_files(task, files)
    with pytest.raises(InputError, match=message):
        pick("r1")


def test_a_task_past_the_size_limit_is_refused_unread(pick, task):
    with (task / "workspace/huge.bin").open("wb") as sparse:
        sparse.truncate(500 << 30)
    with pytest.raises(InputError, match="limit of 20 GB"):
        pick("r1")
