"""Check several agent outputs against the task's own files, and get one better deliverable with evidence.

The names in `__all__` and those of `veriharness.testing` are the public API. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Reader workers and skill scripts import this package at every start, so each name loads on first use.
_MODULES = {
    "api": "verify verify_async",
    "errors": "InputError VeriHarnessError",
    "hookspecs": "hookimpl",
    "interfaces.check": "Check",
    "interfaces.event": "Event",
    "interfaces.model": "Message Model ModelError ModelOptions Prices Reply Request Tool ToolCall Usage",
    "interfaces.reader": "Embedded Image Problem Reader Segment Statement UnreadableError",
    "interfaces.role": "Role Stage",
    "interfaces.rule": "Review Rule",
    "interfaces.sandbox": "CommandResult Sandbox SandboxLimits SandboxSpec Shell",
    "interfaces.survey": "Camp Claim Survey",
    "interfaces.view": "View",
    "runs.result": "Result",
    "views.files": "diff_files read_file",
}

if TYPE_CHECKING:
    from veriharness.api import verify, verify_async
    from veriharness.errors import InputError, VeriHarnessError
    from veriharness.hookspecs import hookimpl
    from veriharness.interfaces.check import Check
    from veriharness.interfaces.event import Event
    from veriharness.interfaces.model import (
        Message,
        Model,
        ModelError,
        ModelOptions,
        Prices,
        Reply,
        Request,
        Tool,
        ToolCall,
        Usage,
    )
    from veriharness.interfaces.reader import (
        Embedded,
        Image,
        Problem,
        Reader,
        Segment,
        Statement,
        UnreadableError,
    )
    from veriharness.interfaces.role import Role, Stage
    from veriharness.interfaces.rule import Review, Rule
    from veriharness.interfaces.sandbox import CommandResult, Sandbox, SandboxLimits, SandboxSpec, Shell
    from veriharness.interfaces.survey import Camp, Claim, Survey
    from veriharness.interfaces.view import View
    from veriharness.runs.result import Result
    from veriharness.views.files import diff_files, read_file
else:

    def __getattr__(name):
        for module, names in _MODULES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def __dir__():
        return __all__


__all__ = [
    "Camp",
    "Check",
    "Claim",
    "CommandResult",
    "Embedded",
    "Event",
    "Image",
    "InputError",
    "Message",
    "Model",
    "ModelError",
    "ModelOptions",
    "Prices",
    "Problem",
    "Reader",
    "Reply",
    "Request",
    "Result",
    "Review",
    "Role",
    "Rule",
    "Sandbox",
    "SandboxLimits",
    "SandboxSpec",
    "Segment",
    "Shell",
    "Stage",
    "Statement",
    "Survey",
    "Tool",
    "ToolCall",
    "UnreadableError",
    "Usage",
    "VeriHarnessError",
    "View",
    "diff_files",
    "hookimpl",
    "read_file",
    "verify",
    "verify_async",
]
