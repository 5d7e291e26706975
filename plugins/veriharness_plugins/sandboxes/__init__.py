"""The built-in sandboxes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from veriharness import hookimpl

if TYPE_CHECKING:
    from veriharness import Sandbox


@hookimpl(trylast=True)
def veriharness_sandboxes() -> list[Sandbox]:
    from veriharness_plugins.sandboxes.bubblewrap import Bubblewrap
    from veriharness_plugins.sandboxes.containers import Container
    from veriharness_plugins.sandboxes.landlock import Landlock
    from veriharness_plugins.sandboxes.unconfined import Unconfined

    return [Bubblewrap(), Landlock(), Container("podman", 20), Container("docker", 10), Unconfined()]
