"""Binds each context to the caller's model and sandbox, before anything is spent."""

import math
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

from veriharness.defaults import DEFAULT_ALIAS, MODEL_VARIABLE
from veriharness.errors import InputError, suggest
from veriharness.interfaces.model import Model, ModelOptions
from veriharness.interfaces.sandbox import Sandbox, SandboxSpec
from veriharness.protocol.plan import Plan
from veriharness.registry import Registry

T = TypeVar("T")


def by_alias(value: T | Mapping[str, T] | None) -> dict[str, T]:
    if value is None:
        return {}
    return dict(value) if isinstance(value, Mapping) else {DEFAULT_ALIAS: value}


def _aliases(plan: Plan, kind: Literal["model", "sandbox"], bound: Mapping[str, object]) -> dict[str, str]:
    """Each context's alias: the one that it names, else its own name if that is bound, else the default."""
    named: dict[str, str | None] = {name: getattr(c.spec, kind) for name, c in plan.contexts.items()}
    known = {DEFAULT_ALIAS, *(alias or name for name, alias in named.items())}
    for alias in sorted(bound.keys() - known):
        raise InputError(
            f"The protocol {plan.protocol.name} has no {kind} alias '{alias}'. {suggest(alias, known)}"
        )
    for name, wanted in named.items():
        if wanted not in (None, DEFAULT_ALIAS) and wanted not in bound:
            raise InputError(
                f"The context '{name}' asks for the {kind} '{wanted}'. Add --{kind} {wanted}=NAME."
            )
    return {name: alias or (name if name in bound else DEFAULT_ALIAS) for name, alias in named.items()}


def bind_models(
    plan: Plan,
    models: Mapping[str, str | Model],
    options: ModelOptions | Mapping[str, ModelOptions],
    api_base: str | Mapping[str, str] | None,
    registry: Registry,
) -> dict[str, Model]:
    """A model for each context. Options and an address given without an alias are for all."""
    aliases = _aliases(plan, "model", models)
    for given in (options, api_base):
        for alias in sorted(given.keys() - {DEFAULT_ALIAS, *models}) if isinstance(given, Mapping) else ():
            raise InputError(f"There are settings for '{alias}', but no model. Add --model {alias}=MODEL.")
    built: dict[str, Model] = {}
    for alias in dict.fromkeys(aliases.values()):
        model = models.get(alias)
        if not model:
            raise InputError(
                f"No model was given. Add --model PROVIDER/NAME, or set {MODEL_VARIABLE}. "
                "Only --protocol offline needs none."
            )
        own = options.get(alias, ModelOptions()) if isinstance(options, Mapping) else options
        address = api_base.get(alias) if isinstance(api_base, Mapping) else api_base
        own = replace(own, api_base=own.api_base or address)
        built[alias] = registry.model(model, own) if isinstance(model, str) else model
    return {context: built[alias] for context, alias in aliases.items()}


def require_prices(models: Mapping[str, Model], max_cost: float | None) -> None:
    if max_cost is None:
        return
    if not 0 < max_cost < math.inf:
        raise InputError(f"--max-cost must be more than 0 dollars, not {max_cost}.")
    for model in models.values():
        if model.prices is None:
            raise InputError(
                f"The price of {model.name} is unknown, so --max-cost cannot be kept. "
                "Add --price IN,OUT (dollars for a million tokens), or leave the limit out."
            )


def bind_sandboxes(
    plan: Plan, names: Mapping[str, str], image: str | None, registry: Registry
) -> dict[str, Sandbox]:
    """A sandbox for each context that has bash."""
    aliases = {
        c: alias
        for c, alias in _aliases(plan, "sandbox", names).items()
        if "bash" in plan.contexts[c].spec.tools
    }
    chosen = {
        alias: choose_sandbox(names.get(alias), image, registry)
        for alias in dict.fromkeys([*aliases.values(), *names])
    }
    if image and chosen and not any(sandbox.takes_image for sandbox in chosen.values()):
        fit = [name for name, sandbox in registry.sandboxes.items() if sandbox.takes_image]
        raise InputError(f"--image needs a sandbox that runs images ({', '.join(fit)}). Leave --sandbox out.")
    return {context: chosen[alias] for context, alias in aliases.items()}


def _named_sandbox(name: str, registry: Registry) -> Sandbox:
    if name not in registry.sandboxes:
        raise InputError(f"Unknown sandbox '{name}'. {suggest(name, registry.sandboxes)}")
    return registry.sandboxes[name]


def sandbox_warnings(sandboxes: Mapping[str, Sandbox]) -> Iterator[str]:
    for sandbox in {sandbox.name: sandbox for sandbox in sandboxes.values()}.values():
        if caveats := sandbox.caveats():
            yield f"Limits of the sandbox {sandbox.name}: {'; '.join(caveats)}."


def ranked_sandboxes(registry: Registry, *, for_image: bool) -> list[Sandbox]:
    """Those that may be chosen without being named, best first."""
    fit = (s for s in registry.sandboxes.values() if s.priority is not None and s.takes_image == for_image)
    return sorted(fit, key=lambda sandbox: -(sandbox.priority or 0))


def choose_sandbox(name: str | None, image: str | None, registry: Registry) -> Sandbox:
    candidates = (
        [_named_sandbox(name, registry)] if name else ranked_sandboxes(registry, for_image=bool(image))
    )
    reasons = []
    for sandbox in candidates:
        if sandbox.takes_image and not image:
            raise InputError(f"The sandbox {sandbox.name} runs commands in an image. Add --image IMAGE.")
        if (reason := sandbox.unavailable()) is None:
            return sandbox
        reasons.append(f"  {sandbox.name}: {reason}")
    if name:
        raise InputError(f"The sandbox that you named does not work here.\n{reasons[0]}")
    elsewhere = (
        ""
        if image or sys.platform == "linux"
        else "On this system, use Docker or podman with --image IMAGE. "
    )
    raise InputError(
        "\n".join(["No sandbox works here, and the model's commands need one.", *reasons])
        + f"\n{elsewhere}--sandbox none runs them with all your rights, on your own responsibility."
    )


async def try_image(sandboxes: Mapping[str, Sandbox], image: str | None) -> None:
    """A missing image must show before the first model call, not at the first command."""
    for sandbox in {sandbox for sandbox in sandboxes.values() if sandbox.takes_image}:
        with tempfile.TemporaryDirectory() as root:
            await sandbox.open(SandboxSpec(root=Path(root), image=image)).close()
