"""The built-in roles."""

from veriharness import Role, hookimpl
from veriharness_plugins.roles.scoring import Scorer, Tally
from veriharness_plugins.roles.surveying import Surveyor
from veriharness_plugins.roles.verification import Adjudicator, Challenger, Checker, Deliverer, Resolver


class Agent(Role):
    """One conversation, from the stage's own `prompt` to its own `output`."""

    name = "agent"


@hookimpl(trylast=True)
def veriharness_roles() -> list[Role]:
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
    ]
