"""What the readers find wrong inside the delivered files."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from veriharness import Check, Problem, Stage
from veriharness_plugins.roles.mechanical.findings import UNUSABLE, Finding, cite, cut
from veriharness_plugins.roles.mechanical.pool import File, Pool
from veriharness_plugins.rules.common import listed

MOST_FILES = 200
"""Of one rollout."""
MOST_SOURCES = 5
MOST_REPEATS = 3
FAULT, SUSPECT = 5, 2
WEIGHTS = {
    "unreadable": UNUSABLE,
    "invalid-json": UNUSABLE,
    "not-a-patch": UNUSABLE,
    "error": 10,
    "missing-value": 1,
}
_SPREADING = ("error", "missing-value")
"""One cause gives any number of these."""

_WORKBOOKS = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xls", ".xlsb", ".ods")
_TEXTS = (
    ".txt",
    ".md",
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".html",
    ".patch",
    ".diff",
    ".py",
    ".yaml",
    ".xml",
)
_OUR_LIMIT = re.compile(r"limit of|not on PATH|out of memory|did not finish|could not start")
_ASKS_FOR_REPAIR = re.compile(
    r"(?<!not )(?<!n't )\b(fix|repair|mend|correct|resolve|debug)\b[^.\n]{0,80}(\berrors?\b|\bbroken\b|#[A-Z/0]+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sighting:
    file: File
    check: Check
    problem: Problem

    @property
    def cause(self) -> tuple[str, str, bool, str]:
        """An error's code spreads with it, so two codes are two causes."""
        code = re.search(r"#\S+", self.problem.message) if self.problem.kind == "error" else None
        return self.file.suffix, self.problem.kind, self.problem.certain, code[0] if code else ""

    @property
    def place(self) -> tuple[object, ...]:
        """Without the file's name, which may differ between rollouts."""
        return *self.cause, self.problem.locator


class Inspector:
    def __init__(self, stage: Stage, pool: Pool) -> None:
        self._stage = stage
        self._pool = pool
        self._seen: dict[tuple[str, str], tuple[Check, Sequence[Problem]]] = {}
        self._unchecked: dict[str, None] = {}

    @property
    def count(self) -> int:
        return len(self._seen)

    async def findings(self) -> list[Finding]:
        working = self._pool.working()
        if crowded := [rollout for rollout, own in working.items() if len(own) > MOST_FILES]:
            self._stage.warn(f"only the {MOST_FILES} files nearest the top were opened in {listed(crowded)}.")
        chosen = {r: sorted(own, key=lambda f: f.name.count("/"))[:MOST_FILES] for r, own in working.items()}
        await self._inspect([file for own in chosen.values() for file in own])
        sightings: dict[str, list[Sighting]] = {rollout: [] for rollout in chosen}
        inherited: dict[str, list[Sighting]] = {rollout: [] for rollout in chosen}
        for rollout, files in chosen.items():
            for file in files:
                new, old = await self._new_and_old(file)
                sightings[rollout] += new
                inherited[rollout] += old
        if self._unchecked:
            self._stage.warn(f"not fully checked: {listed(list(self._unchecked), most=3)}")
        # What all share is set apart, so that it cannot hide one more fault of its kind.
        places = Counter(place for own in sightings.values() for place in {s.place for s in own})
        # Missing values are one lapse however many there are, so they are never split in two.
        common = {
            place for place, n in places.items() if n == len(chosen) and "missing-value" not in place[:2]
        }
        shared = {r: [s for s in own if s.place in common] for r, own in sightings.items()}
        rest = {r: [s for s in own if s.place not in common] for r, own in sightings.items()}
        return [*_grouped(rest), *_grouped(shared), *map(_excused, _grouped(inherited))]

    async def _inspect(self, files: list[File]) -> None:
        unseen = {_identity(file): file for file in reversed(files) if _identity(file) not in self._seen}
        ordered = sorted(unseen.values(), key=lambda file: file.path)
        results = await asyncio.gather(*(self._stage.inspect(file.path) for file in ordered))
        self._seen.update(zip(map(_identity, ordered), results, strict=True))

    def _sightings(self, file: File) -> list[Sighting]:
        check, problems = self._seen[_identity(file)]
        found = []
        for problem in problems:
            if _is_unchecked(file, problem):
                self._unchecked[f"{file.path} ({cut(problem.message.rstrip('.'))})"] = None
            else:
                found.append(Sighting(file, check, problem))
        return found

    async def _new_and_old(self, file: File) -> tuple[list[Sighting], list[Sighting]]:
        """Its problems, and apart from them those that an input already had."""
        found = self._sightings(file)
        if not found or _ASKS_FOR_REPAIR.search(self._stage.spec):
            return found, []
        inputs = self._pool.inputs
        sources = [
            source for source in inputs if source.basename == file.basename or source.digest == file.digest
        ]
        if not sources and file.suffix in _WORKBOOKS:
            sources = [source for source in inputs if source.suffix in _WORKBOOKS]
        await self._inspect(sources := sources[:MOST_SOURCES])
        before = [Sighting(file, s.check, s.problem) for source in sources for s in self._sightings(source)]
        stayed = {s.place for s in before} & {s.place for s in found}
        # Under an inserted row a fault moves: it is gone from its place, and its like is on the same sheet.
        gone = Counter(_sheet_and_cause(s) for s in before if s.place not in stayed)
        is_input = any(source.digest == file.digest for source in sources)
        new: list[Sighting] = []
        old: list[Sighting] = []
        for sighting in found:
            gone[_sheet_and_cause(sighting)] -= sighting.place not in stayed
            is_old = sighting.place in stayed or gone[_sheet_and_cause(sighting)] >= 0
            excusable = is_input or _weight(sighting.problem) < UNUSABLE
            (old if is_old and excusable else new).append(sighting)
        return new, old


def _identity(file: File) -> tuple[str, str]:
    return file.digest, file.suffix


def _sheet_and_cause(sighting: Sighting) -> tuple[object, ...]:
    return sighting.problem.locator.rpartition("!")[0], *sighting.cause


def _is_unchecked(file: File, problem: Problem) -> bool:
    if problem.kind != "unreadable":
        return problem.kind == "unchecked"
    is_unknown_format = "a binary file" in problem.message and file.suffix not in _TEXTS
    return is_unknown_format or bool(_OUR_LIMIT.search(problem.message))


def _weight(problem: Problem) -> int:
    return WEIGHTS.get(problem.kind, FAULT) if problem.certain else SUSPECT


def _grouped(sightings: dict[str, list[Sighting]]) -> Iterator[Finding]:
    """One finding for each cause in a file, shared by the rollouts that have it at the same places."""
    groups: dict[object, tuple[list[Sighting], list[str]]] = {}
    for rollout, own in sightings.items():
        causes = defaultdict(list)
        for sighting in own:
            causes[sighting.file.name, sighting.cause].append(sighting)
        twins: Counter[object] = Counter()
        for group in causes.values():
            twins[likeness := (tuple(s.place for s in group), group[0].problem.message)] += 1
            groups.setdefault((likeness, twins[likeness]), (group, []))[1].append(rollout)
    for group, rollouts in groups.values():
        first, problem = group[0], group[0].problem
        places = listed([cut(s.problem.locator, 50) for s in group if s.problem.locator], most=3)
        what = f"It does not open: {problem.message}" if problem.kind == "unreadable" else problem.message
        is_one = problem.kind in _SPREADING or _weight(problem) >= UNUSABLE
        yield Finding(
            claim=f"{cut(first.file.name, 80)}{' at ' if places else ''}{places}: {cut(what)}",
            kind=cut(problem.kind or "problem", 40),
            verdict="fault" if problem.certain else "suspect",
            rollouts=rollouts,
            weight=_weight(problem) * (1 if is_one else min(len(group), MOST_REPEATS)),
            conclusion="The file's reader finds this."
            if problem.certain
            else "It looks wrong, but may be meant.",
            evidence=[cite(first.check, f"{problem.locator} {problem.message}".strip())],
        )


def _excused(finding: Finding) -> Finding:
    conclusion = f"An input already had this, so it does not count against {listed(finding.rollouts)}."
    return finding.model_copy(update={"rollouts": [], "weight": 0, "conclusion": conclusion})
