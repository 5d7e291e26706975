"""The checks that span a protocol's stages. All run before the first model call."""

from itertools import pairwise

from veriharness.errors import suggest
from veriharness.protocol.plan import Plan, StagePlan
from veriharness.protocol.records import Schema
from veriharness.protocol.source import Source
from veriharness.protocol.templates import Shape, TemplateError, check_template, condition_template

POOL_ITEMS = ("rollouts", "pairs")


def list_path(for_each: str) -> list[str]:
    """A `for_each` that names a list in a record, as the stage and the keys under it."""
    return for_each.removeprefix("records.").split(".")


def validate_plan(plan: Plan, source: Source) -> None:
    for stage in plan.stages.values():
        _check_fan_out(plan, stage, source)
        _check_templates(plan, stage, source)
    _check_contexts(plan, source)
    _check_decision(plan, source)
    _check_delivery(plan, source)
    _check_acceptance(plan, source)


def _check_contexts(plan: Plan, source: Source) -> None:
    for name, spec in plan.protocol.contexts.items():
        if name not in plan.contexts and (spec.model or spec.sandbox):
            raise source.error(
                ("contexts", name), "no stage here uses a model, so it takes no alias. Remove it."
            )
    for context in plan.contexts.values():
        for earlier, later in pairwise(context.stages):
            if earlier.spec.fans_out or later.spec.fans_out:
                raise source.error(
                    ("stages", later.name, "context"),
                    f"'{earlier.name}' and '{later.name}' share a context, but with `for_each` or `repeat` "
                    "each item gets a fresh one. Give them separate contexts.",
                )
            if earlier.name not in later.after:
                raise source.error(
                    ("stages", later.name, "context"),
                    f"'{earlier.name}' and '{later.name}' share the context '{context.name}', so one must "
                    f"come first. Add `reads: [{earlier.name}]`.",
                )
        if (
            "out" in context.spec.sees
            and not context.delivers
            and plan.delivery not in context.stages[0].after
        ):
            raise source.error(
                ("contexts", context.name, "sees"),
                f"`out` exists only after delivery. Make '{context.stages[0].name}' read a stage that delivers.",
            )


def _check_fan_out(plan: Plan, stage: StagePlan, source: Source) -> None:
    key = ("stages", stage.name, "for_each" if stage.spec.for_each else "repeat")
    if stage.spec.fans_out and stage.name in (plan.decision, plan.delivery):
        raise source.error(key, "a stage that decides or delivers runs once. Fan out in one that it reads.")
    if stage.spec.for_each is None or stage.spec.for_each in POOL_ITEMS:
        return
    read, *fields = list_path(stage.spec.for_each)
    if read not in stage.spec.reads:
        raise source.error(
            key,
            f"'{read}' is not a stage that this one reads. Write rollouts, pairs, or STAGE.FIELD with STAGE "
            "in `reads`.",
        )
    shape = plan.stages[read].shape
    schema: Schema = {"type": "array"} if plan.stages[read].spec.fans_out else shape.schema
    for field in fields:
        if schema.get("type") == "array":
            raise source.error(key, f"a list has no field '{field}'. End the path at the list.")
        if "properties" in schema and field not in schema["properties"]:
            raise source.error(key, f"no field '{field}'. {suggest(field, schema['properties'])}")
        schema = shape.resolve(schema.get("properties", {}).get(field))
    if "array" not in schema.get("type", "array"):
        raise source.error(key, f"{stage.spec.for_each} is not a list. Name a field of type array.")


def _check_templates(plan: Plan, stage: StagePlan, source: Source) -> None:
    variables: dict[str, Shape] = {
        "task": dict.fromkeys(("name", "spec")),
        "rollouts": None,
        "options": dict.fromkeys(stage.options.model_dump()),
        "records": {read: _fields(plan.stages[read]) for read in stage.spec.reads},
    }
    if stage.spec.for_each is not None:
        variables["item"] = None
    templates = {
        "when": (condition_template(str(stage.spec.when)), variables),
        # A role's own prompt serves stages with and without `for_each`.
        "prompt": (stage.prompt or "", variables if stage.spec.prompt else variables | {"item": None}),
    }
    for key, (template, known) in templates.items():
        try:
            check_template(template, known)
        except TemplateError as error:
            raise source.error(("stages", stage.name, key), str(error)) from error


def _fields(stage: StagePlan) -> Shape:
    is_open = stage.shape.schema.get("additionalProperties", False) is not False
    return (
        None
        if stage.spec.fans_out or is_open or not stage.shape.fields
        else dict.fromkeys(stage.shape.fields)
    )


def _check_decision(plan: Plan, source: Source) -> None:
    key = ("adjudication", "decision")
    if plan.decision is None:
        return
    if plan.decision not in plan.stages:
        raise source.error(key, f"no stage '{plan.decision}'. {suggest(plan.decision, plan.stages)}")
    if "base" not in plan.stages[plan.decision].shape.fields:
        raise source.error(
            key, f"the record of '{plan.decision}' has no `base`. Add it to that stage's `output`."
        )
    if not plan.outcomes:
        raise source.error(
            ("adjudication", "outcomes"), "no stage delivers, so allow `selected`, or add one."
        )


def _check_delivery(plan: Plan, source: Source) -> None:
    for stage in plan.stages.values():
        if not stage.role.delivers:
            continue
        key = ("stages", stage.name)
        if stage.name != plan.delivery:
            raise source.error(key, f"'{plan.delivery}' delivers too, and only one stage may. Remove one.")
        if not stage.role.uses_model or "bash" not in plan.contexts[stage.context].spec.tools:
            raise source.error(
                key, "a stage that delivers needs the tool `bash`. Add it to the context's `tools`."
            )
        if plan.decision and plan.decision not in stage.after:
            raise source.error((*key, "reads"), f"delivery follows the decision. Add '{plan.decision}'.")
        if not plan.decision and "rebuilt" not in plan.outcomes:
            raise source.error(
                ("adjudication", "outcomes"),
                "with no `decision` there is no base. Name one, or allow `rebuilt`.",
            )


def _check_acceptance(plan: Plan, source: Source) -> None:
    key, name = ("adjudication", "acceptance"), plan.protocol.adjudication.acceptance
    if name is None:
        return
    if name not in plan.stages:
        raise source.error(key, f"no stage '{name}'. {suggest(name, plan.stages)}")
    stage = plan.stages[name]
    if plan.delivery not in stage.after or stage.spec.fans_out:
        raise source.error(
            key, f"'{name}' must run once, after a stage that delivers. Add that one to its `reads`."
        )
    if "accept" not in stage.shape.fields:
        raise source.error(key, f"the record of '{name}' has no `accept`. Add it to that stage's `output`.")
