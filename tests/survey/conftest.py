import itertools
from contextlib import closing

import pytest

from tests.support.tasks import write_files
from veriharness.registry import Registry
from veriharness.survey import survey_pool
from veriharness.task.loading import load_folder
from veriharness.views.store import ViewStore


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    with closing(ViewStore(Registry().readers.values(), tmp_path_factory.mktemp("views"))) as store:
        yield store


@pytest.fixture
def survey(store, tmp_path):
    """Surveys r1, r2...: each is the content of a file called `name`, or a mapping of files."""
    numbers = itertools.count()

    def survey(name, *rollouts, workspace=None, store=store, **options):
        files = {"spec/task.md": "Do the work."}
        files |= {f"workspace/{path}": content for path, content in (workspace or {}).items()}
        for number, rollout in enumerate(rollouts, 1):
            files[f"rollouts/r{number}/trajectory/log.txt"] = f"run {number}"
            for path, content in (rollout if isinstance(rollout, dict) else {name: rollout}).items():
                files[f"rollouts/r{number}/deliverables/{path}"] = content
        return survey_pool(load_folder(write_files(tmp_path / str(next(numbers)), files)), store, **options)

    return survey
