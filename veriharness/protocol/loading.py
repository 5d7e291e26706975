"""Finds a protocol's file, and merges it into those that it extends."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from veriharness.errors import InputError, suggest
from veriharness.protocol.models import VERSION
from veriharness.protocol.source import KeyPath, Source, parse_yaml
from veriharness.text import read_text

_SUFFIXES = (".yaml", ".yml")
_NAMED_COLLECTIONS = (("stages",), ("contexts",), ("adjudication", "rules"))


def protocol_files(folders: Sequence[Path]) -> dict[str, Path]:
    """Every named protocol. The first folder that has a name wins."""
    files = (file for folder in reversed(folders) for file in folder.iterdir() if file.suffix in _SUFFIXES)
    return dict(sorted({file.stem: file for file in files}.items()))


def load_protocol(reference: str, folders: Sequence[Path]) -> Source:
    """The protocol with `extends` merged and prompt files read, so that it stands alone."""
    return _load(_find(reference, Path(), folders), folders, ())


def _find(reference: str, beside: Path, folders: Sequence[Path]) -> Path:
    named = protocol_files(folders)
    if reference in named:
        return named[reference]
    file = beside / reference
    if file.is_file():
        return file
    if file.suffix or file.name != reference:
        raise InputError(f"The protocol file {file} does not exist. Check the path.")
    raise InputError(f"Unknown protocol '{reference}'. {suggest(reference, named)}")


def _load(file: Path, folders: Sequence[Path], extended_by: tuple[Path, ...]) -> Source:
    source = parse_yaml(read_text(file), file)
    version = source.data.get("version")
    if type(version) is not int or version != VERSION:
        newer = type(version) is int and version > VERSION
        raise source.error(
            ("version",), "upgrade VeriHarness to read it." if newer else "write `version: 1`."
        )
    source.data.setdefault("name", file.stem)
    _read_prompt_files(source, file)
    parent = Source({})
    if (reference := source.data.pop("extends", None)) is not None:
        try:
            parent_file = _find(str(reference), file.parent, folders)
        except InputError as error:
            raise source.error(("extends",), str(error)) from error
        if parent_file.resolve() in (chain := (*extended_by, file.resolve())):
            raise source.error(("extends",), f"{parent_file} would extend itself. Remove one `extends`.")
        parent = _load(parent_file, folders, chain)
    return Source(_merge(parent.data, source.data, (), source), parent.places | source.places)


def _read_prompt_files(source: Source, file: Path) -> None:
    stages = source.data.get("stages")
    for name, stage in stages.items() if isinstance(stages, dict) else ():
        if not isinstance(stage, dict) or "prompt_file" not in stage:
            continue
        key = ("stages", name, "prompt_file")
        reference = stage.pop("prompt_file")
        if reference is None:
            stage.setdefault("prompt", None)
            continue
        if stage.get("prompt") is not None:
            raise source.error(key, "the stage has a `prompt` too. Keep one.")
        try:
            stage["prompt"] = read_text(file.parent / str(reference))
        except InputError as error:
            raise source.error(key, str(error)) from error
        source.places["stages", name, "prompt"] = (file.parent / str(reference), 1)


def _merge(target: Any, patch: Any, key: KeyPath, source: Source) -> Any:
    """JSON Merge Patch (RFC 7386), but for a stage's `output`, which is replaced whole."""
    if not isinstance(patch, dict) or (key[:1], key[2:]) == (("stages",), ("output",)):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is not None:
            merged[name] = _merge(merged.get(name), value, (*key, name), source)
        elif name in merged:
            del merged[name]
        elif key in _NAMED_COLLECTIONS:
            fix = f"{suggest(name, merged)} " if merged else ""
            raise source.error(
                (*key, name), f"null removes, and there is none to remove. {fix}To add it, write {{}}."
            )
    return merged
