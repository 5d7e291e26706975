"""The role that a protocol defines for itself."""

from veriharness import Role


class Agent(Role):
    """One conversation, from the stage's own `prompt` to its own `output`."""

    name = "agent"
