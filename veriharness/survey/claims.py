"""Turns entries into claims: camps of rollouts, in order of importance."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log2, log10
from os.path import commonprefix

from veriharness.interfaces.survey import Camp, Claim
from veriharness.survey.entries import Entry
from veriharness.survey.inputs import InputFigures
from veriharness.text import shorten, visible

ABSENT = "absent"
MAX_VALUE_CHARS = 1_000
LONG_START = 80


@dataclass(frozen=True)
class Scope:
    """Whom the entries of one file speak for."""

    title: str
    versions: Sequence[tuple[str, ...]]
    holders: tuple[str, ...]
    lacking: tuple[str, ...] = ()


def disputed_claims(entries: Sequence[tuple[Scope, Entry]]) -> list[Claim]:
    ranked = sorted(entries, key=lambda pair: -pair[1].weight - log10(1 + len(pair[1].folded)))
    return [_dispute(f"D{number}", scope, entry) for number, (scope, entry) in enumerate(ranked, 1)]


def agreed_claims(entries: Sequence[tuple[Scope, Entry]], inputs: InputFigures | None) -> list[Claim]:
    return [
        Claim(
            id=f"A{number}",
            claim=_line(scope.title + entry.words),
            camps=(Camp(value=_value(entry.values[0]), rollouts=scope.holders),),
            entropy=0.0,
            in_inputs=_line(inputs.find(entry.figure, entry.mark)) if inputs and entry.figure else "",
            feeds=entry.feeds,
        )
        for number, (scope, entry) in enumerate(sorted(entries, key=lambda pair: -pair[1].weight), 1)
    ]


def agreement(disputes: Sequence[Claim], rollouts: Sequence[str]) -> dict[str, float]:
    """The share of the other rollouts that are in its camp, as a mean over the disputes."""
    allies = dict.fromkeys(rollouts, 0)
    for claim in disputes:
        for camp in claim.camps:
            for rollout in camp.rollouts:
                allies[rollout] += len(camp.rollouts) - 1
    most = len(disputes) * (len(rollouts) - 1)
    return {rollout: round(count / most, 3) if most else 1.0 for rollout, count in allies.items()}


def _dispute(name: str, scope: Scope, entry: Entry) -> Claim:
    members: dict[int | None, list[str]] = defaultdict(list)
    values: dict[int | None, str | None] = {None: None}
    for side, value, rollouts in zip(entry.sides, entry.values, scope.versions, strict=True):
        camp = None if value is None else side
        members[camp] += rollouts
        values.setdefault(camp, value)
    if scope.lacking:
        members[None] += scope.lacking
    # Long values that start alike are shown from near their first difference.
    texts = [value for value in values.values() if value is not None]
    alike = len(commonprefix(texts)) if texts[1:] and len(texts[0]) > LONG_START else 0  # noqa: RUF071
    if alike > LONG_START:
        values = {camp: value and f"...{value[alike - LONG_START // 2 :]}" for camp, value in values.items()}
    total = sum(map(len, members.values()))
    return Claim(
        id=name,
        claim=_line(scope.title + entry.words),
        camps=tuple(
            Camp(value=_value(values[camp]), rollouts=tuple(rollouts))
            for camp, rollouts in sorted(members.items(), key=lambda pair: -len(pair[1]))
        ),
        entropy=round(sum(len(camp) / total * log2(total / len(camp)) for camp in members.values()), 2),
        folded=tuple(_dispute(f"{name}.{n}", scope, each) for n, each in enumerate(entry.folded, 1)),
        feeds=entry.feeds,
    )


def _value(text: str | None) -> str:
    if text is None:
        return ABSENT
    return f'"{text}"' if text in ("", ABSENT) else _line(shorten(text.rstrip("\n"), MAX_VALUE_CHARS))


def _line(text: str) -> str:
    return text if text.isprintable() else visible(text).replace("\n", "\\n").replace("\t", "\\t")
