from datetime import datetime

from tests.survey.making import camps, workbook


def plan(rate=0.1, north=70, **changes):
    net = north + 50
    cells = {"A1": "Region", "B1": "Sales", "A2": "North", "B2": north, "A3": "South", "B3": 50}
    cells |= {"A4": "Net", "B4": ("=SUM(B2:B3)", net), "A5": "Tax", "B5": ("=B4*Rate", net * rate)}
    cells |= {"My rates!A1": rate, "My rates!A2": ("=Plan!B5*2", net * rate * 2)}
    return workbook(cells | changes, names={"Rate": "='My rates'!$A$1"})


def test_disputes_fold_into_their_source_through_ranges_and_sheets(survey):
    found = survey("plan.xlsx", plan(), plan(north=80), plan())
    [dispute] = found.disputed
    assert dispute.claim == "plan.xlsx: Plan!B2 (North, Sales)"
    assert (camps(dispute), dispute.entropy) == ({"70": "r1 r3", "80": "r2"}, 0.92)
    assert {claim.claim.split(" (")[0] for claim in dispute.folded} == {
        "plan.xlsx: Plan!B4",
        "plan.xlsx: Plan!B5",
        "plan.xlsx: 'My rates'!A2",
    }
    assert found.agreement == {"r1": 0.5, "r2": 0, "r3": 0.5}


def test_two_sources_stay_two_disputes_and_names_are_followed(survey):
    found = survey("plan.xlsx", plan(), plan(north=80), plan(rate=0.2))
    assert sorted(sorted(camps(claim)) for claim in found.disputed) == [["0.1", "0.2"], ["70", "80"]]


def test_a_result_that_its_inputs_do_not_explain_is_not_folded(survey):
    found = survey("plan.xlsx", plan(), plan(north=80), plan(B4=("=SUM(B2:B3)", 999)))
    assert any("999 (=SUM(B2:B3))" in camps(claim) for claim in found.disputed)


def test_a_typed_result_differs_from_its_formula(survey):
    [dispute] = survey("plan.xlsx", plan(), plan(B4=120)).disputed
    assert camps(dispute) == {"120 (=SUM(B2:B3))": "r1", "120": "r2"}


def test_a_circle_keeps_one_dispute(survey):
    books = [workbook({"A1": ("=A2", n), "A2": ("=A1", n)}) for n in (1, 2)]
    [dispute] = survey("plan.xlsx", *books).disputed
    assert len(dispute.folded) == 1


def test_a_missing_result_is_noted_and_not_disputed(survey):
    found = survey("plan.xlsx", plan(), plan(B4=("=SUM(B2:B3)", "")))
    assert not found.disputed
    assert "saved no result" in found.unaligned[0]


def test_an_agreed_figure_shows_its_source_and_what_it_feeds(survey):
    pool = ("plan.xlsx", plan(), plan())
    workspace = {"sales.csv": "region,sales\nNorth,70\n"}
    found = survey(*pool, workspace=workspace)
    north, south = (next(c for c in found.agreed if f"!{cell} " in c.claim) for cell in ("B2", "B3"))
    assert (north.in_inputs, south.in_inputs) == ("workspace/sales.csv R2 (70)", "not found")
    assert north.feeds == ("Plan!B4", "'My rates'!A2")
    assert found.agreed[0].camps[0].value == "24 (=Plan!B5*2)"
    assert "workspace" not in survey(*pool, workspace=workspace, inputs=False).table()


def test_currencies_are_disputed_and_other_formats_are_noted(survey):
    dollars, euros, plain = (workbook({"A1": 5}, formats={"A1": f}) for f in ('"$"0', "[$€-407]0", "0.0"))
    assert camps(survey("a.xlsx", dollars, euros).disputed[0]) == {"$ 5": "r1", "€ 5": "r2"}
    for other in (dollars, workbook({"A1": 5})):
        found = survey("a.xlsx", other, plain)
        assert not found.disputed
        assert found.unaligned


def test_save_dates_are_no_dispute(survey):
    found = survey("a.xlsx", *(workbook({"A1": 5}, created=datetime(2025, 1, day)) for day in (1, 2)))
    assert (found.disputed, found.unaligned, found.identical) == ([], [], False)


def test_a_different_layout_is_aligned_by_labels(survey):
    first = {"A1": "Region", "B1": "Sales", "A2": "North", "B2": 70, "A3": "South", "B3": 50}
    second = {"A1": "Report", "B3": "Region", "C3": "Sales", "B4": "North", "C4": 70, "B5": "South", "C5": 55}
    found = survey("a.xlsx", workbook(first), workbook(second))
    [dispute] = found.disputed
    assert "row South, Sales" in dispute.claim
    assert camps(dispute) == {"50": "r1", "55": "r2"}
    assert "formulas were not compared" in found.unaligned[0]


def test_a_missing_sheet_is_one_dispute(survey):
    extra = {f"Notes!A{row}": row for row in range(1, 9)}
    [dispute] = survey("a.xlsx", workbook({"A1": 1}), workbook({"A1": 1, **extra})).disputed
    assert (camps(dispute)["absent"], len(dispute.folded)) == ("r1", 8)


def test_differences_past_the_limit_are_noted_and_never_called_absent(survey, monkeypatch):
    monkeypatch.setattr("veriharness.survey.contents.MAX_LINES", 12)
    found = survey("a.xlsx", *(workbook({f"A{row}": row * n for row in range(1, 20)}) for n in (1, 2)))
    assert [len(camps(claim).keys() - {"absent"}) for claim in found.disputed] == [2, 2, 2]
    assert "from Plan!A4 on" in found.unaligned[0]
