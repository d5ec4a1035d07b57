import numpy as np
import polars as pl

from tests.verdict.dependent import fitted
from untaught import judge, simulate


def test_one_axis_is_a_gradient_with_named_ends():
    rng = np.random.default_rng(0)
    trait = rng.normal(size=500)
    frame = pl.DataFrame(
        {"income": rng.normal(trait, 0.2), "debt": rng.normal(-trait, 0.5), "height": rng.normal(size=500).round(1)}
    ).with_columns(owns=np.where(rng.normal(trait, 0.4) > 0.3, "yes", "no"))
    assert (
        "one gradient, from low income, high debt and seldom owns=yes to high income, low debt and mostly owns=yes."
        in fitted(frame.drop("height")).verdict.sentence
    )
    assert "height" not in fitted(frame).verdict.sentence


def test_a_round_cloud_and_a_lone_number_are_no_gradient():
    for name in ("gaussian", "categories"):
        assert "one continuous cloud" in fitted(simulate.make(name).to_frame().drop("truth")).verdict.sentence


def test_labels_that_hold_narrower_groups_say_so():
    rng = np.random.default_rng(0)
    narrow = np.arange(3000) % 6
    rows = rng.normal(3.8 * np.c_[np.divmod(narrow, 2)])
    assert judge(rows, narrow // 2).sentence.startswith("There are 3 broad groups, holding 6 narrower ones.")
