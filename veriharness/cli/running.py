"""Runs `verify` with progress on stderr, then prints the result and sets the exit code."""

import gc
import signal
from contextlib import closing
from typing import Any

import typer
from rich.console import Console

from veriharness.api import verify
from veriharness.cli.output import EXIT_FAILED, EXIT_RESUMABLE, complain, show_json
from veriharness.engine.errors import StopError
from veriharness.hookspecs import hookimpl
from veriharness.interfaces.event import Event
from veriharness.report.progress import Progress
from veriharness.report.summary import print_summary
from veriharness.runs.folder import RunFolder

_EXIT_CODES = {"complete": 0, "failed": EXIT_FAILED, "partial": EXIT_RESUMABLE}


class _Settling:
    @hookimpl
    def veriharness_event(self, event: Event) -> None:
        # All that is loaded by now lasts as long as this process, so the collector need not walk it again.
        if event.kind == "run_started":
            gc.freeze()


def run_and_report(*, as_json: bool, quiet: bool = False, **arguments: Any) -> None:
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # A shell starts a background job with Ctrl-C ignored, and SIGTERM relies on it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with closing(Progress(Console(stderr=True), quiet=quiet)) as progress:
            result = verify(**arguments, plugins=[progress, _Settling()])
    except (KeyboardInterrupt, StopError) as stop:
        stored = RunFolder(progress.folder, ()).result() if progress.folder else None
        if stored is None:
            where = f" with --out {progress.folder}" if progress.folder else ""
            complain(f"Stopped early. {stop} To resume, repeat the command{where}")
            raise typer.Exit(EXIT_RESUMABLE) from None
        result = stored
    if as_json:
        show_json(result.model_dump(mode="json"))
    else:
        print_summary(result, Console(highlight=False))
    if result.error and (as_json or not Console().is_terminal):
        complain(result.error)
    raise typer.Exit(_EXIT_CODES[result.status])
