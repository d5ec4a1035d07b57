"""A run of rows that a stranger in a hurry explains better than the holder does."""

import numpy as np

from untaught.anomaly.episodes import HOUR
from untaught.anomaly.logs.log import Log
from untaught.anomaly.logs.ranks import Ranks
from untaught.anomaly.logs.runs import Suspicion, best_runs, novelty, peak_runs
from untaught.core.arrays import Indices
from untaught.core.wording import clipped

NEW_SHARE = 0.9  # of a stranger's counterparties, those that the holder never has
QUICKEST = 0.02, 0.2  # the shares of all gaps that a stranger's are among: one who tries a card, and one who spends it


def stranger(log: Log) -> Suspicion:
    """New counterparties in quick succession, at any hour, for amounts that are all small or all large."""

    def describe(rows: Indices) -> str:
        return f"{log.lasting(rows)}{traits(log, rows)}; {log.habit(rows[0])}"

    paces = log.pace_ranks
    hours = log.odd_hours
    own = novelty(log, NEW_SHARE)
    small = Ranks.of(log.sizes).leaning(0.08, anywhere=0.1)
    ways = (small, QUICKEST[0]), (0, QUICKEST[0]), (log.largeness, QUICKEST[0]), (log.largeness, QUICKEST[1])
    # The hour of a row that follows closely on another is no further evidence.
    anew = hours * (log.gaps > 2 * HOUR)
    nats = np.max([best_runs(log, hours, paces.leaning(share) + anew, own + size) for size, share in ways], axis=0)
    return peak_runs(log, nats, describe)


def traits(log: Log, rows: Indices) -> str:
    """What sets the counterparties and the amounts of a run apart, as clauses."""
    said = ""
    if (n_new := np.count_nonzero(log.is_new[rows])) > len(rows) / 2:
        which = "" if len(rows) == 1 else "all " if n_new == len(rows) else f"{n_new:,} of them "
        said += f", {which}with a {clipped(log.columns.counterparty or '')} new to {log.owner}"
    sizes = log.sizes[rows][~np.isnan(log.sizes[rows])]
    if len(sizes) and abs(size := float(np.median(sizes))) > np.log(2):
        times = f"{np.exp(size):,.0f} times" if size > 0 else f"1/{np.exp(-size):,.0f} of"
        said += f", for about {times} its usual {clipped(log.columns.amount or '')}"
    return said
