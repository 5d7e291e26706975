"""The survey of a whole pool."""

import gc
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from veriharness.interfaces.reader import UnreadableError
from veriharness.interfaces.survey import Survey
from veriharness.survey.claims import Scope, agreed_claims, agreement, disputed_claims
from veriharness.survey.contents import StatementError, compare
from veriharness.survey.entries import Entry, fold_omissions, sides_of
from veriharness.survey.files import Deliverable, Version, align_files
from veriharness.survey.inputs import MAX_FILES, InputFigures, input_files
from veriharness.task.model import Task, TaskFile
from veriharness.text import one_line
from veriharness.views.store import ViewStore

MAX_SAME_FILES = 200
"""How many files are read for their consensus, among those that are the same in every rollout."""
MAX_VIEW_MB = 50


def survey_pool(
    task: Task, store: ViewStore, rollouts: Sequence[str] | None = None, *, inputs: bool = True
) -> Survey:
    """Blocks while the files are read. Without `inputs`, nothing in the workspace is read or named."""
    names = tuple(task.rollouts if rollouts is None else rollouts)
    deliverables = align_files(task, names)
    same = [each for each in deliverables if len(each.versions) == 1]
    shared = [each for each in same if len(each.files) > 1 or len(names) == 1]
    chosen = [each for each in deliverables if each.versions[1:]] + shared[:MAX_SAME_FILES]
    _convert(store, [version.file for each in chosen for version in each.versions])
    with _collector_paused():
        return _survey(task, store, names, deliverables, chosen, inputs)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A big survey makes millions of objects and keeps them, so searching them for garbage is lost time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _survey(
    task: Task,
    store: ViewStore,
    names: tuple[str, ...],
    deliverables: Sequence[Deliverable],
    chosen: Sequence[Deliverable],
    inputs: bool,
) -> Survey:
    everyone = Scope("", [(name,) for name in names], names)
    delivered = fold_omissions(_delivery(task, each, names) for each in deliverables)
    entries = [(everyone, entry) for entry in delivered]
    notes = [] if deliverables else ["No rollout delivered a file, and trajectories are not compared."]
    for deliverable in chosen:
        contents = _Contents(deliverable, store, names)
        entries += ((contents.scope, entry) for entry in contents.entries)
        notes += (one_line(f"{deliverable.title}: {note}") for note in contents.notes)

    consensus = [pair for pair in entries if not pair[1].sides]
    figures = None
    if inputs and any(entry.figure for _, entry in consensus):
        files = input_files(task)
        _convert(store, files[:MAX_FILES])
        figures = InputFigures(files, store)
    disputed = disputed_claims([pair for pair in entries if pair[1].sides])
    return Survey(
        disputed=disputed,
        agreed=agreed_claims(consensus, figures),
        unaligned=notes,
        identical={len(each.versions) for each in deliverables} == {1} and not disputed,
        agreement=agreement(disputed, names),
    )


def _convert(store: ViewStore, files: Sequence[TaskFile]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(store.convert, (file.source for file in files)))


def _delivery(task: Task, deliverable: Deliverable, rollouts: Sequence[str]) -> Entry:
    # A rollout that is one loose file is named by the user, to tell it from the others.
    named = not any(task.rollouts[rollout].is_file() for rollout in deliverable.files)
    named &= len(set(deliverable.names.values())) > 1
    values = [
        (f"delivered as {deliverable.names[rollout]}" if named else "delivered")
        if rollout in deliverable.files
        else None
        for rollout in rollouts
    ]
    sides = sides_of(values)
    weight = 1 if not sides else 4 if 2 * len(deliverable.files) > len(rollouts) else 2
    return Entry(f"file {deliverable.title}", values, sides, weight)


class _Contents:
    """What the versions of one file state, and what could not be compared."""

    def __init__(self, deliverable: Deliverable, store: ViewStore, rollouts: Sequence[str]) -> None:
        self._store = store
        self.entries: list[Entry] = []
        self.notes: list[str] = []
        versions = [version for version in deliverable.versions if self._opens(version)]
        opened = {rollout for version in versions for rollout in version.rollouts}
        self.scope = Scope(
            f"{deliverable.title}: ",
            [tuple(version.rollouts) for version in versions],
            tuple(rollout for rollout in rollouts if rollout in opened),
            tuple(rollout for rollout in rollouts if rollout not in deliverable.files),
        )
        try:
            if versions:
                self._compare(versions)
        except (StatementError, UnreadableError) as error:
            self.notes.append(f"not compared, because {error}")
        if len(deliverable.versions) == 1:
            # Nothing can differ, but all may have delivered one broken file.
            self.entries += (Entry("the same bytes in each", (note,)) for note in self.notes)
            self.notes = []

    def _opens(self, version: Version) -> bool:
        conversion = self._store.convert(version.file.source)
        error = conversion.error
        if conversion.path.stat().st_size > MAX_VIEW_MB << 20:
            error = f"its text is larger than the survey's limit of {MAX_VIEW_MB} MB"
        if error:
            self.notes.append(f"not read in {_listed(version.rollouts)}: {error}")
        return not error

    def _compare(self, versions: Sequence[Version]) -> None:
        paths = [version.file.source for version in versions]
        conversions = [self._store.convert(path) for path in paths]
        listings = [self._store.catalog.find(path.name) for path in paths]
        found = compare([each.path for each in conversions], [listing.reader for listing in listings])
        self.entries += found.entries
        self.notes += found.notes
        if not versions[1:]:
            return
        if warning := next((warning for each in conversions for warning in each.warnings), None):
            self.notes.append(f"a view may be incomplete: {warning}")
        settled = not self.notes and not any(entry.sides for entry in found.entries)
        if settled and not all(listing.verbatim for listing in listings):
            self.notes += self._beyond_text(versions)

    def _beyond_text(self, versions: Sequence[Version]) -> Iterator[str]:
        """Nothing in the text is disputed, so this decides whether anyone looks at the file again."""
        parts = [self._store.parts(version.file.source) for version in versions]
        if not any(parts):
            yield "the text agrees, but the bytes differ; pictures and formatting were not compared."
        names = sorted({name for each in parts for name in each})
        if differing := [name for name in names if len({each.get(name) for each in parts}) > 1]:
            yield f"the text agrees, but these parts differ: {_listed(differing)}."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if names[10:] else "")
