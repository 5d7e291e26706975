"""What works on this machine, and the fix for what does not."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from veriharness.defaults import MODEL_VARIABLE
from veriharness.engine.bindings import ranked_sandboxes
from veriharness.errors import InputError
from veriharness.interfaces.model import ModelOptions
from veriharness.registry import Registry


@dataclass(frozen=True)
class Diagnosis:
    state: Literal["ok", "missing", "broken"]
    """`missing` is for what one can do without."""
    subject: str
    detail: str


def examine(
    registry: Registry, model: str | None, options: ModelOptions, *, containers: bool
) -> Iterator[Diagnosis]:
    yield from (Diagnosis("broken", "plugin", warning) for warning in registry.warnings)
    yield from _sandboxes(registry, containers=containers)
    yield from _programs(registry)
    yield _model(registry, model, options)


def _sandboxes(registry: Registry, *, containers: bool) -> Iterator[Diagnosis]:
    works = False
    for sandbox in ranked_sandboxes(registry, for_image=containers):
        if reason := sandbox.unavailable():
            yield Diagnosis("missing", f"sandbox {sandbox.name}", reason)
            continue
        use = f"Used with --sandbox {sandbox.name}." if works else "Used unless you name another."
        limits = f" Limits: {'; '.join(caveats)}." if (caveats := sandbox.caveats()) else ""
        yield Diagnosis("ok", f"sandbox {sandbox.name}", use + limits)
        works = True
    if not works:
        other = "" if containers else " Or use a container: `veriharness doctor --containers`."
        yield Diagnosis("broken", "sandbox", f"None works, so `verify` will stop. Apply a fix above.{other}")


def _programs(registry: Registry) -> Iterator[Diagnosis]:
    advice = {name: text for reader in registry.readers.values() for name, text in reader.programs.items()}
    for name, text in sorted(advice.items()):
        path = shutil.which(name)
        yield Diagnosis("ok" if path else "missing", f"program {name}", path or text)


def _model(registry: Registry, name: str | None, options: ModelOptions) -> Diagnosis:
    if not name:
        return Diagnosis(
            "missing", "model", f"Set {MODEL_VARIABLE}=PROVIDER/NAME and the provider's key, or pass --model."
        )
    try:
        model = registry.model(name, options)
    except InputError as error:
        return Diagnosis("broken", f"model {name}", str(error))
    window = f"{model.window:,} tokens" if model.window else "unknown (give --window)"
    prices = model.prices
    price = (
        f"${prices.input:g} in, ${prices.output:g} out a million tokens"
        if prices
        else "unknown (give --price)"
    )
    return Diagnosis("ok", f"model {name}", f"Set up, though not called. Window: {window}. Price: {price}.")
