import numpy as np
import polars as pl
import pytest

import untaught
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

RANDOM = np.random.default_rng(0)
OWN = pl.DataFrame(
    {"a": RANDOM.normal(size=120), "b": RANDOM.normal(size=120), "segment": RANDOM.choice(["x", "y"], 120)}
)
RUNS = {
    "explore": untaught.explore,
    "anomalies": untaught.find_anomalies,
    "mixture": lambda rows: untaught.find_groups(rows, method="mixture", k=2),
    "reduce": untaught.find_components,
}


def left_out(rows, **options):
    return {spec.name for spec in read_table(rows, ReadOptions(**options)).specs if "earlier run" in spec.note}


@pytest.mark.parametrize("name", RUNS)
def test_our_columns_are_left_out_and_the_users_stay(name):
    rows = OWN
    for _ in range(2):
        rows = RUNS[name](rows).rows
        assert left_out(rows) == {name for name in rows.columns[OWN.width :] if "component_" not in name}


def test_a_part_of_a_set_stays_and_so_does_what_is_named():
    rows = RUNS["mixture"](OWN).rows
    assert not left_out(rows.drop("map_y"))
    assert read_table(rows, ReadOptions(use=("a", "map_x"))).column("map_x").spec.role == "number"


@pytest.mark.parametrize("outcome", ["flagged", "anomaly_score"])
def test_one_of_our_columns_can_be_the_outcome(outcome):
    rows = untaught.find_anomalies(OWN, top=10).rows
    alone = untaught.explore(OWN.with_columns(rows[outcome]), outcome=outcome)
    assert untaught.explore(rows, outcome=outcome).outcome == alone.outcome
