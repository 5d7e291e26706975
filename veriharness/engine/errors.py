"""The two ways in which a run's work ends early."""

from veriharness.errors import VeriHarnessError
from veriharness.runs.journal import DISK_FULL


class StageError(VeriHarnessError):
    """A stage cannot produce its record."""


class StopError(VeriHarnessError):
    """The run must stop here, and can be resumed."""


def is_resumable_stop(error: BaseException) -> bool:
    return isinstance(error, StopError) or (isinstance(error, OSError) and error.errno in DISK_FULL)


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return "The disk is full. Make room, then resume."
    return str(error) if isinstance(error, VeriHarnessError) else f"{type(error).__name__}: {error}"
