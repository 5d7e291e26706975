from pathlib import Path

from veriharness.cli.output import load_registry, show
from veriharness.views import diff as differ
from veriharness.views.files import store_for


def diff(before: Path, after: Path) -> None:
    """Print the cells, paragraphs or lines in which two files differ, and any parts lost."""
    with store_for([before, after], load_registry(only_readers=True)) as store:
        show(differ.diff(store, before, after))
