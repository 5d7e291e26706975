"""Prompts and `when` conditions: sandboxed Jinja, in which an undefined name is an error."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from veriharness.errors import VeriHarnessError, suggest

Shape = Mapping[str, "Shape"] | None
"""The keys that a value is known to have; None if any may be there."""


class TemplateError(VeriHarnessError):
    pass


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # A record's field `items` or `values` must win over the dict method of that name.
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


_ENVIRONMENT = _Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
_compiled = lru_cache(maxsize=256)(_ENVIRONMENT.from_string)


def condition_template(expression: str) -> str:
    """A `when` as a template that renders to something only if it holds."""
    bare = expression.strip().removeprefix("{{").removesuffix("}}")
    return f"{{% if {bare} %}}yes{{% endif %}}"


def mentions(template: str, name: str) -> bool:
    return name in meta.find_undeclared_variables(_ENVIRONMENT.parse(template))


def render(template: str, variables: Mapping[str, Any]) -> str:
    try:
        return _compiled(template).render(variables).strip()
    except Exception as error:
        raise TemplateError(f"its template failed: {error}") from error


def check_template(template: str, variables: Mapping[str, Shape]) -> None:
    """Raise for what is sure to fail when rendered: bad syntax, or a name or field that is never there."""
    try:
        tree = _ENVIRONMENT.parse(template)
        _compiled(template)
    except jinja2.TemplateSyntaxError as error:
        raise TemplateError(f"line {error.lineno} of the template: {error.message}") from error
    if list(meta.find_referenced_templates(tree)):
        raise TemplateError("a template cannot load another. Put the text in one file.")
    free = meta.find_undeclared_variables(tree)
    if unknown := sorted(free - variables.keys()):
        raise TemplateError(f"'{unknown[0]}' is undefined. {suggest(unknown[0], variables)}")
    for access in tree.find_all((nodes.Getattr, nodes.Getitem)):
        _shape_of(access, {name: variables[name] for name in free})


def _shape_of(node: nodes.Node, variables: Mapping[str, Shape]) -> Shape:
    if isinstance(node, nodes.Name):
        return variables.get(node.name)
    if isinstance(node, nodes.Getattr):
        field = node.attr
    elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        field = str(node.arg.value)
    else:
        return None
    shape = _shape_of(node.node, variables)
    if shape is None or (field not in shape and hasattr(dict, field)):
        return None
    if field in shape:
        return shape[field]
    if isinstance(node.node, nodes.Name) and node.node.name == "records":
        raise TemplateError(
            f"records.{field} is undefined. Add that stage to `reads`; write records['a-b'] for a name with a dash."
        )
    raise TemplateError(f"line {node.lineno} of the template: no field '{field}'. {suggest(field, shape)}")
