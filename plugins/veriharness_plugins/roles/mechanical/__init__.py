"""Judging a pool with no model: the faults that a program can find, and the rollout that has the fewest."""

from veriharness_plugins.roles.mechanical.choice import FewestFaults
from veriharness_plugins.roles.mechanical.mechanic import Mechanic

__all__ = ["FewestFaults", "Mechanic"]
