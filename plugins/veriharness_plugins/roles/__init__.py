"""The built-in roles."""

from typing import TYPE_CHECKING

from veriharness import hookimpl

if TYPE_CHECKING:
    from veriharness import Role


@hookimpl(trylast=True)
def veriharness_roles() -> list["Role"]:
    # Imported here, so that reading a file does not load pydantic.
    from veriharness_plugins.roles.agent import Agent
    from veriharness_plugins.roles.mechanical import FewestFaults, Mechanic
    from veriharness_plugins.roles.scoring import Scorer, Tally
    from veriharness_plugins.roles.surveying import Surveyor
    from veriharness_plugins.roles.verification import Adjudicator, Challenger, Checker, Deliverer, Resolver

    return [
        Agent(),
        Resolver(),
        Challenger(),
        Adjudicator(),
        Deliverer(),
        Checker(),
        Scorer(),
        Tally(),
        Surveyor(),
        Mechanic(),
        FewestFaults(),
    ]
