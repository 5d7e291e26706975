"""Every extension point. A plugin is a module or object, named in the entry point group `veriharness`.

Hooks are synchronous and hand over objects. Where two objects have one name, the first wins; the built-ins
answer last, so a plugin's name replaces theirs.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from veriharness.interfaces.event import Event
    from veriharness.interfaces.model import Model, ModelOptions
    from veriharness.interfaces.reader import Reader
    from veriharness.interfaces.role import Role
    from veriharness.interfaces.rule import Rule
    from veriharness.interfaces.sandbox import Sandbox

PROJECT = "veriharness"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec(firstresult=True)
def veriharness_model(name: str, options: ModelOptions) -> Model | None:
    """The model called `name`, or None if it is not yours. Called before anything is spent.

    Raise `InputError` if it is yours and cannot work, say for want of a key.
    """


@hookspec
def veriharness_sandboxes() -> Iterable[Sandbox] | None:
    """Sandboxes, for `--sandbox` and for the automatic choice."""


@hookspec
def veriharness_readers() -> Iterable[Reader] | None:
    """Readers. Each one's format gets views, `read`, diffs and rules."""


@hookspec
def veriharness_roles() -> Iterable[Role] | None:
    """Roles, for a stage's `role`."""


@hookspec
def veriharness_rules() -> Iterable[Rule] | None:
    """Rules, for a protocol's `adjudication.rules`."""


@hookspec
def veriharness_protocol_dirs() -> Iterable[Path] | None:
    """Folders of `NAME.yaml` files, for `--protocol NAME` and `extends`."""


@hookspec
def veriharness_skill_dirs() -> Iterable[Path] | None:
    """Folders that hold one folder a skill. They join the default library."""


@hookspec
def veriharness_event(event: Event) -> None:
    """Observe each event once it is in the journal. It runs in the event loop, so return quickly."""
