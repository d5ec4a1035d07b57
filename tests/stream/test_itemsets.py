"""Counts over parts equal those in memory, which are checked against brute force elsewhere."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies
from polars.testing import assert_frame_equal

from untaught import InputError, LimitError, association_rules, frequent_itemsets

pytest.importorskip("distributed")

import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd

HELD = np.random.default_rng(0).random((400, 7)) < np.linspace(0.1, 0.8, 7)
NAMES = np.array(["tea", "jam", "bun", "oil", "egg", "ham", "fig"])
LISTS = [NAMES[row].tolist() for row in HELD]


def bag_of(parts):
    return db.from_delayed([dask.delayed(list)(tuple(map(tuple, part))) for part in parts])


@settings(max_examples=25)
@given(
    strategies.sampled_from([list("abcdef"), [3, 1, 4, 15, 9, 2**40]]).flatmap(
        lambda items: strategies.lists(
            strategies.lists(strategies.lists(strategies.sampled_from(items)), max_size=6), min_size=1, max_size=4
        )
    ),
    strategies.sampled_from([1, 2, 0.25]),
    strategies.sampled_from([None, 1, 2]),
    strategies.sampled_from(["all", "closed", "maximal"]),
)
def test_any_partitioning_gives_the_same_table(parts, min_support, max_length, kind):
    whole, options = [basket for part in parts for basket in part], {"max_length": max_length, "kind": kind}
    ours, theirs = (frequent_itemsets(each, min_support, **options) for each in (bag_of(parts), whole))
    assert ours.rows() == theirs.rows()


@pytest.mark.parametrize("about", [None, "tea", "FIG"])
def test_rules(about):
    by_tea = sorted(LISTS, key=lambda basket: "tea" in basket)
    ours = association_rules(bag_of([by_tea[:99], [], by_tea[99:]]), 3, about=about)
    assert len(ours) > 50
    assert_frame_equal(ours, association_rules(LISTS, 3, about=about))


def test_matrices_frames_and_series():
    frame, rows = pd.DataFrame(HELD, columns=NAMES.tolist()), da.from_array(HELD, (90, 3))
    with dask.config.set({"dataframe.convert-string": False}):
        lists = dd.from_pandas(pd.DataFrame({"items": LISTS}), 3)
    filtered = (lazy := dd.from_pandas(frame.astype(int).reset_index(), 9))[lazy["index"] >= 100][NAMES.tolist()]
    for ours, theirs in [(rows, HELD), (filtered, frame[100:]), (lists, LISTS), (lists["items"], LISTS)]:
        assert_frame_equal(frequent_itemsets(ours, 0.02), frequent_itemsets(theirs, 0.02))


def test_a_sales_log_is_refused_with_a_way_out_that_works(cluster):
    log = dd.from_pandas(pd.DataFrame(np.argwhere(HELD), columns=["basket", "item"]), 4)
    with dask.config.set(scheduler=cluster.client):
        with pytest.raises(InputError, match="groupby"):
            frequent_itemsets(log, 5)
        found = frequent_itemsets(log.groupby("basket")["item"].apply(list, meta=("item", object)), 5)
    assert_frame_equal(found.drop("support"), frequent_itemsets(HELD, 5).drop("support"))


def test_an_explosion_is_refused():
    with pytest.raises(LimitError, match="min_support"):
        frequent_itemsets(bag_of([[range(40)], [range(40)]]), 2, max_results=5000)
