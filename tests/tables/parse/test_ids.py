import numpy as np
import polars as pl
import pytest

import untaught
from tests.tables.people import column_of
from untaught.tables.parse.ids import read_ids


@pytest.mark.parametrize(
    ("others", "is_name"),
    [
        (["DE", "FR"], True),
        (["EU", "APAC"], True),
        (["Europe", "Asia"], True),
        (["CL", "K", "GLU", "HBA1C", "CHOL"], True),
        (["M", "F"], False),
        (["YES", "NO"], False),
        (["milk", "bread"], False),
        (["C001", "C002"], False),
    ],
)
def test_na_is_a_name_among_its_like_and_otherwise_a_blank_that_is_noted(others, is_name):
    cells = [*others, "NA"] * 5
    column = column_of(cells)
    ids = read_ids(pl.Series(cells))
    assert ("NA" in column.spec.levels, "NA" in ids.names) == (is_name, is_name)
    for said in column.spec.note, " ".join(ids.remarks):
        assert ("NA was taken for a blank, in 5 cells." in said) != is_name


def test_owners_are_read_as_the_customers_of_a_log_are():
    random = np.random.default_rng(0)
    owner = np.arange(600) % 10
    names = [f"User {'ABCDEFGHIJ'[at]}a" for at in owner]
    clean = pl.DataFrame({"user": names, "amount": random.normal(100 * owner + 50, 5), "n": random.normal(size=600)})
    mixed = clean.with_columns(user=pl.Series([name.lower() if at % 7 == 0 else name for at, name in enumerate(names)]))
    fitted = untaught.find_anomalies(clean, within="user")
    scores = fitted.rows["anomaly_score"].to_list()
    assert untaught.find_anomalies(mixed, within="user").rows["anomaly_score"].to_list() == scores
    lower = clean.with_columns(pl.col("user").str.to_lowercase())
    assert untaught.apply(fitted, lower).rows["anomaly_score"].to_list() == pytest.approx(scores)
