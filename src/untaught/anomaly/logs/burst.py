"""Many rows of one key in far less time than it takes for so many."""

from untaught.anomaly.logs.log import Log
from untaught.anomaly.logs.runs import Suspicion, best_runs, peak_runs
from untaught.core.arrays import Indices

QUICKEST = 0.003, 0.03  # the shares of all gaps that a burst's are among


def burst(log: Log) -> Suspicion:
    """By pace alone, so it needs no other column."""

    def describe(rows: Indices) -> str:
        return f"{log.lasting(rows)}; {log.habit(rows[0])}"

    return peak_runs(log, best_runs(log, 0.0, log.pace_ranks.leaning(*QUICKEST)), describe)
