"""The built-in sandboxes."""

from veriharness import Sandbox, hookimpl


@hookimpl(trylast=True)
def veriharness_sandboxes() -> list[Sandbox]:
    from veriharness_plugins.sandboxes.bubblewrap import Bubblewrap
    from veriharness_plugins.sandboxes.containers import Container
    from veriharness_plugins.sandboxes.landlock import Landlock
    from veriharness_plugins.sandboxes.unconfined import Unconfined

    return [Bubblewrap(), Landlock(), Container("podman", 20), Container("docker", 10), Unconfined()]
