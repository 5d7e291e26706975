"""Turns a protocol into a plan: binds its roles and rules, and orders its stages."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from pydantic import BaseModel

from veriharness.errors import suggest
from veriharness.interfaces.role import Role
from veriharness.interfaces.rule import Rule
from veriharness.protocol.faults import known_keys, validated
from veriharness.protocol.loading import load_protocol
from veriharness.protocol.models import ContextSpec, Protocol, StageSpec
from veriharness.protocol.plan import ContextPlan, Plan, StagePlan
from veriharness.protocol.records import RecordError, RecordShape
from veriharness.protocol.source import KeyPath, Source
from veriharness.protocol.validation import validate_plan
from veriharness.registry import Registry
from veriharness.shipped import data_path
from veriharness.text import read_text


def plan_protocol(reference: str, registry: Registry) -> Plan:
    source = load_protocol(reference, registry.protocol_dirs)
    protocol = validated(Protocol, source.data, source)
    stages: dict[str, StagePlan] = {}
    for name in _order(protocol, source):
        spec = protocol.stages[name]
        after = frozenset(spec.reads).union(*(stages[read].after for read in spec.reads))
        stages[name] = _plan_stage(name, spec, after, registry, source)
    plan = Plan(
        protocol=protocol,
        stages=stages,
        contexts={context.name: context for context in _plan_contexts(protocol, stages, source)},
        rules=list(_bind_rules(protocol, registry, source)),
        delivery=next((name for name, stage in stages.items() if stage.role.delivers), None),
    )
    validate_plan(plan, source)
    return plan


def _order(protocol: Protocol, source: Source) -> list[str]:
    for name, stage in protocol.stages.items():
        for read in stage.reads:
            if read not in protocol.stages:
                raise source.error(
                    ("stages", name, "reads"), f"no stage '{read}'. {suggest(read, protocol.stages)}"
                )
    try:
        return list(TopologicalSorter({name: s.reads for name, s in protocol.stages.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise source.error(
            ("stages", cycle[0], "reads"), f"a cycle: {' reads '.join(cycle)}. Remove one of these `reads`."
        ) from error


def _plan_stage(
    name: str, spec: StageSpec, after: frozenset[str], registry: Registry, source: Source
) -> StagePlan:
    key = ("stages", name)
    role = registry.roles.get(spec.role)
    if role is None:
        raise source.error((*key, "role"), _unknown("role", spec.role, registry))
    record = role.Record if spec.output is None else spec.output
    if record is None:
        raise source.error(key, f"the role '{role.name}' needs an `output` schema. Add one.")
    try:
        shape = RecordShape(record)
    except RecordError as error:
        raise source.error((*key, "output"), str(error)) from error
    prompt = spec.prompt or _role_prompt(role)
    if prompt is None and type(role).run is Role.run:
        raise source.error(key, f"the role '{role.name}' needs a `prompt` or a `prompt_file`. Add one.")
    return StagePlan(
        name=name,
        spec=spec,
        role=role,
        options=_options(role.Options, spec.options, source, (*key, "with")),
        shape=shape,
        prompt=prompt,
        context=spec.context or name,
        after=after,
    )


def _role_prompt(role: Role) -> str | None:
    return read_text(data_path("protocols") / role.prompt) if isinstance(role.prompt, Path) else role.prompt


def _options(model: type[BaseModel], given: dict[str, object], source: Source, key: KeyPath) -> BaseModel:
    # By default pydantic ignores an unknown key, and a plugin's author may not have changed that.
    if model.model_config.get("extra") != "allow":
        for name in sorted(given.keys() - known_keys(model).keys()):
            raise source.error((*key, name), f"unknown option. {suggest(name, known_keys(model))}")
    return validated(model, given, source, key)


def _plan_contexts(protocol: Protocol, stages: dict[str, StagePlan], source: Source) -> Iterator[ContextPlan]:
    names = dict.fromkeys(stage.context for stage in stages.values())
    for unused in sorted(protocol.contexts.keys() - names):
        raise source.error(("contexts", unused), f"no stage runs in this context. {suggest(unused, names)}")
    for name in names:
        if members := [stage for stage in stages.values() if stage.context == name and stage.role.uses_model]:
            yield ContextPlan(name=name, spec=protocol.contexts.get(name, ContextSpec()), stages=members)


def _bind_rules(protocol: Protocol, registry: Registry, source: Source) -> Iterator[tuple[Rule, BaseModel]]:
    for name, options in protocol.adjudication.rules.items():
        key = ("adjudication", "rules", name)
        if name not in registry.rules:
            raise source.error(key, _unknown("rule", name, registry))
        yield registry.rules[name], _options(registry.rules[name].Options, options, source, key)


def _unknown(kind: str, name: str, registry: Registry) -> str:
    fix = f"unknown {kind} '{name}'. {suggest(name, registry.offers[f'{kind}s'])} Or install the plugin that has it."
    return "\n".join([fix, *registry.warnings])
