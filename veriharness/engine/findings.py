"""What the records' findings say of each rollout. They are recognised by shape, whichever role wrote them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from veriharness.engine.decision import listed
from veriharness.runs.result import Standing

_AGAINST_ALL = ("all-wrong", "refuted")
_AGAINST_THOSE_NAMED = ("fault", "suspect")


def findings_of(records: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each finding, with its reference, such as `resolve.findings[0]`."""
    for stage, record in records.items():
        entries = record if isinstance(record, list) else None
        holders = (
            [(f"{stage}[{n}].record", e["record"]) for n, e in enumerate(entries)]
            if entries
            else [(stage, record)]
        )
        for reference, holder in holders:
            for number, finding in enumerate(listed(holder, "findings") if isinstance(holder, dict) else ()):
                if isinstance(finding, dict):
                    yield f"{reference}.findings[{number}]", finding


def sides(finding: Mapping[str, Any], rollouts: Collection[str]) -> tuple[list[str], list[str]]:
    """The rollouts that a finding counts for, and those that it counts against."""
    verdict = finding.get("verdict")
    candidates = [candidate for candidate in listed(finding, "candidates") if isinstance(candidate, dict)]
    right = [name for c in candidates if c.get("right") is True for name in listed(c, "rollouts")]
    named = [name for holder in (*candidates, finding) for name in listed(holder, "rollouts")]
    if verdict == "resolved" and right:
        return [r for r in rollouts if r in right], [r for r in rollouts if r in named and r not in right]
    if verdict in _AGAINST_THOSE_NAMED or verdict in _AGAINST_ALL:
        return [], [r for r in rollouts if r in named or (not named and verdict in _AGAINST_ALL)]
    return [], []


def rank(records: Mapping[str, Any], rollouts: Sequence[str], base: str | None) -> list[Standing]:
    """Best first, and the base first among equals."""
    supporting: dict[str, dict[str, float]] = {name: {} for name in rollouts}
    opposing: dict[str, dict[str, float]] = {name: {} for name in rollouts}
    for reference, finding in findings_of(records):
        given = finding.get("weight")
        weight = given if isinstance(given, int | float) and given > 0 else 1
        for tally, names in zip((supporting, opposing), sides(finding, rollouts), strict=True):
            for name in names:
                tally[name][reference] = weight
    standings = []
    for name in rollouts:
        good, bad = sum(supporting[name].values()), sum(opposing[name].values())
        score = round((1 + good) / (2 + good + bad), 4)
        standings.append(
            Standing(rollout=name, score=score, supporting=[*supporting[name]], opposing=[*opposing[name]])
        )
    return sorted(standings, key=lambda standing: (-standing.score, standing.rollout != base))


def runner_up(ranking: Sequence[Standing], base: str | None) -> str | None:
    """The best but for the base; None if no finding tells the rollouts apart."""
    if len({standing.score for standing in ranking}) < 2:
        return None
    return next(standing.rollout for standing in ranking if standing.rollout != base)


def unexamined(records: Mapping[str, Any]) -> list[str]:
    """The surveyed claims that no finding says it covers."""
    covered = {str(claim) for _, finding in findings_of(records) for claim in listed(finding, "covers")}
    left = []
    for survey in records.values():
        if not (isinstance(survey, dict) and {"disputed", "agreed", "totals", "file"} <= survey.keys()):
            continue
        for kind in ("disputed", "agreed"):
            shown = {claim["id"]: claim["claim"] for claim in survey[kind]}
            left += [f"{name}: {claim}" for name, claim in shown.items() if name not in covered]
            total = survey["totals"][kind]
            beyond = sum(f"{kind[0].upper()}{n}" not in covered for n in range(len(shown) + 1, total + 1))
            if beyond:
                left.append(f"{beyond:,} more {kind} claims, in {survey['file']}")
    return left
