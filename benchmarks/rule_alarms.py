"""How often `find_rules` shows a rule where there is none, and how often it finds one that was planted.

Run with `python -m benchmarks.rule_alarms [WORD]`. The figures are those of docs/rule-methods.md.
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from benchmarks.workload import public_data
from benchmarks.workloads.rules import Lists, groceries, invoices
from tests.rules.shops import planted, regulars, shop, shuffled
from untaught import find_rules


def shuffles(baskets: Lists, n_runs: int) -> Iterator[Lists]:
    baskets = shuffled(baskets, seed=n_runs, rounds=20)
    for seed in range(n_runs):
        yield (baskets := shuffled(baskets, seed, rounds=4))


def shuffled_columns(n_runs: int) -> Iterator[pl.DataFrame]:
    table = pl.read_csv(public_data() / "tables/telco_churn.csv", infer_schema=False)
    for run in range(n_runs):
        yield pl.DataFrame([column.shuffle(100 * run + place) for place, column in enumerate(table)])


def shops(n_runs: int, n_baskets: int, n_items: int, usual_size: float) -> Iterator[Lists]:
    return (shop(n_baskets, n_items, seed, usual_size) for seed in range(n_runs))


NOTHING: dict[str, Callable[[], Iterator]] = {
    "Groceries, shuffled": lambda: shuffles(groceries(), 40),
    "Online retail, shuffled": lambda: shuffles(invoices(), 5),
    "Telco churn, each column shuffled": lambda: shuffled_columns(40),
    "Simulated, 200 baskets of 20 items": lambda: shops(200, 200, 20, 4),
    "Simulated, 2,000 baskets of 40 items, a third full": lambda: shops(40, 2000, 40, 20),
    "Simulated, 30,000 baskets of 5 items": lambda: shops(40, 30_000, 5, 2),
    "Regulars: 300 who reorder their favourites 10 times": lambda: (regulars(300, 10, seed) for seed in range(40)),
    "Regulars: 40 who do so 50 times": lambda: (regulars(40, 50, seed) for seed in range(40)),
}


def report_false_alarms(name: str) -> None:
    found = [find_rules(baskets).rules for baskets in NOTHING[name]()]
    n_met, n_shown = np.median([rules.n_found for rules in found]), [rules.n_real for rules in found]
    print(f"| {name} | {n_met:,.0f} | {np.count_nonzero(n_shown)} of {len(found)} | {max(n_shown)} |", flush=True)


def report_planted(n_runs: int = 40) -> None:
    """Pairs of real items, by how popular they already were, added to 1% of the real baskets."""
    baskets, random = groceries(), np.random.default_rng(0)
    items, counts = np.unique(np.concatenate(baskets), return_counts=True)
    for low, high in ((0, 0.02), (0.02, 0.05), (0.05, 0.1), (0.1, 1)):
        pool, places = items[(low < counts / len(baskets)) & (counts / len(baskets) <= high)], []
        for seed in range(n_runs):
            pair = random.choice(pool, 2, replace=False).tolist()
            best = find_rules(planted(baskets, pair, 0.01, seed)).rules.best
            places += [at for at, rule in enumerate(best, 1) if {*rule.antecedent, *rule.consequent} == set(pair)]
        n_top = sum(place <= 5 for place in places)
        print(f"| {low:.0%} to {high:.0%} | {len(places)} of {n_runs} | {n_top} of {n_runs} |", flush=True)


def report_among_regulars(n_runs: int = 20) -> None:
    """A new pair in 1% of the baskets."""
    for n_customers, n_visits in ((300, 10), (40, 50)):
        found = (
            find_rules(regulars(n_customers, n_visits, seed, pair_share=0.01)).rules.best for seed in range(n_runs)
        )
        n_shown = sum(any({*rule.antecedent, *rule.consequent} == {"tea", "lemon"} for rule in best) for best in found)
        print(f"| {n_customers} regulars | {n_shown} of {n_runs} |", flush=True)


if __name__ == "__main__":
    word = "".join(sys.argv[1:2])
    for each in NOTHING:
        if word in each:
            report_false_alarms(each)
    if word in "Planted":
        report_planted()
    if word in "Regulars":
        report_among_regulars()
