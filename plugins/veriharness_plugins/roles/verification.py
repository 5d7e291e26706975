"""The verifying roles. Each is one conversation, so each is a prompt and a record."""

from pathlib import Path

from veriharness import Role
from veriharness_plugins.roles.records import Acceptance, Challenges, Decision, Delivery, Resolution, Strict


class Guidance(Strict):
    guided: bool = False
    """The stage reads a survey, and is told how to start from it."""


class Resolver(Role):
    """Settles the claims on which the rollouts differ."""

    name = "resolver"
    Options = Guidance
    Record = Resolution
    prompt = Path("prompts/resolver.md")


class Challenger(Role):
    """Tests the claims on which they agree."""

    name = "challenger"
    Options = Guidance
    Record = Challenges
    prompt = Path("prompts/challenger.md")


class Adjudicator(Role):
    """Names a base, a plan of changes and the unresolved claims."""

    name = "adjudicator"
    Record = Decision
    prompt = Path("prompts/adjudicator.md")


class Deliverer(Role):
    """Carries out the plan on a copy of the base."""

    name = "deliverer"
    Record = Delivery
    prompt = Path("prompts/deliverer.md")
    delivers = True


class Checker(Role):
    """Checks a revision against its plan, in a context that did not make it."""

    name = "checker"
    Record = Acceptance
    prompt = Path("prompts/checker.md")
