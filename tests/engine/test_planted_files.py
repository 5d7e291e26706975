"""What a command leaves in its writable folders never leads the host astray, in either sandbox."""

import pytest

from tests.plugins.sandboxes.ordinary_user import run_as_ordinary_user
from tests.support.tasks import DELIVER, EDIT, REVISE, SELECT, bash, script, told, tree
from veriharness.testing import call
from veriharness.testing.sandbox_suite import skip_if_unavailable
from veriharness_plugins.sandboxes import veriharness_sandboxes

CANARY = "the canary sings"


@pytest.fixture(params=["bubblewrap", "landlock"])
def sandbox(request):
    skip_if_unavailable(
        next(box for box in veriharness_sandboxes() if box.name == request.param).unavailable()
    )
    return request.param


@pytest.fixture
def canary(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/canary.txt").write_text(CANARY)
    return tmp_path / "private/canary.txt"


class TestPlanted:
    def test_read_follows_no_link(self, run, sandbox, canary):
        plant = bash(f"ln -s {canary} scratch/file.txt; ln -s {canary.parent} scratch/folder")
        reads = [call("read", path=f"scratch/{name}") for name in ("file.txt", "folder/canary.txt", "folder")]
        _, model = run(script(judge=[plant, reads, SELECT]), sandbox=sandbox)
        assert ["is a link" in text for text in told(model, "judge")[1:]] == [True] * 3

    @pytest.mark.parametrize("plant", ["ln -sf {canary} out/answer.txt", "ln -s {canary.parent} out/more"])
    def test_no_link_is_followed_out_of_out(self, run, sandbox, canary, plant):
        result, model = run(
            script(judge=[REVISE, bash(plant.format(canary=canary)), *[DELIVER] * 4]), sandbox=sandbox
        )
        assert "is a link" in told(model, "judge")[-1]
        assert tree(result.deliverables) == {"answer.txt": b"Total: USD 120\n"}
        assert not any(CANARY.encode() in file.read_bytes() for file in result.folder.rglob("*.json*"))
        assert canary.read_text() == CANARY

    def test_a_hard_link_brings_nothing_in(self, run, sandbox, canary):
        result, _ = run(
            script(judge=[REVISE, bash(f"ln -f {canary} out/answer.txt"), DELIVER]), sandbox=sandbox
        )
        assert tree(result.deliverables) == {"answer.txt": b"Total: USD 120\n"}

    def test_a_pipe_hangs_nothing(self, run, sandbox):
        judge = [
            REVISE,
            bash("mkfifo out/pipe"),
            call("read", path="out/pipe"),
            DELIVER,
            bash("rm out/pipe"),
            EDIT,
            DELIVER,
        ]
        result, model = run(script(judge=judge), sandbox=sandbox)
        assert sum("out/pipe is a pipe" in text for text in told(model, "judge")) == 2
        assert result.outcome == "revised"

    def test_modes_are_not_copied_and_block_nothing(self, run, sandbox):
        lock = bash(
            "chmod 100 out/answer.txt; chmod u+s out/answer.txt; mkdir -p scratch/a/b; chmod 0 scratch/a out"
        )
        result, _ = run(script(judge=[REVISE, EDIT, lock, DELIVER]), sandbox=sandbox)
        assert (result.deliverables / "answer.txt").stat().st_mode & 0o7777 == 0o755
        assert tree(result.deliverables) == {"answer.txt": b"Total: EUR 120\n"}

    def test_a_sparse_file_counts_at_its_apparent_size(self, run, sandbox):
        grow = bash("truncate -s 9M out/answer.txt out/b out/c")
        result, model = run(
            script(judge=[REVISE, grow, *[DELIVER] * 4]), sandbox=sandbox, limits={"disk_mb": 10}
        )
        assert "more than the limit of 10 MB" in told(model, "judge")[-1]
        assert result.outcome == "selected"

    def test_the_users_files_keep_their_bytes_and_modes(self, run, sandbox, task):
        before = tree(task), (task / "workspace/sales.txt").stat().st_mode
        harm = bash(
            "chmod 777 workspace/sales.txt; echo x > rollouts/r2/deliverables/answer.txt; rm -rf spec"
        )
        result, _ = run(script(judge=[harm, SELECT]), sandbox=sandbox)
        assert (tree(task), (task / "workspace/sales.txt").stat().st_mode) == before
        assert tree(result.deliverables) == {"answer.txt": b"Total: USD 120\n"}


def test_all_of_that_as_an_ordinary_user():
    assert "passed" in run_as_ordinary_user("tests/engine/test_planted_files.py::TestPlanted")
