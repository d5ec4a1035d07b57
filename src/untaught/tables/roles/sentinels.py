"""Numbers that stand for "none" or "unknown", such as -1 among days or 999 among ages."""

import re

import numpy as np

from untaught.core.arrays import Vector

NINES = re.compile(r"-?(9{2,}(\.9+|\.0)?)")


def find_stand_in(ordered: Vector, least_count: int = 1) -> float | None:
    """The stand-in among sorted numbers, if any: a customary value at one end, that does not belong with the rest.

    >>> find_stand_in(np.array([18.0, 25, 31, 40, 52, 67, 999, 999]))
    999.0
    """
    least = float(ordered[0])
    most = float(ordered[-1])
    if len(ordered) <= least_count:
        return None
    if least < 0 and ordered[least_count - 1] == least and (least in (-1, -9) or NINES.fullmatch(str(least))):
        rest = ordered[np.searchsorted(ordered, least, side="right") :]
        if _varies(rest) and _is_apart_below(least, len(ordered) - len(rest), rest):
            return least
    if most > 0 and ordered[-least_count] == most and NINES.fullmatch(str(most)):
        rest = ordered[: np.searchsorted(ordered, most)]
        if _varies(rest) and _is_apart_above(most, len(ordered) - len(rest), rest):
            return most
    return None


def _varies(rest: Vector) -> bool:
    return len(rest) >= 5 and int(np.count_nonzero(rest[1:] != rest[:-1])) >= 2


def _is_apart_below(value: float, count: int, rest: Vector) -> bool:
    gap = float(rest[0]) - value
    span = float(rest[-1]) - float(rest[0])
    if value <= -99:
        return rest[0] >= 0 or gap > span
    if rest[0] < 0 or count < 2:
        return False
    if value == -9:
        return True
    # -1 may be the honest end of a scale. It is not where 0 is skipped, or where it piles up beside long counts.
    n_next = int(np.searchsorted(rest, rest[0], side="right"))
    return (rest[0] >= 1 and span >= 3) or (span >= 10 and count > 3 * n_next)


def _is_apart_above(value: float, count: int, rest: Vector) -> bool:
    gap = value - float(rest[-1])
    span = float(rest[-1]) - float(rest[0])
    if np.mean(np.floor(rest) % 10 == 9) > 0.5:
        return False  # prices
    if value < 999 and count < 2:
        return gap > 5 * span
    return gap > span or (gap > span / 4 and count > max(5, len(rest) / 20))
