"""The same amount to the same counterparty again, too soon and too exactly for chance."""

import numpy as np

from untaught.anomaly.episodes import DAY, HOUR, duration
from untaught.anomaly.grouping import codes_of, totals
from untaught.anomaly.logs.log import Log, medians
from untaught.anomaly.logs.runs import Suspicion
from untaught.core.arrays import Indices, Vector
from untaught.core.wording import clipped

LONGEST_WAIT = 6 * DAY  # short of a weekly payment
ABUSED_SHARE = 0.001  # so many repeats among some rows may all be wrong, and make no habit
PRIOR_ROWS = 20


def duplicate(log: Log) -> Suspicion:
    """A second fare or cup of coffee is spared: its price is common, or others like it are repeated too."""
    amounts = codes_of(log.events.amounts)
    prices = codes_of(log.counterparties * (amounts.max() + 1) + amounts)
    charges = codes_of(log.keys * (prices.max() + 1) + prices)
    order, waits_in_order = log.waits(charges)
    waits = np.empty(len(log))
    waits[order] = waits_in_order
    waits[~(np.abs(log.events.amounts) > 0) | ((waits > HOUR) & (log.events.counterparties == 0))] = np.inf

    def describe(rows: Indices) -> str:
        same = " and ".join(clipped(name) for name in (log.columns.amount, log.columns.counterparty) if name)
        when = "on the same day" if log.resolution == DAY else "at the same moment"
        when = f"{duration(waits[rows[0]])} before" if waits[rows[0]] else when
        return f"the same {same} as a {log.noun} of {log.owner} {when}{f', {len(rows):,} times over' * (len(rows) > 1)}"

    chances = _chance_of_revisit(log, waits) * _chance_of_amount(log, amounts, prices, charges)
    cents = np.nan_to_num(np.modf(np.abs(log.events.amounts))[0] * 100).round().astype(np.int64)
    likes = [amounts, *[log.counterparties] * bool(log.columns.counterparty)]
    loose_likes = [cents, *[log.kinds] * bool(log.columns.kind)]
    for is_repeat, groupings in (
        (waits <= HOUR, likes + loose_likes),
        ((waits > HOUR) & (waits <= LONGEST_WAIT), likes),
    ):
        rows = np.flatnonzero(is_repeat)
        chances[rows] = np.max([chances[rows], *(_habit(groups, rows, charges) for groups in groupings)], axis=0)
    return Suspicion(np.where(waits <= LONGEST_WAIT, -np.log(chances), 0), charges, describe)


def _chance_of_revisit(log: Log, waits: Vector) -> Vector:
    """The share of rows that follow as soon on one with the same counterparty, not counting the repeats."""
    revisits = log.revisits[1]
    n_sooner = np.sort(revisits[revisits <= LONGEST_WAIT]).searchsorted(waits, "right")
    return (n_sooner - np.sort(waits[waits <= LONGEST_WAIT]).searchsorted(waits, "right") + 1).clip(min=1) / len(log)


def _chance_of_amount(log: Log, amounts: Indices, prices: Indices, charges: Indices) -> Vector:
    """How often the counterparty's other rows have this amount, or the key's own, as with a standing order."""
    n_own = totals(charges)
    pooled = (totals(amounts) - n_own + 0.5) / len(log)
    others = (totals(prices) - n_own + PRIOR_ROWS * pooled) / (totals(log.counterparties) - n_own + PRIOR_ROWS)
    days = codes_of(charges, np.floor(log.events.seconds / DAY))
    n_days = totals(charges, 1 / totals(days))
    # A key whose amounts keep to a narrow range has few to choose from.
    grain = 0.01 if (log.events.amounts > np.floor(log.events.amounts)).any() else 1
    n_choices = 4 * np.abs(log.events.amounts) * medians(log.keys, np.abs(log.sizes)).clip(min=0.1) / grain
    return np.max([others, (n_days - 2) / totals(log.pairs), 1 / np.fmax(n_choices, 1)], axis=0)


def _habit(groups: Indices, repeats: Indices, charges: Indices) -> Vector:
    """For each of `repeats`, the share of its group's rows that are repeats of other charges."""
    sizes = np.bincount(groups)[groups[repeats]]
    return (totals(groups[repeats]) - totals(charges[repeats]) - 1 - 3 * ABUSED_SHARE * sizes) / sizes
