"""Logs: each kind of episode, the columns' roles, and a history that goes on."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from benchmarks.abuse_logs import LABELS, LOGS, caught, payments
from untaught import InputError, apply, find_anomalies
from untaught.anomaly.logs.columns import LogColumns
from untaught.anomaly.logs.log import Events, Log
from untaught.anomaly.logs.runs import best_runs

LOG = payments(seed=7, n_keys=60, n_each=2)
ROWS = LOG.drop(LABELS)
MIDDLE = dt.datetime(2025, 3, 1)


@pytest.fixture(scope="module")
def fitted():
    return find_anomalies(ROWS, within="wallet")


def test_best_runs_are_those_of_trying_every_run():
    random = np.random.default_rng(0)
    keys = np.sort(random.integers(1, 5, 40))
    log = Log(Events(keys, *[np.zeros(40)] * 7), LogColumns("key", "time"))
    starts, links, own = random.normal(size=(3, 40))
    best = np.full(40, -np.inf)
    for first, last in zip(*np.nonzero(np.triu(keys[:, None] == keys)), strict=True):
        run = slice(first, last + 1)
        best[run] = best[run].clip(min=starts[first] + own[run].sum() + links[run][1:].sum())
    np.testing.assert_allclose(best_runs(log, starts, links, own), best)


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("Expense claims", "time: filed; amount: gross; counterparty: paid_to)"),
        ("Logins", "time: seen; counterparty: service; place: y/x)"),
        ("Payments", "time: at; amount: c; counterparty: b; place: e)"),
    ],
)
def test_columns_are_found_and_each_kind_is_caught(name, reading):
    make, key = LOGS[name]
    log = make(seed=5)
    found = find_anomalies(log.drop(LABELS), within=key)
    assert reading in found.anomalies.reading
    shares = caught(log, found.rows["flagged"].to_numpy())
    assert shares.pop("honest") < 0.002
    assert min(shares.values()) >= 0.4


def test_an_episode_is_one_finding_with_its_rows_and_total(fitted):
    planted = LOG.with_row_index(offset=1).filter(episode=1)
    (episode,) = (each for each in fitted.anomalies.episodes if planted["index"][0] in each.rows)
    assert list(episode.rows) == planted["index"].to_list()
    assert episode.total == pytest.approx(planted["c"].sum())
    assert episode.sentence.startswith("7 rows in 7 minutes")
    assert fitted.rows.filter(LOG["episode"] == 1)["flagged"].all()
    assert episode.sentence in fitted.to_html()


def test_the_order_of_the_file_has_no_say(fitted):
    order = np.random.default_rng(0).permutation(len(ROWS))
    shuffled = find_anomalies(ROWS[order], within="wallet").anomalies.episodes
    assert sorted(each.sentence for each in shuffled) == sorted(each.sentence for each in fitted.anomalies.episodes)


def test_blanks_and_keys_with_one_row_are_judged():
    gaps = {name: pl.when(pl.int_range(pl.len()) % (11 + at) > 0).then(name) for at, name in enumerate(ROWS.columns)}
    rows = pl.concat([ROWS.with_columns(**gaps), ROWS.head(30).with_columns(wallet=pl.int_range(500, 530))])
    found = find_anomalies(rows, within="wallet")
    assert found.rows["anomaly_score"].is_finite().all()
    assert 0 < found.n_flagged < 60


def test_options_settle_the_columns():
    assert find_anomalies(ROWS, within="wallet", time="none").anomalies.reading is None
    assert "amount: d;" in find_anomalies(ROWS, within="wallet", amount="D").anomalies.reading
    with pytest.raises(InputError, match="needs within"):
        find_anomalies(ROWS, amount="c")
    with pytest.raises(InputError, match='"e" is not used as dates'):
        find_anomalies(ROWS, within="wallet", time="e")


def test_the_saved_model_gives_the_same_rows_and_counts_what_it_holds(fitted, tmp_path):
    fitted.save(tmp_path)
    assert apply(tmp_path / "model.untaught", ROWS).rows.equals(fitted.rows)
    assert fitted.model.n_rows_held == len(ROWS)


def test_apply_goes_on_from_the_history_that_it_wrote(tmp_path):
    first = find_anomalies(ROWS.filter(pl.col("at") < MIDDLE), within="wallet")
    today = ROWS.filter(pl.col("at").is_between(MIDDLE, MIDDLE + dt.timedelta(1)))
    again = today.tail(1).with_columns(pl.col("at") + dt.timedelta(seconds=30))
    assert apply(first, again).n_flagged == 0
    apply(first, today).save(tmp_path)
    found = apply(tmp_path / "model.untaught", again)
    assert [each.kind for each in found.anomalies.episodes] == ["duplicate"]
    assert "30 seconds before" in str(found)


def test_a_year_later_nobody_has_woken():
    rows = payments(seed=8, n_keys=60, n_each=0).drop(LABELS, "d")
    first = find_anomalies(rows.filter(pl.col("at") < MIDDLE), within="wallet")
    later = rows.filter(pl.col("at") >= MIDDLE).with_columns(pl.col("at") + dt.timedelta(364))
    assert apply(first, later).n_flagged <= 0.001 * len(later)


def itemised():
    """Each payment as five lines of a receipt, with a product, a rare coupon and the shop's rebate on it."""
    random = np.random.default_rng(0)
    lines = ROWS.with_row_index("payment").select(pl.all().gather(np.arange(5 * len(ROWS)) // 5))
    cents = (ROWS["c"].to_numpy() * 100).round().astype(int)
    parts = random.multinomial(np.abs(cents), random.dirichlet(np.ones(5), len(ROWS))) * np.sign(cents)[:, None]
    coupons = random.lognormal(size=len(lines)).round(2) * (random.random(len(lines)) < 0.02)
    products = random.integers(3000, size=len(lines)).astype(str)
    return lines.with_columns(c=parts.ravel() / 100, product_id=products, coupon=coupons, rebate=(coupons / 3).round(2))


def test_the_lines_of_receipts_show_the_episodes_that_their_totals_do(fitted):
    lines = itemised()
    found = find_anomalies(lines.drop("payment").rename({"c": "amount"}), within="wallet").anomalies
    assert found.reading == fitted.anomalies.reading.replace("amount: c", "amount: amount")
    payments = {(each.kind, lines["payment"][each.rows[0] - 1] + 1, each.size // 5) for each in found.episodes}
    assert payments == {(each.kind, each.rows[0], each.size) for each in fitted.anomalies.episodes}


def test_a_log_that_is_judged_row_by_row_says_how_to_follow_it():
    log = ROWS.head(2000).rename({"wallet": "card_id"})
    assert 'within="card_id"' in "".join(find_anomalies(log).findings.assumptions)
    assert "within" not in "".join(find_anomalies(log, time="none").findings.assumptions)
