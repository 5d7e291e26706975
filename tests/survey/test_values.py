from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veriharness.survey.values import decimal_mark, figures_in, parse, value_key

CENTS = st.integers(-(10**18), 10**18).map(lambda cents: Decimal(cents).scaleb(-2))


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "1,200,000",
            "1.2m",
            "1200000",
            "1.2 million",
            "1,2m",
            "1.200.000",
            "1 200 000",
            "1200k",
            "12,00,000",
        ],
        ["$5", "USD 5", "5 USD", "5 dollars", "US$5.00"],
        ["-€1,200.50", "€-1200.5", "(1.200,50 EUR)", "\N{MINUS SIGN}1'200.50 euros"],
        ["7.5%", "7,5 %", "7.50 percent"],
        ["0.123", ".123", "0,123"],
    ],
)
def test_spellings_of_one_value_group(spellings):
    assert len({value_key(text) for text in spellings}) == 1


def test_different_values_never_group():
    texts = ["2024", "2025", "$5", "€5", "C$5", "5", "-5", "5%", "5m", "5 kg", "5 lb", "5 ms", "007", "7"]
    texts += ["1.234", "1,23,4", "1234", "1.2340", "1.2.3", "12345678901234567890", "12345678901234567891"]
    assert len({value_key(text) for text in texts}) == len(texts)


def test_only_other_numbers_settle_an_ambiguous_one():
    assert value_key("1,234") != value_key("1.234")
    assert value_key("1,234", decimal_mark(["1,234", "12.5"])) == value_key("1234")
    assert value_key("1.234", decimal_mark(["1.234", "12,5"])) == value_key("1234")
    assert decimal_mark(["1,234"]) is decimal_mark(["12,5", "12.5"]) is None


def test_names_dates_and_ranges_hold_no_figures():
    assert not list(
        figures_in("Q4 of FY25, 2025-03-31 at 10:30, pages 10-20, v1.2.3, 1.2.3, 3rd, sales-2025.xlsx")
    )


@given(CENTS, st.sampled_from([",.", ".,", "'.", "\N{NO-BREAK SPACE},"]), st.sampled_from([None, ".", ","]))
def test_any_convention_gives_the_amount(amount, marks, mark):
    text = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert parse(text, mark).readings == (amount,)
    assert [figure.readings for _, figure in figures_in(f"It was {text}, in all.", mark)] == [(amount,)]


@given(CENTS, st.sampled_from([("k", 3), (" million", 6), ("bn", 9)]))
def test_a_scale_multiplies(amount, scale):
    assert value_key(f"${amount}{scale[0]}") == value_key(f"{int(amount.scaleb(scale[1]))} USD")


@given(CENTS, CENTS)
def test_keys_are_equal_only_for_equal_amounts(first, second):
    assert (value_key(f"{first:,}") == value_key(str(second))) == (first == second)
    assert value_key(f"${first}") != value_key(f"€{first}")


@given(st.text("0123456789.,'-+()$€%kmbe ٣") | st.text(), st.sampled_from([None, ".", ","]))
def test_any_text_is_taken(text, mark):
    assert parse(text, mark) or value_key(text, mark) == text
    assert all(parse(match[0], mark).key == figure.key for match, figure in figures_in(text, mark))
