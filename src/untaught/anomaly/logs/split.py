"""One purchase in several parts, each just under a limit."""

import numpy as np

from untaught.anomaly.episodes import DAY, HOUR
from untaught.anomaly.grouping import totals
from untaught.anomaly.logs.log import Log
from untaught.anomaly.logs.ranks import Ranks
from untaught.anomaly.logs.runs import Suspicion
from untaught.core.arrays import Indices
from untaught.core.wording import clipped, number

LONGEST_WAIT = 2 * DAY
MOST_APART = np.log(1.35)  # two parts in turn
ROUND_LIMITS = np.log([1, 2, 2.5, 3, 5, 7.5, 10])  # times a power of ten
JUST_UNDER = np.log(1.15)
MOST_FOR_SIZE = 5.0  # nats: one huge amount is another test's business


def split(log: Log) -> Suspicion:
    """Large amounts of nearly one size, to one counterparty, in quick succession."""
    order, waits = log.revisits
    amounts = log.events.amounts[order]
    sizes = np.log(np.abs(amounts) + 0.01)
    steps = np.abs(np.diff(sizes, prepend=0))
    # A refund is no part, and neither is the same price again.
    longest = LONGEST_WAIT if log.columns.counterparty else HOUR
    is_linked = (waits <= longest) & (steps < MOST_APART) & (steps > 0) & (amounts * np.roll(amounts, 1) > 0)
    visits = np.cumsum(~is_linked) - 1
    # Large for the log, and for the key as well.
    rarity = np.minimum(Ranks.of(np.nanmedian(sizes) - sizes).surprise(), log.size_ranks.surprise()[order] + 0.5)
    rarity = rarity.clip(max=MOST_FOR_SIZE)
    nearness = Ranks.of(np.where(np.isinf(waits) | (steps == 0), np.nan, np.log(steps + 0.05))).surprise()
    soon = -np.log(np.sort(waits[waits <= LONGEST_WAIT]).searchsorted(waits, "right").clip(min=1) / len(log))
    is_second = is_linked & ~np.roll(is_linked, 1)
    links = np.where(is_second, soon, np.minimum(soon, rarity) / 2) + np.minimum(rarity, nearness)
    decades = np.nan_to_num(sizes - 1e-4) % np.log(10)
    is_under = ROUND_LIMITS[ROUND_LIMITS.searchsorted(decades)] - decades < JUST_UNDER
    n_parts = totals(visits)
    nats = totals(visits, np.where(is_linked, links, rarity)) + np.where(totals(visits, is_under) == n_parts, 1, -1)
    # Small change is under no limit.
    nats *= (n_parts > 1) & (totals(visits, rarity) > n_parts * np.log(5))

    def describe(rows: Indices) -> str:
        parts = np.abs(log.events.amounts[rows])
        where = f" with one {clipped(log.columns.counterparty)}" if log.columns.counterparty else ""
        span = f"{number(parts.min(), parts.min() / 100)} to {number(parts.max(), parts.min() / 100)}"
        return f"{log.lasting(rows)}{where}, each with {clipped(log.columns.amount or '')} {span}, as if one were split"

    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return Suspicion(nats[back], visits[back], describe)
