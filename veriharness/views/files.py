"""Views and diffs of single files, outside a run."""

import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from veriharness.errors import InputError
from veriharness.interfaces.view import View
from veriharness.registry import Registry
from veriharness.views.diff import diff
from veriharness.views.store import ViewStore


def read_file(path: str | os.PathLike[str], *, plugins: Iterable[object] = ()) -> View:
    """A file's whole view. For one that cannot be read, the view's `error` says why."""
    with store_for([Path(path)], _registry(plugins)) as store:
        return store.view(Path(path))


def diff_files(
    before: str | os.PathLike[str], after: str | os.PathLike[str], *, plugins: Iterable[object] = ()
) -> str:
    """The segments and the parts in which two files differ, as text."""
    with store_for([Path(before), Path(after)], _registry(plugins)) as store:
        return diff(store, Path(before), Path(after))


@contextmanager
def store_for(paths: Iterable[Path], registry: Registry) -> Iterator[ViewStore]:
    for path in paths:
        if not path.is_file():
            raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
        if not os.access(path, os.R_OK):
            raise InputError(f"You have no permission to read {path}.")
    with (
        tempfile.TemporaryDirectory(prefix="vh-") as folder,
        closing(ViewStore(registry.readers.values(), Path(folder))) as store,
    ):
        yield store


def _registry(plugins: Iterable[object]) -> Registry:
    registry = Registry(plugins, only_readers=True)
    for warning in registry.warnings:
        warnings.warn(warning, stacklevel=3)
    return registry
