"""The few rules of a table that `explore` shows."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.findings.rules import RuleSet
from untaught.rules.baskets import Baskets
from untaught.rules.read.from_table import from_columns
from untaught.rules.sifting import Thresholds, sift
from untaught.rules.verdict import Judged
from untaught.steps.rule_wording import RuleWording
from untaught.tables.plain import plain_columns
from untaught.tables.table import Column

SURPRISING_LIFT = 1.25  # how many times as often as in all rows, for `explore` to show a rule
SAME_ROWS = 0.99  # two sides that share this much of their rows say the same thing

# `explore` bounds its search: the work grows with the rows times the square of the columns.
N_STRONGEST = 5
MOST_CANDIDATES = 2_000
MOST_ROWS = 50_000
MOST_ROWS_OF_SUBJECTS = 2_000  # each rule that stands is then counted again by subject
MOST_COLUMNS = 500
MOST_CELLS = 1_200_000
MOST_PAIRS_OF_CELLS = 120_000_000
MOST_ITEMSETS = 60_000
FIRST_LOOK = 20  # rows, which nearly always show an amount's third value
ALL_AMOUNTS = "No rules were sought: all columns are amounts, and one amount following another is no surprise."


def surprising_rules(dataset: Dataset) -> RuleSet | None:
    """The strongest rules of the table that would surprise, each on columns of its own."""
    table = dataset.table
    random = generator(dataset.request.seed)
    owners = dataset.design.units
    used = {coder.source for coder in dataset.coders} - (set() if owners is None else {dataset.design.subject})
    columns = plain_columns((column for column in table.columns if column.spec.name in used), MOST_COLUMNS // 2)
    if len(columns) < 2:
        return None
    sampled = []
    if len(columns) > MOST_COLUMNS:
        columns = [columns[at] for at in np.sort(random.choice(len(columns), MOST_COLUMNS, replace=False))]
        sampled.append(counted(MOST_COLUMNS, "column"))
    is_amount = np.array([_is_amount(column) for column in columns])
    if is_amount.all():
        return RuleSet(ALL_AMOUNTS, "", "row", table.n_rows, 0, 0.0, None, 0, 0, 0, 0, 0, 0, (), pl.DataFrame())
    most_rows = MOST_ROWS if owners is None else MOST_ROWS_OF_SUBJECTS
    n_rows = min(most_rows, MOST_CELLS // len(columns), MOST_PAIRS_OF_CELLS // math.comb(len(columns), 2))
    rows = None
    if table.n_rows > n_rows:
        rows = np.sort(random.choice(table.n_rows, n_rows, replace=False))
        owners = None if owners is None else owners[rows]
        sampled.append(counted(n_rows, "row"))
    with stage("Finding rules"):
        baskets, column_of = from_columns(columns, rows)
        sifted = sift(baskets, Thresholds(), by_size=False, budget=MOST_ITEMSETS, owners=owners)
    surprising = _surprising(sifted.real, baskets, is_amount[column_of])
    strongest = _varied(surprising.take(slice(MOST_CANDIDATES)), baskets, column_of)
    found = RuleWording(baskets, sifted, True, None, joins_twins=True).rule_set(strongest, Thresholds())
    if sampled:
        found = replace(found, search=f"{found.search} Counts are from a random {' and '.join(sampled)}.")
    return found


def _is_amount(column: Column) -> bool:
    known = column.values.drop_nulls()
    return column.spec.role != "category" and (len(set(known.head(FIRST_LOOK))) > 2 or known.n_unique() > 2)


def _surprising(rules: Judged, baskets: Baskets, is_amount: Array) -> Judged:
    """Without the rules that most rows would meet anyway, and those in which one amount follows another."""
    lifts = rules.counts / rules.antecedent_counts * len(baskets) / baskets.counts[rules.consequents]
    follows_amount = is_amount[rules.consequents] & np.append(is_amount, False)[rules.antecedents].any(axis=1)
    return rules.take((lifts >= SURPRISING_LIFT) & ~follows_amount)


def _varied(rules: Judged, baskets: Baskets, column_of: Indices) -> Judged:
    """The best rules, on different columns as far as there are such. One that only restates a column comes last."""
    restates = rules.counts >= SAME_ROWS * np.maximum(rules.antecedent_counts, baskets.counts[rules.consequents])
    items = [set(codes) - {-1} for codes in np.column_stack((rules.antecedents, rules.consequents)).tolist()]
    columns = [{column_of[code] for code in codes} for codes in items]
    chosen: list[int] = []
    for candidates, most_shared in ((~restates, 0), (~restates, 1), (restates, 1)):
        for rule in np.flatnonzero(candidates).tolist():
            if len(chosen) < N_STRONGEST and all(
                items[rule].isdisjoint(items[other]) and len(columns[rule] & columns[other]) <= most_shared
                for other in chosen
            ):
                chosen.append(rule)
    return rules.take(np.array(sorted(chosen, key=lambda rule: (restates[rule], rule)), np.int64))
