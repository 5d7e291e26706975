"""Loads the plugins and collects what they offer. A broken plugin is reported and skipped."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from veriharness import hookspecs
from veriharness.errors import InputError
from veriharness.interfaces.reader import Reader
from veriharness.shipped import data_path

if TYPE_CHECKING:
    from veriharness.interfaces.event import Event
    from veriharness.interfaces.model import Model, ModelOptions
    from veriharness.interfaces.role import Role
    from veriharness.interfaces.rule import Rule
    from veriharness.interfaces.sandbox import Sandbox

_INTERFACES = {"readers": "Reader", "roles": "Role", "rules": "Rule", "sandboxes": "Sandbox"}
_HOOK_PREFIX = f"{hookspecs.PROJECT}_"


@dataclass(frozen=True)
class Offer:
    """One thing that a plugin gives."""

    plugin: str
    value: Any
    yields: bool
    """The plugin answers last, so it means to be replaced."""


class Registry:
    """The installed plugins, and any that the caller hands over."""

    def __init__(self, plugins: Iterable[object] = (), *, only_readers: bool = False) -> None:
        """Reading a file needs no role, rule or sandbox, and loading them takes longer than most reads."""
        self.warnings: list[str] = []
        self._manager = pluggy.PluginManager(hookspecs.PROJECT)
        self._manager.add_hookspecs(hookspecs)
        for entry in sorted(entry_points(group=hookspecs.PROJECT), key=lambda entry: entry.name):
            name = f"{entry.dist.name}:{entry.name}" if entry.dist else entry.name
            try:
                self._register(entry.load(), name)
            except Exception as error:  # noqa: BLE001 - a plugin can fail in any way
                self._report(name, "was skipped", error)
        for number, plugin in enumerate(plugins, 1):
            name = f"{getattr(plugin, '__name__', type(plugin).__name__)}#{number}"
            try:
                self._register(plugin, name)
            except (pluggy.PluginValidationError, ValueError) as error:
                raise InputError(f"The plugin {name} cannot be used: {error}") from error
        self.offers = {
            kind: {} if only_readers and kind != "readers" else self._by_name(kind) for kind in _INTERFACES
        }
        self.readers: dict[str, Reader] = self._values("readers")
        self.roles: dict[str, Role] = self._values("roles")
        self.rules: dict[str, Rule] = self._values("rules")
        self.sandboxes: dict[str, Sandbox] = self._values("sandboxes")
        self.protocol_dirs = self._folders("protocol_dirs", data_path("protocols"))
        self.skill_dirs = self._folders("skill_dirs", data_path("skills"))
        self._observers = self._implementations("event")

    def model(self, name: str, options: ModelOptions) -> Model:
        model: Model | None = self._manager.hook.veriharness_model(name=name, options=options)
        if model is None:
            raise InputError(f"No plugin knows the model '{name}'. Run `veriharness plugins` to see them.")
        return model

    def notify(self, event: Event) -> None:
        for observer in list(self._observers):
            try:
                observer.function(*[event for _ in observer.argnames])
            except Exception as error:  # noqa: BLE001 - an observer must not cost a paid run
                self._observers.remove(observer)
                self._report(observer.plugin_name, "stopped observing", error)

    def gifts_by_plugin(self) -> dict[str, dict[str, list[str]]]:
        """The hooks that each plugin implements, with the names of what is in use from each."""
        gifts: dict[str, dict[str, list[str]]] = {}
        for name, plugin in self._manager.list_name_plugin():
            hooks = (
                hook.name.removeprefix(_HOOK_PREFIX) for hook in self._manager.get_hookcallers(plugin) or ()
            )
            gifts[name] = {
                hook: [gift for gift, offer in self.offers.get(hook, {}).items() if offer.plugin == name]
                for hook in hooks
            }
        return gifts

    @cached_property
    def code_paths(self) -> list[Path]:
        """The packages that scripts in a sandbox need: the host's and each installed plugin's."""
        names = {__name__, *(entry.module for entry in entry_points(group=hookspecs.PROJECT))}
        paths: set[Path] = set()
        for module in filter(None, (sys.modules.get(name.partition(".")[0]) for name in names)):
            paths.update(Path(place).resolve() for place in getattr(module, "__path__", [module.__file__]))
        return sorted(paths)

    def _register(self, plugin: object, name: str) -> None:
        try:
            self._manager.register(plugin, name)
            self._manager.check_pending()
        except pluggy.PluginValidationError:
            self._manager.unregister(name=name)
            raise

    def _report(self, plugin: str, consequence: str, error: Exception) -> None:
        self.warnings.append(f"The plugin {plugin} {consequence}: {type(error).__name__}: {error}")

    def _implementations(self, hook: str) -> list[pluggy.HookImpl]:
        """In pluggy's order of calling. Calling them one by one keeps a fault to its own plugin."""
        return list(reversed(getattr(self._manager.hook, _HOOK_PREFIX + hook).get_hookimpls()))

    def _collect(self, hook: str) -> Iterator[Offer]:
        for implementation in self._implementations(hook):
            try:
                values = [_checked(hook, value) for value in implementation.function() or ()]  # type: ignore[attr-defined]
            except Exception as error:  # noqa: BLE001 - a plugin can fail in any way
                self._report(implementation.plugin_name, f"gave no {hook}", error)
            else:
                yield from (Offer(implementation.plugin_name, v, implementation.trylast) for v in values)

    def _by_name(self, kind: str) -> dict[str, Offer]:
        offers: dict[str, Offer] = {}
        for offer in self._collect(kind):
            winner = offers.setdefault(offer.value.name, offer)
            if winner is not offer and not offer.yields:
                self.warnings.append(
                    f"{winner.plugin} and {offer.plugin} both give '{offer.value.name}' among their {kind}; "
                    "the first is used."
                )
        return offers

    def _values(self, kind: str) -> dict[str, Any]:
        return {name: offer.value for name, offer in self.offers[kind].items()}

    def _folders(self, hook: str, shipped: Path) -> list[Path]:
        return [*(offer.value for offer in self._collect(hook)), shipped]


def _checked(hook: str, value: Any) -> Any:
    if hook not in _INTERFACES:
        if not Path(value).is_dir():
            raise NotADirectoryError(value)
        return Path(value)
    if not isinstance(value, getattr(import_module(hookspecs.PROJECT), _INTERFACES[hook])):
        raise TypeError(f"{value!r} is not an instance of veriharness.{_INTERFACES[hook]}")
    if not getattr(value, "name", None):
        raise TypeError(f"{type(value).__name__} has no name")
    if isinstance(value, Reader) and isinstance(getattr(value, "patterns", ""), str):
        raise TypeError(f"{type(value).__name__}.patterns must be a list of globs")
    return value
