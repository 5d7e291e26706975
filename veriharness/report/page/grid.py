"""Claims by rollouts: what each rollout says, and what the evidence made of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from veriharness.report.page.records import Finding, listed, plain, surveyed
from veriharness.runs.result import Result

MOST_ROWS = 60
MOST_COLUMNS = 100
MOST_WORDED_COLUMNS = 5
"""With more, a cell holds a camp's letter, and the row's heading its value."""


@dataclass(frozen=True)
class Camp:
    number: int
    value: str
    rollouts: list[str]
    unlisted: int = 0
    """How many more there are, which a survey leaves out to fit a prompt."""

    @property
    def letter(self) -> str:
        return ascii_uppercase[self.number - 1 : self.number] or str(self.number)


@dataclass(frozen=True)
class Cell:
    camps: list[Camp]
    mark: str | None
    span: int = 1


@dataclass(frozen=True)
class Row:
    claim: str
    verdict: str
    finding: Finding | None
    camps: list[Camp]

    def cells(self, columns: Sequence[str]) -> list[Cell]:
        """One for each column, or one across them all where they are alike."""
        # A repeated stage may give one rollout several verdicts.
        camp_of: dict[str, list[Camp]] = defaultdict(list)
        for camp in self.camps:
            for rollout in dict.fromkeys(camp.rollouts):
                camp_of[rollout].append(camp)
        cells = [Cell(camp_of[rollout], self.mark(rollout)) for rollout in columns]
        if len(cells) > 1 and all(cell == cells[0] for cell in cells):
            return [Cell(cells[0].camps, cells[0].mark, len(cells))]
        return cells

    def mark(self, rollout: str) -> str | None:
        finding = self.finding
        if finding is None:
            return None
        if rollout in finding.faulted:
            return "suspect" if finding.tone == "open" else "wrong"
        return "right" if rollout in finding.upheld or finding.tone == "good" else None


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: list[Row]
    rows_left_out: int
    agreed: list[Row]
    """Kept apart, so that many equal cells do not bury the few that differ."""
    is_worded: bool


def grid_of(result: Result, findings: Sequence[Finding]) -> Grid:
    rows = [*_finding_rows(result, findings), *_survey_rows(result, findings, "disputed")]
    ranked = [result.base, *(standing.rollout for standing in result.ranking), *result.rollouts]
    columns = [name for name in dict.fromkeys(ranked) if name is not None and name in result.rollouts]
    return Grid(
        columns=columns[:MOST_COLUMNS],
        rows=rows[:MOST_ROWS],
        rows_left_out=len(rows[MOST_ROWS:]),
        agreed=list(_survey_rows(result, findings, "agreed")),
        is_worded=len(columns) <= MOST_WORDED_COLUMNS,
    )


def _finding_rows(result: Result, findings: Sequence[Finding]) -> Iterator[Row]:
    """A claim that was put to each rollout alone is one row, with the verdicts as its values."""
    one_by_one: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        if isinstance(finding.item, str) and finding.item in result.rollouts:
            one_by_one[finding.stage, finding.claim][finding.verdict].append(finding.item)
        else:
            yield Row(finding.claim, finding.verdict, finding, _camps(finding.fields, "candidates"))
    for (stage, claim), verdicts in one_by_one.items():
        camps = [Camp(number, verdict, names) for number, (verdict, names) in enumerate(verdicts.items(), 1)]
        yield Row(claim, f"{stage}, for each rollout", None, camps)


def _survey_rows(result: Result, findings: Sequence[Finding], group: str) -> Iterator[Row]:
    covering = {plain(name): finding for finding in findings for name in listed(finding.fields, "covers")}
    for claim in surveyed(result, group):
        finding = covering.get(plain(claim.get("id")))
        # A finding with its own candidates already shows who said what.
        if finding is None or not listed(finding.fields, "candidates"):
            fate = f"see finding #{finding.number}" if finding else "not examined"
            yield Row(plain(claim.get("claim")), f"{group}, {fate}", None, _survey_camps(claim, result))


def _survey_camps(claim: dict[str, Any], result: Result) -> list[Camp]:
    """If only one camp's list was cut short, it holds every rollout that no other names."""
    camps = _camps(claim, "camps")
    named = {rollout for camp in camps for rollout in camp.rollouts}
    rest = [rollout for rollout in result.rollouts if rollout not in named]
    return [
        Camp(camp.number, camp.value, [*camp.rollouts, *rest]) if camp.unlisted == len(rest) else camp
        for camp in camps
    ]


def _camps(statement: dict[str, Any], field: str) -> list[Camp]:
    camps = (camp for camp in listed(statement, field) if isinstance(camp, dict))
    return [
        Camp(
            number,
            plain(camp.get("value"), 160),
            [plain(name) for name in listed(camp, "rollouts")],
            camp["more"] if isinstance(camp.get("more"), int) else 0,
        )
        for number, camp in enumerate(camps, 1)
    ]
