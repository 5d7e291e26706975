"""Check several agent outputs against the task's own files, and get one better deliverable with evidence.

The names in `__all__` and those of `veriharness.testing` are the public API. All else is internal.
"""

from veriharness.errors import InputError, VeriHarnessError
from veriharness.hookspecs import hookimpl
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
from veriharness.interfaces.reader import Embedded, Image, Problem, Reader, Segment, UnreadableError
from veriharness.interfaces.role import Role, Stage
from veriharness.interfaces.rule import Review, Rule
from veriharness.interfaces.sandbox import CommandResult, Sandbox, SandboxLimits, SandboxSpec, Shell
from veriharness.interfaces.view import View

__all__ = [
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
    "Review",
    "Role",
    "Rule",
    "Sandbox",
    "SandboxLimits",
    "SandboxSpec",
    "Segment",
    "Shell",
    "Stage",
    "Tool",
    "ToolCall",
    "UnreadableError",
    "Usage",
    "VeriHarnessError",
    "View",
    "hookimpl",
]
