"""Skill libraries in the Agent Skills format, and which skills a stage gets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from veriharness.errors import InputError
from veriharness.protocol.faults import validated
from veriharness.protocol.plan import Plan
from veriharness.protocol.source import parse_yaml
from veriharness.registry import Registry
from veriharness.task.model import TaskFile
from veriharness.task.walk import Walker
from veriharness.text import read_text
from veriharness.views.catalog import matches

NO_SKILLS = "none"
_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


class _Metadata(BaseModel):
    applies_to: str | list[str] = Field(default="", alias="applies-to")


class _FrontMatter(BaseModel):
    """Other keys are for other programs, so that a skill written for one mounts unchanged."""

    name: str = Field(max_length=64)
    description: str = Field(min_length=1, max_length=1024)
    metadata: _Metadata | None = None


@dataclass(frozen=True, kw_only=True)
class Skill:
    name: str
    description: str
    applies_to: Sequence[str]
    """Globs for file names. With none, it applies to every task."""
    body: str
    folder: Path
    files: Sequence[TaskFile]


def load_library(choice: str | Path | None, registry: Registry) -> dict[str, Skill]:
    """The default library for None, no skills for `none`, else those in the folder given."""
    if choice == NO_SKILLS:
        return {}
    if choice is None:
        folders = [skill for library in reversed(registry.skill_dirs) for skill in _skill_folders(library)]
    elif not Path(choice).is_dir():
        raise InputError(f"The skills folder {choice} does not exist. Give a folder, or `none`.")
    else:
        folders = _skill_folders(Path(choice))
    return dict(sorted({skill.name: skill for skill in map(_load_skill, folders)}.items()))


def _skill_folders(library: Path) -> list[Path]:
    if (library / "SKILL.md").is_file():
        return [library]
    if stray := next(library.glob("*.md"), None) if not any(library.glob("*/SKILL.md")) else None:
        raise InputError(f"{library} holds no skill. Move a text such as {stray.name} to <name>/SKILL.md.")
    return [entry for entry in sorted(library.iterdir()) if entry.is_dir() and entry.name[0] not in "._"]


def _load_skill(folder: Path) -> Skill:
    file = folder / "SKILL.md"
    if not file.is_file():
        raise InputError(f"{folder} has no SKILL.md. Add one, or move the folder out of the library.")
    found = _FRONT_MATTER.fullmatch(read_text(file))
    if not found:
        raise InputError(f"{file}:1: a skill starts with `name` and `description` between two lines of ---.")
    source = parse_yaml(found[1], file)
    front = validated(_FrontMatter, source.data, source)
    if not _NAME.fullmatch(front.name):
        raise source.error(("name",), "use lower-case letters, digits and single hyphens.")
    if front.name != folder.resolve().name and front.name != folder.name:
        raise source.error(("name",), f"it must be its folder's name, '{folder.resolve().name}'. Rename one.")
    walker = Walker([folder])
    walker.add(folder, f"skills/{front.name}", "spec")
    globs = front.metadata.applies_to if front.metadata else []
    return Skill(
        name=front.name,
        description=front.description,
        applies_to=re.findall(r"[^\s,;]+", globs) if isinstance(globs, str) else globs,
        body=found[2].strip(),
        folder=folder,
        files=[file for path, file in walker.files().items() if "/__pycache__/" not in path],
    )


def select_skills(library: Mapping[str, Skill], globs: Sequence[str], paths: Iterable[str]) -> list[Skill]:
    """The skills that a stage asks for and that apply to one of the files it sees."""
    names = {path.rpartition("/")[2] for path in paths}
    return [
        skill
        for skill in library.values()
        if matches(skill.name, globs)
        and (not skill.applies_to or any(matches(name, skill.applies_to) for name in names))
    ]


def binding_warnings(library: Mapping[str, Skill], plan: Plan, *, chosen: bool) -> list[str]:
    """What a slip in a name would otherwise hide: a user's skill that no stage takes, or a glob with no skill."""
    globs = dict.fromkeys(glob for stage in plan.stages.values() for glob in stage.spec.skills)
    if chosen:
        return [
            f"No stage mounts the skill {name}: the protocol asks for {', '.join(globs) or 'none'}."
            for name in library
            if not matches(name, globs)
        ]
    return [
        f"No skill matches '{glob}'." for glob in globs if not any(matches(name, [glob]) for name in library)
    ]
