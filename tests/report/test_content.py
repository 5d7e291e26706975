"""What the report says, read from its HTML."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.report.reports import Report, check, event, large_pool, make_report, stage, survey
from tests.support.tasks import cite, dispute, script
from veriharness import ModelError
from veriharness.testing import call


def finding(claim="The total", verdict="refuted", **fields):
    return {"claim": claim, "verdict": verdict, **fields}


def citing(folder, quote, command, output, **arguments):
    records = {"look": {"findings": [finding(evidence=cite("c-1", quote))]}}
    return make_report(folder, records, [check("c-1", command, output, **arguments)])


def test_a_revised_run_shows_its_verdict_change_and_evidence(run):
    result, _ = run(script())
    report = Report(result.folder)
    assert report.texts("//h1") == ["Revised r2"]
    assert report.rows("changed")[1][1:] == ["Total: USD 120", "Total: EUR 120"]
    assert (report.texts("//del"), report.texts("//ins")) == (["USD"], ["EUR"])
    assert "USD became EUR." in report.section("changed")
    assert report.texts("//*[@id='findings']//mark") == ["currency EUR", "sum 120"]
    assert all("workspace/sales.txt" in source for source in report.texts("//dd[@class='source']"))
    assert str(result.folder.parent) not in report.path.read_text()
    assert (result.folder / report.root.xpath("//*[@class='files']/a/@href")[0]).is_file()


def test_a_failed_run_says_so_and_keeps_the_findings_so_far(run):
    open_claim = call("submit_resolve", findings=[dispute([], "unresolved")])
    nothing = call("submit_challenge", findings=[])
    result, _ = run(
        script(resolve=[open_claim], challenge=[nothing], judge=[ModelError("the key was refused")])
    )
    report = Report(result.folder)
    assert report.texts("//h1") == ["The run failed"]
    assert "the key was refused" in report.texts("//header")[0]
    assert "Nothing was delivered" in report.texts("//header")[0]
    assert "It is 120." in report.section("findings")


def test_what_is_not_done_or_open_comes_before_the_grid(tmp_path):
    claim = {"claim": "Net or gross", "readings": ["net", "gross"], "prefer": "net, by the spec"}
    records = {"look": {"findings": [finding()]}, "pick": {"base": "r1", "plan": [{"change": "USD to EUR"}]}}
    report = make_report(tmp_path, records, decision="pick", unresolved=[claim], warnings=["A tie."])
    assert report.root.xpath("//section/@id")[:4] == ["not-done", "open", "warnings", "claims"]
    assert "USD to EUR" in report.section("not-done")
    assert "Preferred: net, by the spec" in report.section("open")


def test_with_no_decision_an_unresolved_finding_is_open(tmp_path):
    report = make_report(tmp_path, {"look": {"findings": [finding("Net or gross", "unresolved")]}})
    assert "Net or gross" in report.section("open")


def test_a_diff_is_shown_as_before_and_after(tmp_path):
    diff = "- A1\tone\n- \ttwo\n- A2\tgone\n+ A1\tone\n+ \tthree\n+ A3\tnew\n[2 unchanged segments moved]\n"
    report = make_report(tmp_path, {}, outcome="revised", changed_files=["a.xlsx"], diffs={"a.xlsx": diff})
    assert report.rows("changed")[1:] == [
        ["A1", "one two", "one three"],
        ["A2", "gone", "removed"],
        ["A3", "nothing", "new"],
    ]
    assert "2 unchanged segments moved" in report.section("changed")


def test_the_grid_draws_on_every_shape_whatever_the_stage_is_called(tmp_path):
    camps = [{"value": "100", "rollouts": ["r1", "r3"]}, {"value": "120", "rollouts": ["r2"]}]
    claims = [{"id": f"D{n}", "claim": f"B{n}", "camps": camps} for n in (1, 2)]
    shared = {"id": "A1", "claim": "C1", "camps": [{"value": "2025", "rollouts": ["r1", "r2", "r3"]}]}
    dispute = finding(verdict="resolved", candidates=[camps[0], {**camps[1], "right": True}], covers=["D1"])
    records = {
        "a": survey(claims, [shared], unaligned=["chart.png differs"]),
        "b": {"findings": [dispute, finding("In USD"), finding("Odd formula", "suspect", rollouts=["r3"])]},
        "c": [
            {"item": name, "repeat": 1, "record": {"findings": [finding("Has a title", verdict)]}}
            for name, verdict in (("r1", "met"), ("r2", "met"), ("r3", "unmet"))
        ],
    }
    report = make_report(tmp_path, records, base="r2")
    assert report.rows("claims") == [
        ["Claim", "r2 base", "r1", "r3"],
        ["In USD refuted", "✕ wrong in every rollout"],
        ["The total resolved", "✓ right 120", "✕ wrong 100", "✕ wrong 100"],
        ["Odd formula suspect", "\N{EN DASH}", "\N{EN DASH}", "? suspect"],
        ["Has a title c, for each rollout", "met", "met", "unmet"],
        ["B2 disputed, not examined", "120", "100", "100"],
        ["Claim", "Value"],
        ["C1 agreed, not examined", "2025"],
    ]
    assert report.rows("ranking")[1:3] == [
        ["1. r2 base", "0.50", "#2", "#1"],
        ["2. r1 runner-up", "0.25", "none", "#1 #2"],
    ]
    assert "D2: B2" in report.section("unexamined")
    assert "chart.png differs" in report.section("unexamined")


def test_a_camp_that_the_survey_cut_short_still_fills_its_columns(tmp_path):
    camps = [{"value": "100", "rollouts": ["r1"], "more": 1}, {"value": "120", "rollouts": ["r2"]}]
    report = make_report(tmp_path, {"a": survey([{"id": "D1", "claim": "B1", "camps": camps}])})
    assert report.rows("claims")[1][1:] == ["100", "120", "100"]


@pytest.mark.parametrize(
    ("quote", "marked"),
    [("is  EUR", "is EUR"), ("EUR. It is final", "EUR. p3 It is final"), ("nit", "nit")],
    ids=["other spacing", "across a locator", "within a word"],
)
def test_a_quote_is_marked_as_the_evidence_rule_reads_it(tmp_path, quote, marked):
    report = citing(tmp_path, quote, "cat workspace/a", "p1\tTitle\np2\tThe unit is EUR.\np3\tIt is final.")
    assert report.texts("//mark") == [marked]


def test_a_quote_or_check_that_is_missing_is_flagged(tmp_path):
    records = {"look": {"findings": [finding(evidence=[*cite("c-1", "USD"), *cite("c-9", "EUR")])]}}
    report = make_report(tmp_path, records, [check("c-1", "cat workspace/a", "EUR")])
    assert not report.texts("//mark")
    assert "This quote is not in the output's text: USD" in report.section("findings")
    assert "not a check in the journal" in report.section("findings")


@pytest.mark.parametrize(
    ("command", "output", "arguments", "source"),
    [
        ("read", "p1\tx\np2\tEUR", {"path": "workspace/my notes.pdf"}, "workspace/my notes.pdf at p2"),
        ("grep -rh E views", "S!A1\tEUR", {}, "views at S!A1"),
        (
            "grep -rn E views/workspace",
            "views/workspace/a.xlsx.txt:3:S!A1\tEUR",
            {},
            "workspace/a.xlsx at S!A1",
        ),
        ("cat 'spec/a b.md' workspace/c\\ d|head", "EUR", {}, "spec/a b.md , workspace/c d"),
        ("echo EUR > scratch/workspace/a", "EUR", {}, "The command names none of the task's files."),
    ],
)
def test_the_source_is_what_the_check_names(tmp_path, command, output, arguments, source):
    assert citing(tmp_path, "EUR", command, output, **arguments).texts("//dd[@class='source']") == [source]


def test_a_cited_picture_is_embedded(tmp_path):
    message = {"text": "[check c-1]\n[A picture.]", "images": [{"media_type": "image/png", "data": "AAAA"}]}
    events = [event("tool_result", message=message, check={"id": "c-1", "command": "read workspace/a.png"})]
    report = make_report(tmp_path, {"look": {"findings": [finding(evidence=cite("c-1", ""))]}}, events)
    assert report.root.xpath("//img/@src") == ["data:image/png;base64,AAAA"]


def test_a_resumed_run_counts_working_time_and_marks_the_gap(tmp_path):
    events = [
        event("run_started", 0),
        event("stage_started", 10, "look"),
        event("reply", 30, "look"),
        event("run_started", 7230),
        event("stage_started", 7230, "look"),
        event("stage_finished", 7300, "look"),
    ]
    unpriced = stage(turns=2, cost=None)
    report = make_report(tmp_path, {}, events, stages={"look": unpriced}, usage=unpriced.usage)
    assert report.rows("stages")[1] == ["look", "", "1 min 30 s", "2", "0", "2,000", "unknown"]
    bars = [(bar.get("x"), bar.get("width")) for bar in report.root.xpath("//*[@class='bar']")]
    assert bars == [("10.0%", "20.0%"), ("30.0%", "70.0%")]
    assert "2 h 0 min between attempts" in report.section("stages")
    assert "$" not in report.section("stages")


def test_a_replay_is_labelled_and_shows_no_price(tmp_path):
    report = make_report(tmp_path, {}, stages={"look": stage(turns=2)}, replayed=True)
    assert "Replay" in report.texts("//header")[0]
    assert "$" not in report.section("stages")


def test_a_large_pool_is_bounded_and_says_what_it_leaves_out(tmp_path):
    report = large_pool(tmp_path, claims=205)
    assert report.path.stat().st_size < 2_000_000
    assert set(report.texts("//mark")) == {"needle"}
    assert "5 more: see result.json" in report.section("findings")
    assert "characters left out" in report.section("findings")
    targets = {f"#{name}" for name in report.root.xpath("//@id")}
    assert set(report.root.xpath("//a/@href")) <= targets


def test_a_protocols_own_record_is_shown_as_it_is(tmp_path):
    report = make_report(tmp_path, {"list": {"items": ["Has a title"]}, "skipped": None})
    assert "Has a title" in report.section("records")


FIELDS = """
    claim verdict conclusion candidates rollouts right value evidence check quote covers camps more id
    change file reason readings prefer
""".split()  # noqa: SIM905
VALUES = st.recursive(
    st.sampled_from([None, True, 3, 0.5, "", "r1", "c-1", "resolved", "fault", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=20)
@given(value=VALUES)
def test_known_field_names_may_hold_anything(tmp_path_factory, value):
    statement = dict.fromkeys(FIELDS, value)
    lists = ("findings", "plan", "changes", "skipped", "disputed", "unaligned")
    records = {
        "one": dict.fromkeys((*lists, "notes"), value),
        "two": {name: [statement, value] for name in lists},
        "many": [{"item": value, "repeat": 1, "record": {"findings": [statement]}}],
    }
    report = make_report(
        tmp_path_factory.mktemp("run"),
        records,
        [check("c-1", "cat workspace/a", "r1")],
        decision="two",
        delivery="two",
        changed_files=["a"],
        unresolved=[statement, value],
    )
    assert len(report.root.xpath("//*[@class='finding']")) >= 2
