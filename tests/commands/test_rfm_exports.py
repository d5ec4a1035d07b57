"""Logs as shops and banks export them give the figures of the clean log, or a question."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import untaught

COLUMNS = {"customer": "who", "date": "day", "amount": "total"}
RANDOM = np.random.default_rng(0)
SALES = pl.DataFrame(
    {
        "who": 1 + RANDOM.permutation(240) % 40,
        "day": [date(2024, 1, 1) + timedelta(day) for day in range(240)],
        "total": RANDOM.integers(10, 200, 240).astype(float),
    }
)
SOME = SALES[:200:3]
OTHERS = SOME.with_columns(pl.col("day") + timedelta(1), pl.col("total") + 1000)
NETTED = pl.concat([SALES, SOME.with_columns(-pl.col("total"))])
ORDERS = SALES.with_row_index("order_id")
LINES = pl.concat([ORDERS.with_columns(item=pl.lit("tea")), ORDERS[::2].with_columns(item=pl.lit("jam"))])


def rfm(log, **options):
    return untaught.rfm(log, **COLUMNS | options)


def figures(result):
    return result.rows.drop("segment").sort("customer")


def marked(name, usual, odd, others=OTHERS):
    return pl.concat(
        [SALES.with_columns(pl.lit(usual).alias(name)), others.with_columns(pl.lit(odd).alias(name))],
        how="vertical_relaxed",
    )


def shopify():
    firsts = marked("Financial Status", "paid", "refunded").with_columns(Name="#" + pl.int_range(pl.len()).cast(str))
    return pl.concat([firsts, firsts.select("who", "day", "Name")], how="diagonal")


EXPORTS = {
    "type": (marked("type", "Sale", "Refund", SOME), NETTED),
    "German": (marked("Belegart", "Rechnung", "Gutschrift", SOME), NETTED),
    "flag": (marked("is_return", False, True, SOME), NETTED),
    "refunded twins": (marked("status", "paid", "refunded", SOME), NETTED),
    "refunded orders": (marked("status", "paid", "refunded"), SALES),
    "WooCommerce": (marked("post_status", "wc-completed", "wc-cancelled"), SALES),
    "Stripe": (marked("Status", "Paid", "Failed"), SALES),
    "cancelled at": (marked("Cancelled at", None, "2024-05-01"), SALES),
    "Shopify": (shopify(), SALES),
    "refund column": (
        SALES.with_columns(pl.col("total") + 5, pl.lit(5).alias("Amount Refunded")),
        SALES,
    ),
    "guests": (pl.concat([SALES, OTHERS.with_columns(who=pl.lit(0, pl.Int64))]), SALES),
    "walk-ins": (pl.concat([SALES.cast({"who": str}), OTHERS[:3].with_columns(who=pl.lit("Walk-in Customer"))]), SALES),
    "order totals": (LINES, SALES),
    "totals with no order": (LINES.drop("order_id"), SALES),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_clean_figures_and_so_does_its_model(name, tmp_path):
    export, clean = EXPORTS[name]
    result = rfm(export)
    assert_frame_equal(figures(result), figures(rfm(clean)))
    assert "literal" in result.findings.assumptions[0]
    result.save(tmp_path)
    assert_frame_equal(untaught.apply(tmp_path / "model.untaught", export).rows, result.rows, check_dtypes=False)
    assert rfm(export, literal=True).customers.revenue == export["total"].sum()


@pytest.mark.parametrize(
    "log",
    [
        marked("ticket_type", "Single", "Return"),
        marked("kind", "One way", "Return"),
        marked("payment", "Debit", "Credit"),
        marked("status", "Returning", "New"),
        marked("currency", "EUR", "eur"),
        SALES.with_columns(status=pl.when(pl.col("who") < 9).then(pl.lit("cancelled")).otherwise(pl.lit("active"))),
        SALES.with_columns(pl.col("who") - 1),
        NETTED.with_columns(type=pl.when(pl.col("total") < 0).then(pl.lit("Refund")).otherwise(pl.lit("Sale"))),
        LINES.with_columns(total=pl.int_range(pl.len())),
        LINES.with_columns(total=9.0),
    ],
)
def test_an_honest_log_is_left_alone(log):
    result = rfm(log)
    assert result.customers.revenue == log["total"].sum()
    assert not result.findings.assumptions


def test_currencies_are_added_only_at_a_rate():
    log = marked("Currency", "USD", "JPY", SOME.with_columns(pl.col("total") * 100))
    with pytest.raises(untaught.InputError, match="JPY and USD cannot be added"):
        rfm(log)
    assert rfm(log, rate={"JPY": 0.01}).customers.revenue == pytest.approx(SALES["total"].sum() + SOME["total"].sum())
    assert_frame_equal(figures(rfm(log, skip="currency=JPY")), figures(rfm(SALES)))
    assert rfm(log.rename({"total": "total_usd"}), amount="total_usd").customers.revenue == log["total"].sum()
    with pytest.raises(untaught.InputError, match="JPY"):
        untaught.apply(rfm(log[:240]).model, log[240:])


def test_a_statement_is_netted_or_asked_about():
    wide = pl.concat([SALES.rename({"total": "Debit"}), SOME.rename({"total": "Credit"})], how="diagonal")
    assert_frame_equal(figures(rfm(wide, amount="Debit")), figures(rfm(NETTED)))
    long = marked("type", "debit", "credit", SOME)
    with pytest.raises(untaught.InputError, match='refund="type=credit"'):
        rfm(long)
    assert_frame_equal(figures(rfm(long, refund="type=credit")), figures(rfm(NETTED)))


def test_a_code_whose_lines_only_repeat_sales_is_asked_about():
    with pytest.raises(untaught.InputError, match='refund="type=r"'):
        rfm(marked("type", "S", "R", SOME))
    assert not rfm(marked("type", "S", "R")).findings.assumptions


def test_a_model_knows_what_one_customers_lines_cannot_show():
    result = rfm(LINES)
    assert untaught.apply(result.model, LINES.filter(order_id=0)).rows["amount"].item() == SALES["total"][0]


def test_an_email_in_two_cases_is_one_customer():
    forms = pl.Series(["Buyer{}@Example.org", "buyer{}@example.org"] * 120)
    assert len(rfm(SALES.with_columns(who=pl.Series(map(str.format, forms, SALES["who"])))).rows) == 40


@pytest.mark.parametrize(
    "options",
    [{"refund": "type"}, {"skip": "who=nobody"}, {"order": "nothing"}, {"rate": {"JPY": -1}}, {"rate": {"JPY": 2}}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(untaught.InputError, match=r"refund|skip|nothing|rate"):
        rfm(SALES, **options)
