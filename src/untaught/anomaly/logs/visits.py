"""An itemised log has a row for each line of a receipt. Those of one moment are one visit, and evidence only once."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.anomaly.episodes import DAY
from untaught.anomaly.logs.columns import ITEMISED_SHARE
from untaught.anomaly.logs.log import Log
from untaught.anomaly.logs.runs import Suspicion
from untaught.core.arrays import Array, Indices
from untaught.tables.orders import NEARLY_ALL

ITEMISED_SHARE_OF_DAYS = 0.5  # where there are only dates, a busy key has several rows on some by chance


@dataclass(frozen=True)
class Visits:
    """A `log` with a row for each visit, and the visit of each of the lines."""

    log: Log
    of_lines: Indices

    def by_line(self, found: Suspicion) -> Suspicion:
        """Each line has the evidence against its visit."""
        visits = self.of_lines
        return Suspicion(found.nats[visits], found.runs[visits], lambda lines: found.describe(np.unique(visits[lines])))


def visits_of(log: Log) -> Visits | None:
    """None unless rows often share their key and time.

    A visit has its lines' total. It has their shop, but no product: not even where it has only one line.
    """
    events = log.events
    opens = log.firsts | (np.diff(events.seconds, prepend=0) != 0)
    by_day = log.resolution == DAY
    if 1 - opens.mean() < (ITEMISED_SHARE_OF_DAYS if by_day else ITEMISED_SHARE):
        return None
    starts = np.flatnonzero(opens)

    def shared(labels: Array) -> Array:
        agree = np.minimum.reduceat(labels, starts) == np.maximum.reduceat(labels, starts)
        return labels[starts] * (agree & (agree.mean() >= NEARLY_ALL))

    has_amount = np.logical_or.reduceat(~np.isnan(events.amounts), starts)
    totals = np.add.reduceat(np.nan_to_num(events.amounts), starts).round(8)  # equal totals must be equal
    merged = replace(
        events[starts],
        amounts=np.where(has_amount, totals, np.nan),
        counterparties=shared(events.counterparties),
        kinds=shared(events.kinds),
    )
    return Visits(Log(merged, log.columns, "active day" if by_day else "visit"), opens.cumsum() - 1)
