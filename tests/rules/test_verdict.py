import numpy as np
import pytest
from scipy import stats

from tests.rules.shops import planted, shop, shuffled
from untaught import find_rules, threads
from untaught.rules.baskets import from_lists
from untaught.rules.evidence import Contrast
from untaught.rules.null import fit_null


@pytest.fixture(scope="module")
def groceries(public_data):
    return [line.split(",") for line in (public_data / "baskets/groceries.csv").read_text().splitlines()]


def shown(baskets, **options):
    return [{*rule.antecedent, *rule.consequent} for rule in find_rules(baskets, **options).rules.best]


@pytest.mark.parametrize("odds_ratio", [1.0, 2.5])
@pytest.mark.parametrize(
    "table", [(12, 40, 60, 5000), (300, 700, 1100, 9000), (25, 30, 40, 120), (5, 6, 200, 10_000), (3, 3, 3, 10_000)]
)
def test_the_score_follows_the_exact_test_into_the_tail(table, odds_ratio):
    n_both, n_left, n_right, n = table
    null = stats.nchypergeom_fisher(n, n_right, n_left, odds_ratio)
    exact = stats.norm.isf(null.pmf(np.arange(n_both, n_left + 1)).sum())
    assert exact - 0.8 < Contrast.of(*table).score(odds_ratio) < exact + 0.03
    assert Contrast.of(*table).expected(odds_ratio) == pytest.approx(null.mean(), rel=0.02)


@pytest.mark.parametrize("table", [(0, 5, 5, 100), (50, 50, 100, 100), (7, 100, 7, 100), (1, 1, 1, 1)])
def test_a_table_without_an_excess_scores_zero(table):
    assert Contrast.of(*table).score() == 0


@pytest.mark.parametrize("antecedent", [["item 0"], ["item 9"], ["item 0", "item 2"]])
def test_the_model_expects_what_real_shuffles_give(antecedent):
    baskets = shop(1500, 25, seed=0)
    observed = expected = 0
    for seed in range(8):
        baskets = shuffled(baskets, seed, rounds=4)
        encoded = from_lists(baskets)
        codes = np.array([[encoded.code(item) for item in antecedent]])
        expected += fit_null(encoded, np.arange(25)).expected(codes, np.array([encoded.code("item 1")]))[0]
        observed += sum({*antecedent, "item 1"} <= set(basket) for basket in baskets)
    assert observed == pytest.approx(expected, abs=2.5 * expected**0.5)


def test_large_baskets_make_no_rule():
    found = find_rules(shop(6000, 60, seed=1, spread=1.3), everything=True).tables["rules"]
    assert (found["lift"] > 2).sum() > 1000
    assert set(found["verdict"]) == {"chance"}


def test_shuffled_groceries_have_no_rule_but_a_planted_one(groceries):
    baskets = shuffled(groceries, seed=0)
    assert shown(baskets) == shown(baskets, min_support=10, min_confidence=0.5) == []
    assert shown(planted(baskets, ["beef", "coffee"], 0.01)) == [{"beef", "coffee"}]


def test_real_groceries_have_a_few_dozen(groceries):
    found = shown(groceries)
    assert 20 < len(found) < 100
    assert {"flour", "sugar"} in found[:5]
    assert {"beef", "coffee"} in shown(planted(groceries, ["beef", "coffee"], 0.01))[:5]


def test_a_rule_with_a_bystander_is_dropped():
    baskets = planted(planted(shop(8000, 40, seed=2), ["pasta", "sauce"], 0.08), ["pasta"], 0.05, seed=1)
    assert shown(baskets) == [{"pasta", "sauce"}]
    rules = find_rules(baskets, everything=True).tables["rules"]
    verdicts = dict(rules.filter(consequent="sauce")["antecedent", "verdict"].rows())
    assert (verdicts["pasta"], verdicts["item 0 & pasta"]) == ("repeat", "redundant")


def test_a_rule_that_needs_both_items_is_kept():
    baskets = shop(8000, 40, seed=3)
    for seed, item in enumerate(("gin", "tonic", "lime")):
        baskets = planted(baskets, [item], 0.1, seed)
    baskets = [[*basket, "lime"] if {"gin", "tonic"} <= set(basket) else basket for basket in baskets]
    best = find_rules(baskets).rules.best[0]
    assert (best.antecedent, best.consequent, best.confidence) == (("gin", "tonic"), ("lime",), 1)


def test_items_that_always_come_together_make_one_rule():
    (rule,) = find_rules(planted(shop(3000, 30, seed=4), ["a", "b", "c", "d"], 0.03)).rules.best
    assert (rule.antecedent, rule.consequent) == (("a",), ("b", "c", "d"))


def test_baskets_of_one_size_are_judged_too():
    random = np.random.default_rng(0)
    baskets = [random.choice(30, 4, replace=False).tolist() for _ in range(3000)]
    assert shown(baskets) == []
    assert shown([[1, 2, *basket[2:]] for basket in baskets[:100]] + baskets[100:]) == [{"1", "2"}]


def test_a_rare_item_gets_its_rule_and_leads_it():
    baskets = shop(20_000, 60, seed=5) + [["saffron", "item 50"]] * 6
    assert shown(baskets) == []
    (rule,) = find_rules(baskets, about="Saffron").rules.best
    assert (rule.antecedent, rule.consequent, rule.count) == (("saffron",), ("item 50",), 6)


def test_a_rare_item_in_huge_baskets_keeps_its_low_threshold():
    baskets = shop(3000, 30, seed=7) + [["saffron", *(f"spice {n}" for n in range(900))]] * 4
    found = find_rules(baskets, about="saffron").rules
    assert (found.min_count, found.max_length, found.n_found) == (2, 2, 1800)


def test_order_and_threads_change_nothing():
    baskets = planted(shop(4000, 40, seed=6), ["item 20", "item 30"], 0.03)
    with threads(1):
        expected = find_rules(baskets, everything=True).tables["rules"]
    with threads(3):
        assert find_rules([each[::-1] for each in baskets[::-1]], everything=True).tables["rules"].equals(expected)


def test_the_chosen_thresholds_narrow_until_the_search_fits():
    found = find_rules([list(range(200))] * 30 + [[200, 201]] * 30).rules
    assert found.max_length == 2
    assert [len(rule.consequent) for rule in found.best if rule.antecedent == ("200",)] == [1]
