import pytest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """For property tests, which write one file over and over."""
    return tmp_path_factory.mktemp("examples")
