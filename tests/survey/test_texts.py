import json

import pytest

from tests.survey.making import camps, document


def test_json_fields_align_by_path(survey):
    first = {"total": 1200000, "rate": 1.5, "id": 7, "note": "x"}
    second = {"id": "7", "rate": 1.25, "total": "1.2m"}
    found = survey("a.json", json.dumps(first), json.dumps(second))
    assert {claim.claim: camps(claim) for claim in found.disputed} == {
        "a.json: $.rate": {"1.5": "r1", "1.25": "r2"},
        "a.json: $.id": {"7": "r1", '"7"': "r2"},
        "a.json: $.note": {"x": "r1", "absent": "r2"},
    }


def test_rows_align_by_key_and_columns_by_heading(survey):
    found = survey(
        "a.csv",
        'region,sales,staff\nNorth,"1,200,000",3\nSouth,50,4\nWest,9,1\n',
        "Sales report\n\nRegion;Staff;Sales\nsouth;4;55\n\nNorth;3;1.2m\n",
    )
    assert [camps(claim) for claim in found.disputed] == [
        {"50": "r1", "55": "r2"},
        {"West | 9 | 1": "r1", "absent": "r2"},
    ]
    assert any("different orders" in note for note in found.unaligned)


def test_a_key_may_take_two_columns(survey):
    rows = ["North,2024,5", "North,2025,6", "South,2024,7"]
    tables = ("\n".join(["region,year,sales", *each]) for each in (rows, [rows[2], "North,2025,8", rows[0]]))
    [dispute] = survey("a.csv", *tables).disputed
    assert "row North / 2025, sales" in dispute.claim


def test_columns_for_different_years_are_not_one(survey):
    found = survey("a.csv", "region,2024\nNorth,5\n", "region,2025\nNorth,5\n")
    assert [claim.claim for claim in found.agreed] == ["file a.csv"]


def test_a_markdown_table_aligns_with_a_word_table(survey):
    markdown = "| Item | Cost |\n|:--|--:|\n| Rent | $10 |\n| **Food** | $20 |\n"
    word = document([["Item", "Cost"], ["Food", "€20"], ["Rent", "USD 10"]])
    found = survey("", {"a.md": markdown}, {"b.docx": word})
    assert [camps(claim) for claim in found.disputed] == [
        {"delivered as a.md": "r1", "delivered as b.docx": "r2"},
        {"$20": "r1", "€20": "r2"},
    ]


def test_figures_align_by_their_labels_in_any_order(survey):
    found = survey(
        "a.md",
        "Revenue was $1.2m in 2025, and costs were $800k. The margin is 33%.",
        "The margin is 31%.\n\nCosts came to $800,000. Total revenue for 2025: 1,200,000 dollars.",
        workspace={"notes.txt": "in millions\nrevenue 1.2"},
    )
    assert [camps(claim) for claim in found.disputed] == [{"33%": "r1", "31%": "r2"}]
    assert [claim.in_inputs for claim in found.agreed[:2]] == ["workspace/notes.txt L2 (1.2)", "not found"]
    assert "the wording differs" in found.unaligned[0]


@pytest.mark.parametrize("other", ["Total revenue for 2024 was 5m.", "Total costs for 2025 were 6m."])
def test_figures_for_other_things_stay_apart(survey, other):
    found = survey("a.md", "Total revenue for 2025 was 5m.", other)
    assert ["absent" in camps(claim) for claim in found.disputed] == [True, True]


def test_spelling_and_metadata_are_no_dispute(survey):
    for found in (
        survey("a.txt", "Total: 1,200,000\n", "Total: 1.2m\r\n\r\n"),
        survey("a.eml", *(f"From: a@example.org\nDate: {day} Jul 2025\n\nTotal: 5\n" for day in (1, 2))),
        survey("a.docx", document("Total: 5"), document("Total: 5", author="Another")),
    ):
        assert not found.disputed
        assert not any("wording" in note for note in found.unaligned)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.md", "We should buy.", "We should sell."),
        ("a.md", "Due 2025-03-01.", "Due 2025-04-01."),
        ("a.md", "The gain is 5.", "The loss is 5."),
        ("a.txt", "one\ntwo\n", "two\none\n"),
        ("a.txt", "1\n2\n", "2\n1\n"),
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.csv", "name,city\nAda,Rome\n", "name,town\nAda,Rome\n"),
        ("a.csv", "a,b\nx,1\n", "a,b\nx,1\nx,1\n"),
        ("a.csv", "a,b\nx,1\n", "a,b\nx,1,extra\n"),
        ("a.json", '{"a": 1}', '{"a": 1'),
        ("a.html", "<p>Hi</p><script>a()</script>", "<p>Hi</p><script>b()</script>"),
        ("a.bin", b"\0\1\2\xff", b"\0\1\3\xff"),
        ("a.xlsx", b"not a workbook", b"nor is this"),
    ],
)
def test_no_difference_passes_in_silence(survey, name, first, second):
    found = survey(name, first, second)
    assert found.disputed or found.unaligned


def patch(*hunks):
    return "--- a/app.py\n+++ b/app.py\n" + "".join(hunks)


def test_hunks_align_by_the_lines_that_they_change(survey):
    fix = "@@ -2,3 +2,3 @@\n b\n-c\n+C\n d\n"
    bare_fix = "@@ -3 +3 @@\n-c\n+C\n"
    found = survey(
        "a.patch",
        patch(fix, "@@ -20,2 +20,1 @@\n-x\n-y\n+z\n"),
        "diff --git a/app.py b/app.py\nindex 12..34 100644\n" + patch(bare_fix, "@@ -21 +21 @@\n-y\n+w\n"),
        patch(bare_fix),
    )
    [dispute] = found.disputed
    assert camps(dispute) == {r"-x\n-y\n+z": "r1", r"-y\n+w": "r2", "absent": "r3"}
    assert "a.patch: app.py line 3" in [claim.claim for claim in found.agreed]
    assert not found.unaligned
