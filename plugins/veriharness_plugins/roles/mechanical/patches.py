"""Whether each patch applies, and what it does to the repository's tests."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from veriharness import Check, Stage
from veriharness_plugins.roles.mechanical.findings import UNUSABLE, Finding, cite, cut
from veriharness_plugins.roles.mechanical.outputs import holdings
from veriharness_plugins.roles.mechanical.pool import PATCH_SUFFIXES, File, Pool
from veriharness_plugins.rules.common import listed

TRIAL = "python3 -m veriharness_plugins.toolkit.patches.trial"
BREAKS, UNFIXED, LOOSE = 30, 20, 5
MOST_TO_LOCATE = 50
"""Patches from which the repository is found."""
THE_COMMAND = "the test command"


@dataclass
class Trial:
    check: Check
    rollouts: list[str]
    said: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The output's lines, by their first word."""

    def __post_init__(self) -> None:
        for line in self.check.output.splitlines():
            word, _, rest = line.partition(": ")
            self.said[word].append(rest)

    def line(self, word: str) -> str:
        return f"{word}: {self.said[word][-1]}" if self.said[word] else ""

    @property
    def ending(self) -> str:
        """The result, or else why there is none."""
        return self.line("Result") or self.line("Unknown") or self.check.output.rpartition("\n")[2]

    def passed(self, base: "Trial") -> set[str]:
        # Once a named test fails unpatched, the exit code adds nothing, and hiding that test would mend it.
        exits_well = self.line("Result").partition(",")[0] == "Result: exit code 0"
        return {*self.said["Passed"], *([THE_COMMAND] if exits_well and not base.said["Failed"] else [])}

    def finding(self, kind: str, claim: str, conclusion: str, weight: float, *quotes: str) -> Finding:
        return Finding(
            claim=cut(claim, 300),
            kind=kind,
            verdict="suspect" if weight == LOOSE else "fault",
            rollouts=self.rollouts,
            weight=round(weight, 4),
            conclusion=conclusion,
            evidence=[cite(self.check, quote) for quote in quotes if quote],
        )


async def try_patches(stage: Stage, pool: Pool) -> tuple[list[Finding], str]:
    """The findings, and a note on what was tried."""
    series: dict[tuple[str, ...], tuple[list[File], list[str]]] = {}
    for rollout, own in pool.working().items():
        patches = {file.digest: file for file in own if file.digest and file.suffix in PATCH_SUFFIXES}
        series.setdefault(tuple(patches), (list(patches.values()), []))[1].append(rollout)
    _, without = series.pop((), ([], []))
    if not series:
        if stage.test_command:
            stage.warn("the test command was not run, since no rollout delivers a *.patch or *.diff.")
        return [], ""
    base = await _trial(stage, [file for files, _ in series.values() for file in files][:MOST_TO_LOCATE], [])
    if not base.said["Repository"]:
        stage.warn(f"no patch was applied or tested. {base.ending.removeprefix('Unknown: ')}")
        return [], "No patch was applied or tested."
    where = f"--repo={base.said['Repository'][0]}"
    trials = [await _trial(stage, files, rollouts, where) for files, rollouts in series.values()]
    findings = [finding for trial in trials for finding in _applying(stage, trial)]
    if without:
        claim, conclusion = (
            "The rollout delivers no patch",
            "Others deliver one for the workspace's repository.",
        )
        evidence = await holdings(stage, without)
        findings.append(
            Finding(
                claim=claim,
                kind="no-patch",
                verdict="fault",
                rollouts=without,
                weight=UNUSABLE,
                conclusion=conclusion,
                evidence=evidence,
            )
        )
    tested = [trial for trial in trials if trial.said["Running"]]
    if reason := _untested(base, tested):
        stage.warn(f"the patches were not judged by tests: {reason}. Give a --test-command that runs here.")
        return findings, "The patches were not judged by tests."
    return [*findings, *_testing(stage, base, tested)], f"Unpatched: {base.ending.removeprefix('Result: ')}."


async def _trial(stage: Stage, files: list[File], rollouts: list[str], *options: str) -> Trial:
    command = [f"--command={stage.test_command}"] if stage.test_command else []
    arguments = shlex.join([*options, *command, *(file.path for file in files)])
    return Trial(await stage.run(f"{TRIAL} {arguments}"), rollouts)


def _applying(stage: Stage, trial: Trial) -> Iterator[Finding]:
    if refusal := trial.line("Refused"):
        yield trial.finding(
            "does-not-apply", "The patch does not apply", "git refuses it.", UNUSABLE, refusal
        )
    elif not trial.said["Running"] and not trial.said["Untested"]:
        stage.warn(f"the patch of {listed(trial.rollouts)} was not checked. {cut(trial.ending)}")
    elif complaint := trial.line("Loose"):
        conclusion = "git takes it only with less context, or with its lines counted again."
        yield trial.finding("applies-loosely", "The patch applies only loosely", conclusion, LOOSE, complaint)
    if undone := trial.said["Undone"]:
        stage.warn(
            f"the patch of {listed(trial.rollouts)} changes tests ({cut(undone[0])}). It was judged by the "
            "original ones, which is unfair if the task asked for that change."
        )


def _untested(base: Trial, trials: list[Trial]) -> str:
    if base.said["Untested"]:
        return base.said["Untested"][0]
    if trials and not any(trial.passed(base) for trial in (base, *trials)):
        last_words = "; ".join([*base.said["Log"][-2:], base.ending.removeprefix("Result: ")])
        return f"none passes, with or without a patch ({cut(last_words, 300)})"
    return ""


def _testing(stage: Stage, base: Trial, trials: list[Trial]) -> Iterator[Finding]:
    if not base.said["Result"]:
        stage.warn("the unpatched tests did not finish, so the patches are compared only with each other.")
    before = base.passed(base)
    passed = [trial.passed(base) for trial in trials]
    # A module that cannot be imported fails as one, under a name with which those of its tests start.
    failing = tuple(f"{name}." for name in base.said["Failed"]) if base.said["Result"] else ("",)
    fixable = {t for own in passed for t in own - before if t == THE_COMMAND or f"{t}.".startswith(failing)}
    for trial, own in zip(trials, passed, strict=True):
        if broken := before - own:
            claim = f"With the patch, what passed no longer does: {_named(broken)}"
            weight = BREAKS + len(broken) / len(before)
            finding = trial.finding(
                "breaks-tests", claim, "It passes unpatched.", weight, *_quotes(trial, broken)
            )
            finding.evidence.append(cite(base.check, _passing(base, broken)))
            yield finding
        if unfixed := fixable - own:
            fixer = next(other for other, its in zip(trials, passed, strict=True) if min(unfixed) in its)
            claim = f"The patch leaves failing what another fixes: {_named(unfixed)}"
            conclusion = (
                f"{cut(min(unfixed), 100)} passes with the patch of {listed(fixer.rollouts, most=2)}."
            )
            weight = UNFIXED + len(unfixed) / len(fixable)
            finding = trial.finding("unfixed-tests", claim, conclusion, weight, *_quotes(trial, unfixed))
            finding.evidence.append(cite(fixer.check, _passing(fixer, unfixed)))
            yield finding


def _named(tests: set[str]) -> str:
    return listed(sorted(tests - {THE_COMMAND} or tests), most=3)


def _quotes(trial: Trial, tests: set[str]) -> list[str]:
    return [*[f"Failed: {test}" for test in trial.said["Failed"] if test in tests][:1], trial.ending]


def _passing(trial: Trial, tests: set[str]) -> str:
    return next((f"Passed: {test}" for test in trial.said["Passed"] if test in tests), trial.ending)
