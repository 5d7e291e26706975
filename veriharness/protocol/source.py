"""YAML read with the file and line of every key, so that an error can point at it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from veriharness.errors import InputError

KeyPath = tuple[str | int, ...]
MAX_VALUES = 100_000
MAX_DEPTH = 50

_TAG = "tag:yaml.org,2002:"
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    """Reads scalars as editors do, by YAML 1.2: `no`, `12:30` and `2024-01-31` are text."""

    yaml_implicit_resolvers = {}  # noqa: RUF012 - PyYAML's own way to start from none


class _Dumper(yaml.SafeDumper):
    """Quotes the text that `_Loader`, or a YAML 1.1 reader, would take for something else."""


for _kind, _pattern in _PLAIN_SCALARS.items():
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), None)


@dataclass
class Source:
    """A mapping, and where each of its keys was written."""

    data: dict[str, Any]
    places: dict[KeyPath, tuple[Path, int]] = field(default_factory=dict)

    def locate(self, key: Sequence[str | int]) -> str:
        known = next(tuple(key[:end]) for end in range(len(key), -1, -1) if tuple(key[:end]) in self.places)
        file, line = self.places[known]
        return f"{file}:{line}: {'.'.join(map(str, key))}" if key else f"{file}:{line}"

    def error(self, key: Sequence[str | int], message: str) -> InputError:
        return InputError(f"{self.locate(key)}: {message}")


def dump_yaml(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=110)


def parse_yaml(text: str, file: Path) -> Source:
    source = Source({}, {(): (file, 1)})
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise source.error((), "expected keys and values, such as `name: mine`.")
        source.data = _build(loader, root, (), source)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(
            f"{file}:{line}: invalid YAML: {cause}. Indent with spaces, and quote text that holds ': ' "
            "or starts with * or {."
        ) from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{file}: invalid YAML: {error}") from error
    return source


def _build(loader: _Loader, node: yaml.Node, key: KeyPath, source: Source) -> Any:
    if len(key) > MAX_DEPTH or len(source.places) > MAX_VALUES:
        raise source.error(key[:2], f"past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels.")
    if isinstance(node, yaml.ScalarNode):
        if node.tag.removeprefix(_TAG) not in ("str", "null", "bool", "int", "float"):
            raise source.error(key, f"the tag {node.tag} is not supported. Write plain text or a number.")
        return loader.construct_object(node)
    file = source.places[()][0]
    if isinstance(node, yaml.SequenceNode):
        source.places.update(
            {(*key, n): (file, item.start_mark.line + 1) for n, item in enumerate(node.value)}
        )
        return [_build(loader, item, (*key, n), source) for n, item in enumerate(node.value)]
    built: dict[str, Any] = {}
    for name_node, value_node in node.value:
        if not isinstance(name_node, yaml.ScalarNode):
            raise source.error(key, "a key must be plain text. Quote a value that starts with {.")
        name, first = name_node.value, source.places.get((*key, name_node.value))
        source.places[(*key, name)] = (file, name_node.start_mark.line + 1)
        if first:
            raise source.error((*key, name), f"duplicate key; the first is on line {first[1]}. Keep one.")
        built[name] = _build(loader, value_node, (*key, name), source)
    merged = built.pop("<<", [])
    for defaults in merged if isinstance(merged, list) else [merged]:
        if not isinstance(defaults, dict):
            raise source.error((*key, "<<"), "only a mapping can be merged.")
        built = defaults | built
    return built
