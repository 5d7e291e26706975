"""The two ways in which a run's work ends early."""

from veriharness.errors import VeriHarnessError


class StageError(VeriHarnessError):
    """A stage cannot produce its record."""


class StopError(VeriHarnessError):
    """The run must stop here, and can be resumed."""
