"""Would the segments have told who comes back? They are made again from an earlier log, which knows nothing later."""

from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl

from untaught.commands.rfm.figures import Figures, figures_of
from untaught.commands.rfm.ledger import Accounts
from untaught.commands.rfm.segments import segment_customers, share_of
from untaught.commands.rfm.slicing import CustomerPart
from untaught.core.arrays import Array, Labels, Matrix
from untaught.core.days import spelled
from untaught.core.wording import counted, percent
from untaught.dataset.result_columns import placed_by
from untaught.findings.customers import BackTest, Comeback
from untaught.findings.groups import Estimate
from untaught.metrics.clusters import members_of
from untaught.steps.draft import Draft
from untaught.steps.outcome import share_estimate
from untaught.supervised.scores import area_under_curve
from untaught.tables.table import Table

DAYS = 90
FEWEST_DAYS = 7
FEWEST_CUSTOMERS = 20
FALSE_ALARMS = 0.01
SHUFFLES = 2000
WEAK = 0.6  # a ranking below this is little better than a coin
NEAR = 1.0  # in standard deviations: centres this close are of one kind

Titles = list[tuple[int | None, str]]  # for each earlier segment, today's number and its own name


def back_test(accounts: Accounts, now: Draft, unit: str, asked: int | None) -> BackTest:
    """Today's segments only label the result, unless they were edited: no earlier log would give those by itself."""
    period = accounts.period
    sales = accounts.sales
    end = min(period.as_of, period.last)
    span = end - period.first + 1
    days = DAYS if span >= 2 * DAYS else span // 3
    if days < FEWEST_DAYS:
        return untested(f"the log covers only {counted(span, 'day')}, and it takes {3 * FEWEST_DAYS}")
    cut = end - days
    figures = figures_of(sales.within(replace(period, as_of=cut).since, cut), cut)
    if len(figures) < FEWEST_CUSTOMERS:
        had = f"only {counted(len(figures), 'customer')} had bought by {spelled(cut)}"
        return untested(f"{had}, and it takes {FEWEST_CUSTOMERS}")
    if len(now.parts) == 1:
        labels, titles = _cut_again(now, figures, sales.names, unit, asked)
        notes = [f"The segments were made again from the lines up to {spelled(cut)}, and from nothing later."]
    else:
        labels, titles = _laid_over(now, figures.table(sales.names, unit))
        notes = [f"Customers were placed in today's edited segments by their lines up to {spelled(cut)} alone."]

    later = sales.within(cut + 1, end)
    is_back = np.bincount(later.customers[later.is_purchase], minlength=len(sales.names))[figures.customers] > 0
    spent = later.totals()[figures.customers]
    comebacks = []
    for (number, name), members in zip(titles, members_of(labels), strict=True):
        n_back = int(is_back[members].sum())
        share = share_of(spent[members].sum(), spent.sum())
        comebacks.append(Comeback(number, name, len(members), n_back, share_estimate(n_back, len(members)), share))
    overall = share_estimate(int(is_back.sum()), len(is_back))
    rates = np.array([comeback.came_back.value for comeback in comebacks])
    is_mixed = 0 < overall.value < 1
    ranking = area_under_curve(is_back, rates[labels]) if is_mixed else None
    by_recency = area_under_curve(is_back, -figures.recency_days) if is_mixed else None
    passed = is_mixed and _is_beyond_chance(labels, is_back)
    if days < DAYS:
        notes.append(f"The log is short, so the test covers its last third and not {DAYS} days.")
    if passed and ranking and by_recency:
        notes.append(
            f"Of a customer who came back and one who did not, the segments pick the right one {percent(ranking)} of "
            f"the time; recency alone, {percent(by_recency)}."
        )
    comebacks.sort(key=lambda comeback: -comeback.came_back.value)
    sentence = _sentence(passed, rates, overall, days, ranking or 0.5)
    return BackTest(passed, sentence, tuple(notes), spelled(cut), days, overall, tuple(comebacks), ranking, by_recency)


def _cut_again(now: Draft, figures: Figures, names: pl.Series, unit: str, asked: int | None) -> tuple[Labels, Titles]:
    then = segment_customers(now.dataset.request, figures, names, unit, asked)
    counterparts = _counterparts(then.part.centroids.centres, cast(CustomerPart, now.parts[0]).centroids.centres)
    numbers = [None if at is None else int(now.label_maps[0].numbers[at]) for at in counterparts]
    return then.labels, [(number, segment.name) for number, segment in zip(numbers, then.segments, strict=True)]


def _laid_over(now: Draft, table: Table) -> tuple[Labels, Titles]:
    (label_map,) = now.label_maps
    placed = placed_by(now.parts, table, now.dataset.encoding.transform(table))["segment"]
    found, labels = np.unique(placed, return_inverse=True)
    return labels.astype(np.int32), [(int(label_map.numbers[at]), label_map.descriptions[at]) for at in found]


def untested(why: str) -> BackTest:
    """The finding where there can be no test."""
    return BackTest(None, f"These segments are untested. There is no back-test, as {why}.")


def _sentence(passed: bool, rates: Array, overall: Estimate, days: int, ranking: float) -> str:
    if passed:
        return (
            f"The segments tell who comes back{', though weakly' if ranking < WEAK else ''}: from "
            f"{percent(rates.min())} to {percent(rates.max())} of a segment bought again in the next {days} days."
        )
    return (
        f"The segments do not tell who comes back: {percent(overall.value)} bought again in the next {days} days, "
        "and no segment differs by more than chance would give."
    )


def _is_beyond_chance(labels: Labels, is_back: Array) -> bool:
    """Pearson's statistic against those of shuffled customers, which holds for small counts too."""
    sizes = np.bincount(labels)
    n_back = int(is_back.sum())
    shuffled = np.random.default_rng(0).multivariate_hypergeometric(sizes, n_back, SHUFFLES)
    counts = np.vstack([np.bincount(labels, is_back), shuffled])
    statistics = ((counts - sizes * n_back / len(labels)) ** 2 / sizes).sum(axis=1)
    return bool((statistics >= statistics[0] * (1 - 1e-9)).mean() <= FALSE_ALARMS)


def _counterparts(then: Matrix, now: Matrix) -> list[int | None]:
    """For each earlier centre, today's of the same kind, if there is one. Each is in the scale of its own day."""
    distances = np.linalg.norm(then[:, None] - now[None], axis=2)
    is_mutual = (distances == distances.min(axis=0)) & (distances == distances.min(axis=1, keepdims=True))
    found: list[int | None] = [None] * len(then)
    for at in np.argsort(distances, axis=None, kind="stable").tolist():
        earlier, later = divmod(at, len(now))
        if found[earlier] is None and later not in found and (is_mutual.flat[at] or distances.flat[at] < NEAR):
            found[earlier] = later
    return found
