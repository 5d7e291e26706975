"""The survey of a whole pool."""

from collections.abc import Sequence

from veriharness.interfaces.survey import Survey
from veriharness.task.model import Task
from veriharness.views.store import ViewStore


def survey_pool(
    task: Task, store: ViewStore, rollouts: Sequence[str] | None = None, *, inputs: bool = True
) -> Survey:
    """Blocks while the files are read. Without `inputs`, nothing in the workspace is read or named."""
    names = list(task.rollouts if rollouts is None else rollouts)
    contents = {tuple(sorted(file.digest for file in task.deliverables(name).values())) for name in names}
    identical = len(contents) == 1 and contents != {()}
    return Survey(
        disputed=(),
        agreed=(),
        unaligned=() if identical else ("The rollouts differ, and their content was not compared.",),
        identical=identical,
        agreement=dict.fromkeys(names, 1.0),
    )
