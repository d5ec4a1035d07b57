"""Frequent itemsets and association rules, from Python lists to a table."""

import csv
import gzip
import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.workload import Quality, Workload, public_data

Lists = list[list[Any]]

FOUND = Quality("results", lambda _, result: len(result), higher_is_better=True)


def fimi(name: str) -> Lists:
    with gzip.open(public_data() / f"baskets/{name}.dat.gz", "rt") as lines:
        return [list(map(int, line.split())) for line in lines]


def groceries() -> Lists:
    return [line.split(",") for line in (public_data() / "baskets/groceries.csv").read_text().splitlines()]


def invoices() -> Lists:
    baskets = defaultdict(list)
    with gzip.open(public_data() / "sales/online_retail_half.csv.gz", "rt") as lines:
        for row in csv.DictReader(lines):
            baskets[row["InvoiceNo"]].append(row["StockCode"])
    return list(baskets.values())


def least(support: float, baskets: Lists) -> int:
    return math.ceil(round(support * len(baskets), 6))


def itemsets(support: float, algorithm: Any, baskets: Lists) -> Any:
    import untaught

    return untaught.frequent_itemsets(baskets, least(support, baskets), algorithm=algorithm)


def rules(support: float, percent: int, baskets: Lists) -> Any:
    import untaught

    return untaught.association_rules(baskets, least(support, baskets), percent / 100, max_consequent=1)


def pyfim(miner: str, support: float, options: dict[str, Any], baskets: Lists) -> Any:
    import fim

    return getattr(fim, miner)(baskets, supp=-least(support, baskets), **options)


def mlxtend(miner: str, support: float, baskets: Lists) -> Any:
    import pandas as pd
    from mlxtend import frequent_patterns, preprocessing

    matrix = pd.DataFrame(preprocessing.TransactionEncoder().fit_transform(baskets))
    options = {"low_memory": True} if miner == "apriori" else {}  # else it needs many GB on these
    return getattr(frequent_patterns, miner)(matrix, (least(support, baskets) - 0.5) / len(baskets), **options)


def both_pyfim(support: float, **options: Any) -> dict[str, Callable[[Lists], Any]]:
    return {f"pyfim {miner}": partial(pyfim, miner, support, options) for miner in ("eclat", "fpgrowth")}


DATA: dict[str, tuple[Callable[[], Lists], float]] = {
    "mushroom at 10%": (partial(fimi, "mushroom"), 0.1),
    "chess at 60%": (partial(fimi, "chess"), 0.6),
    "T10I4D100K at 0.1%": (partial(fimi, "T10I4D100K"), 0.001),
    "groceries at 0.05%": (groceries, 0.0005),
    "online retail at 0.4%": (invoices, 0.004),
}
FOR_MLXTEND = {"chess at 70%": (partial(fimi, "chess"), 0.7), "groceries at 0.1%": (groceries, 0.001)}

WORKLOADS = [
    *(
        Workload(f"Itemsets, {name}", data, partial(itemsets, support, "auto"), both_pyfim(support), FOUND, 2)
        for name, (data, support) in DATA.items()
    ),
    *(
        Workload(
            f"Rules of {percent}% confidence, {name}",
            data,
            partial(rules, support, percent),
            both_pyfim(support, target="r", conf=percent, report="aCl", mode="o"),
            FOUND,
            4 if name.startswith(("mushroom", "chess")) else 3,  # dense, or sparse
            warm_up=lambda: [[1, 2, 3]] * 2,
        )
        for name, (data, support) in DATA.items()
        for percent in ((80, 30) if data in (groceries, invoices) else (80,))
    ),
    *(
        Workload(
            f"{title}, {name}",
            data,
            partial(itemsets, support, miner),
            {f"mlxtend {miner}": partial(mlxtend, miner, support)},
            FOUND,
            10,
            warm_up=lambda: [[1, 2, 3]] * 2,
        )
        for miner, title in (("apriori", "Apriori"), ("fpgrowth", "FP-growth"))
        for name, (data, support) in FOR_MLXTEND.items()
    ),
]
