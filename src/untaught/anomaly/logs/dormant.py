"""A key that wakes from a long silence, and is not what it was."""

import numpy as np

from untaught.anomaly.episodes import duration
from untaught.anomaly.logs.log import Log
from untaught.anomaly.logs.ranks import Ranks
from untaught.anomaly.logs.runs import BREAK, Suspicion, best_runs, novelty, peak_runs
from untaught.anomaly.logs.stranger import traits
from untaught.core.arrays import Indices

LEAST_SILENCE = np.log(8)  # a pace: at a steady rate, one gap in 3,000 is longer
NEW_SHARE = 0.8
QUICKEST = 0.05, 0.4


def dormant(log: Log) -> Suspicion:
    """Holders come back too, so the silence alone is seldom enough: the rows after it must add to it."""

    def describe(rows: Indices) -> str:
        silence = duration(log.gaps[rows[0]])
        return f"after {silence} of silence, {log.lasting(rows)}{traits(log, rows)}; {log.habit(rows[0])}"

    starts = np.where(log.paces > LEAST_SILENCE, Ranks.of(-log.paces).surprise() + log.odd_hours, BREAK)
    links = log.pace_ranks.leaning(*QUICKEST)
    large = np.logaddexp(log.largeness, 0) - np.log(2)
    return peak_runs(log, best_runs(log, starts, links, novelty(log, NEW_SHARE) + large), describe)
