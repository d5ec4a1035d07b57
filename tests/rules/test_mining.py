import gzip
import math
import multiprocessing
from collections import Counter
from datetime import date
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from untaught import InputError, LimitError, association_rules, frequent_itemsets, threads
from untaught.rules import allowance, closed, eclat, fpgrowth
from untaught.rules.baskets import from_lists

ALGORITHMS = ("apriori", "fpgrowth", "eclat")
some_baskets = st.lists(st.lists(st.integers(0, 8), max_size=9), max_size=90)
lengths = st.none() | st.integers(1, 4)


def count_subsets(baskets):
    sets = [sorted(set(basket)) for basket in baskets]
    return Counter(each for items in sets for n in range(1, len(items) + 1) for each in combinations(items, n))


def naive_itemsets(baskets, min_count, max_length=None, kind="all"):
    frequent = {items: count for items, count in count_subsets(baskets).items() if count >= min_count}

    def is_kept(items, count):
        larger = [other for others, other in frequent.items() if set(items) < set(others)]
        return {"all": True, "closed": count not in larger, "maximal": not larger}[kind]

    return {items: n for items, n in frequent.items() if len(items) <= (max_length or 99) and is_kept(items, n)}


def naive_rules(baskets, min_count, min_confidence, max_length=None):
    counts, rules = count_subsets(baskets), {}
    for items, count in naive_itemsets(baskets, min_count, max_length).items():
        for left in (each for n in range(1, len(items)) for each in combinations(items, n)):
            right = tuple(item for item in items if item not in left)
            confidence, base = Fraction(count, counts[left]), Fraction(counts[right], len(baskets))
            if confidence >= min_confidence:
                support = Fraction(count, len(baskets))
                conviction = (1 - base) / (1 - confidence) if confidence < 1 else math.inf
                leverage = support - base * counts[left] / len(baskets)
                rules[left, right] = [support, confidence, confidence / base, leverage, conviction, count]
    return rules


def counts_of(frame):
    found = {tuple(items): count for items, count, _ in frame.rows()}
    assert len(found) == len(frame)
    return found


def rules_of(frame):
    found = {(tuple(left), tuple(right)): measures for left, right, *measures in frame.rows()}
    assert len(found) == len(frame)
    return found


def assert_same_rules(found, expected):
    assert found.keys() == expected.keys()
    np.testing.assert_allclose([found[rule] for rule in expected], np.array(list(expected.values()), float), atol=1e-12)


def random_baskets(n_baskets, n_items, density):
    return [np.flatnonzero(row).tolist() for row in np.random.default_rng(0).random((n_baskets, n_items)) < density]


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@given(some_baskets, st.integers(1, 6), lengths)
def test_every_miner_matches_brute_force(kind, baskets, min_count, max_length):
    first, *others = (
        frequent_itemsets(baskets, min_count, max_length=max_length, kind=kind, algorithm=name) for name in ALGORITHMS
    )
    assert counts_of(first) == naive_itemsets(baskets, min_count, max_length, kind)
    assert all(first.equals(other) for other in others)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@given(some_baskets, st.integers(1, 6), lengths)
def test_the_search_for_closures_gives_the_same_table(kind, baskets, min_count, max_length):
    picked = frequent_itemsets(baskets, min_count, max_length=max_length, kind=kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(closed, "MOST_TO_FILTER", 1)
        assert frequent_itemsets(baskets, min_count, max_length=max_length, kind=kind).equals(picked)


@given(some_baskets, st.integers(1, 6), st.fractions(0, 1, max_denominator=12), lengths)
def test_rules_match_brute_force(baskets, min_count, confidence, max_length):
    expected = naive_rules(baskets, min_count, confidence, max_length)
    thresholds = {"min_support": min_count, "min_confidence": float(confidence), "max_length": max_length}
    assert_same_rules(rules_of(association_rules(baskets, **thresholds)), expected)
    single = rules_of(association_rules(baskets, max_consequent=1, **thresholds))
    assert single.keys() == {rule for rule in expected if len(rule[1]) == 1}


@given(some_baskets, st.integers(1, 4), lengths, st.sampled_from(ALGORITHMS))
def test_rules_about_an_item_are_those_that_hold_it(baskets, min_count, max_length, algorithm):
    baskets = [*baskets, [3]]
    every = naive_rules(baskets, min_count, Fraction(1, 4), max_length)
    found = association_rules(baskets, min_count, 0.25, max_length=max_length, about=3, algorithm=algorithm)
    assert_same_rules(rules_of(found), {rule: values for rule, values in every.items() if 3 in rule[0] + rule[1]})


def test_a_rare_item_is_searched_without_the_explosion_around_it():
    baskets = [list(range(60))] * 50 + [[0, 1, 99]] * 2
    assert len(association_rules(baskets, 2, 1.0, about=99)) == 5


@pytest.mark.parametrize("shape", [(3000, 22, 0.5, 60), (6000, 900, 0.006, 2)])
def test_threads_order_and_pauses_change_nothing(shape, monkeypatch):
    baskets, min_count = random_baskets(*shape[:3]), shape[3]
    with threads(1):
        expected, rules = frequent_itemsets(baskets, min_count), association_rules(baskets, min_count, 0.55)
    monkeypatch.setattr(eclat, "PIECE", 7)
    monkeypatch.setattr(fpgrowth, "PIECE", 7)
    reordered = [basket[::-1] for basket in baskets[::-1]]
    for algorithm in ALGORITHMS:
        assert frequent_itemsets(reordered, min_count, algorithm=algorithm, n_jobs=3).equals(expected)
    assert association_rules(reordered, min_count, 0.55, n_jobs=3).equals(rules)


def test_published_counts(public_data):
    with gzip.open(public_data / "baskets/mushroom.dat.gz", "rt") as lines:
        mushroom = [line.split() for line in lines]
    assert [len(frequent_itemsets(mushroom, 0.2, kind=kind)) for kind in ("all", "closed", "maximal")] == [
        53_583,
        1_197,
        158,
    ]
    groceries = [line.split(",") for line in (public_data / "baskets/groceries.csv").read_text().splitlines()]
    assert len(association_rules(groceries, 10, 0.5, max_consequent=1)) == 5_668


@pytest.mark.parametrize("n_baskets", [6, 100, 49])
def test_support_at_the_threshold_is_enough_and_no_less_is(n_baskets):
    for count in range(1, n_baskets):
        baskets = [["a", "b"]] * count + [[]] * (n_baskets - count)
        assert len(frequent_itemsets(baskets, count / n_baskets)) == 3
        assert len(frequent_itemsets(baskets, count / n_baskets + 1e-12)) == 0


def test_thresholds_in_single_precision_mean_what_they_say():
    baskets = [["a", "b"]] * 7 + [["a"]] * 93
    assert len(association_rules(baskets, np.float32(0.07), np.float32(0.07))) == 2


def test_one_is_a_count_and_one_point_zero_is_every_basket():
    baskets = [["bag", "a"], ["bag"]]
    assert len(frequent_itemsets(baskets, 1)) == 3
    assert frequent_itemsets(baskets, 1.0).rows() == [(["bag"], 2, 1.0)]


@pytest.mark.parametrize("baskets", [[], [[], []], [["a"], ["b"], ["c"]]])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_no_result_is_an_empty_table_with_the_usual_columns(baskets, algorithm):
    assert frequent_itemsets(baskets, 0.9, algorithm=algorithm).schema["items"] == pl.List(pl.String)
    rules = association_rules(baskets, 0.9, algorithm=algorithm)
    assert rules.is_empty()
    assert rules.columns == association_rules([["a", "b"]]).columns


@pytest.mark.parametrize(
    "pair",
    [
        (3, 10**12),
        (-4, 2),
        (1, 2**70),
        (0.5, 1.5),
        ("007", "7"),
        (1, "1"),
        (("a", 1), ("b", 2)),
        (date(2020, 1, 1), date(2021, 1, 1)),
    ],
)
def test_items_keep_their_type(pair):
    items = frequent_itemsets([pair, pair], 2)["items"].to_list()[-1]
    assert [(type(item), item) for item in items] == [(type(item), item) for item in pair]
    assert association_rules([pair], 1)["antecedent"].to_list() == [[pair[1]], [pair[0]]]


def test_every_container_gives_the_same_table():
    baskets = random_baskets(50, 6, 0.5)
    matrix = np.array([[item in basket for item in range(6)] for basket in baskets])
    with_stored_zeros = sparse.csr_array(np.ones((50, 6)))
    with_stored_zeros.data[:] = 3 * matrix.ravel()
    forms = [
        (iter(basket) for basket in baskets),
        [set(basket) for basket in baskets],
        [np.array(basket) for basket in baskets],
        [[*basket, None, math.nan, *basket] for basket in baskets],
        [{item: 2 * (item in basket) for item in range(6)} for basket in baskets],
        dict(enumerate(baskets)),
        pl.Series(baskets),
        matrix,
        np.asfortranarray(matrix, dtype=np.float32),
        sparse.coo_matrix(matrix),
        with_stored_zeros,
    ]
    for form in forms:
        assert frequent_itemsets(form, 3).equals(frequent_itemsets(baskets, 3))
    assert with_stored_zeros.nnz == 300


@pytest.mark.parametrize(
    ("baskets", "options", "message"),
    [
        (["bread", "milk"], {}, "Each basket must be a list"),
        ([[["a"]]], {}, "hashable"),
        (np.array([[0, 0, 2]]), {}, "X > 0"),
        ([["a"]], {"min_support": 0}, "min_support"),
        ([["a"]], {"min_support": 2.5}, "min_support"),
        ([["a"]], {"min_support": math.nan}, "min_support"),
        ([["a"]], {"min_confidence": 80}, "min_confidence"),
        ([["a"]], {"max_length": 0}, "max_length"),
        ([["a"]], {"algorithm": "fast"}, "algorithm"),
        ([["whole milk"]], {"about": "milk"}, "whole milk"),
    ],
)
def test_mistakes_are_named(baskets, options, message):
    with pytest.raises(InputError, match=message):
        association_rules(baskets, **options)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_limit_is_exact_and_nothing_is_cut(algorithm):
    baskets = [list(range(10))] * 2
    assert len(frequent_itemsets(baskets, 2, algorithm=algorithm, max_results=1023)) == 1023
    for limit in (1022, 512, 511, 5):
        with pytest.raises(LimitError, match=r"min_support.*max_length"):
            frequent_itemsets(baskets, 2, algorithm=algorithm, max_results=limit)


def test_an_explosion_is_refused_and_each_way_out_works():
    baskets = [list(range(80))] * 3
    with pytest.raises(LimitError, match="min_support"):
        frequent_itemsets(baskets, 0.5)
    with pytest.raises(LimitError, match="min_confidence"):
        association_rules([list(range(12))], 1, max_results=10_000)
    assert len(frequent_itemsets(baskets, 0.5, max_length=2)) == 80 + math.comb(80, 2)
    assert counts_of(frequent_itemsets(baskets, 0.5, kind="closed")) == {tuple(range(80)): 3}


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_probes_estimate_the_number_of_itemsets(kind):
    baskets, random = random_baskets(40, 12, 0.6), np.random.default_rng(0)
    encoded = from_lists(baskets)
    guesses = [allowance.estimate_itemsets(encoded, 4, 99, random, closed=kind == "closed") for _ in range(500)]
    assert np.mean(guesses) == pytest.approx(len(frequent_itemsets(baskets, 4, kind=kind)), rel=0.15)


def test_probes_refuse_what_would_take_too_long_to_count(monkeypatch):
    monkeypatch.setattr(allowance, "SECONDS_BEFORE_PROBING", -1)
    assert len(frequent_itemsets([list(range(10))], 1, max_results=1023)) == 1023
    with pytest.raises(LimitError):
        frequent_itemsets(random_baskets(2000, 300, 0.5), 10, max_results=10**11)


@pytest.mark.parametrize("item", [int, str])
def test_mining_works_after_fork(item):
    baskets = [list(map(item, basket)) for basket in random_baskets(500, 14, 0.5)]
    association_rules(baskets, 5)
    child = multiprocessing.get_context("fork").Process(target=association_rules, args=(baskets, 5))
    child.start()
    child.join(10)
    child.kill()
    assert child.exitcode == 0
