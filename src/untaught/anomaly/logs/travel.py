"""Two rows of one key that lie further apart than anyone could have travelled between them."""

import numpy as np

from untaught.anomaly.episodes import HOUR, duration
from untaught.anomaly.grouping import totals
from untaught.anomaly.logs.log import EARTH_KM, LABEL_KM, NEAR_KM, Log
from untaught.anomaly.logs.runs import Suspicion
from untaught.core.arrays import Indices, Vector
from untaught.core.wording import clipped

FASTEST = 950 / HOUR  # kilometres a second: an airliner
CERTAIN = 20.0  # nats
ROUTINE_SHARE = 0.02  # where more rows than this leap, a place is that of a head office or a proxy
FEWEST_ROUTINE = 6  # leaps to one counterparty
LONGEST_VISIT = 6 * HOUR  # between the rows that go with one that leapt


def travel(log: Log) -> Suspicion:
    """The row to blame is the one further from the key's usual place, with those that follow it there."""
    placed = np.flatnonzero(~np.isnan(log.from_home))
    away = log.from_home[placed]
    others = np.full(len(log), -1)
    for step in (2, 1):
        # Two rows near home are near each other.
        may_leap = (log.keys[placed[:-step]] == log.keys[placed[step:]]) & (away[:-step] + away[step:] > NEAR_KM)
        first = placed[:-step][may_leap]
        second = placed[step:][may_leap]
        seconds = log.events.seconds[second] - log.events.seconds[first] + log.resolution
        leaps = _apart(log, first, second) > NEAR_KM + FASTEST * seconds
        first = first[leaps]
        second = second[leaps]
        is_second = log.from_home[second] >= log.from_home[first]
        others[np.where(is_second, second, first)] = np.where(is_second, first, second)

    def describe(rows: Indices) -> str:
        row = rows[others[rows] >= 0][:1]
        other = others[row]
        where = f"{_apart(log, row, other)[0]:,.0f} km from" if len(log.columns.place) == 2 else ""
        where = where or f"at another {clipped(log.columns.place[0])} than"
        wait = duration(abs(log.events.seconds[row[0]] - log.events.seconds[other[0]]))
        which = f"{log.lasting(rows)}, " if len(rows) > 1 else ""
        return f"{which}{where} a {log.noun} of {log.owner} {wait} {'earlier' if other[0] < row[0] else 'later'}"

    has_leapt = (others >= 0) & (np.count_nonzero(others >= 0) <= ROUTINE_SHARE * len(placed) + FEWEST_ROUTINE)
    for groups in (log.counterparties, log.kinds):
        has_leapt &= totals(groups, has_leapt) <= FEWEST_ROUTINE + 10 * ROUTINE_SHARE * totals(groups)
    stays = np.full(len(log), len(placed))
    is_parted = np.diff(log.events.seconds[placed]) > LONGEST_VISIT
    is_parted |= (np.diff(log.keys[placed]) != 0) | (_apart(log, placed[:-1], placed[1:]) > NEAR_KM)
    stays[placed[:1]] = 0
    stays[placed[1:]] = is_parted.cumsum()
    return Suspicion(np.where(totals(stays, has_leapt) > 0, CERTAIN, 0.0), stays, describe)


def _apart(log: Log, first: Indices, second: Indices) -> Vector:
    if len(log.columns.place) < 2:
        return LABEL_KM * (log.events.places[first] != log.events.places[second])
    chords = np.linalg.norm(log.points[:, first] - log.points[:, second], axis=0)
    return 2 * EARTH_KM * np.arcsin((chords / 2 / EARTH_KM).clip(max=1))
