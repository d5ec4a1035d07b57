"""Numbers that stand for "none" or "unknown", such as -1 among days or 999 among ages."""

import re
from collections.abc import Collection

import numpy as np

from untaught.core.arrays import Array, Indices, Vector

NINES = re.compile(r"-?(9{2,}(\.9+|\.0)?)")
# The codes that surveys give to "don't know", "refused" and the like. The two most usual of each family come first.
FAMILIES = (
    (8, 9, 7),
    *((nines - 1, nines, nines - 2, nines - 3, nines - 4) for nines in (99, 999, 9999, 99_999, 999_999)),
    *((8 * ones, 9 * ones, 7 * ones, 6 * ones) for ones in (11, 111, 1111, 11_111)),
    (-8, -9, -7, -6, -5),
    (-1, -2, -3, -4),
    *((-98, -99, -97, -96), (-88, -99, -77, -66), (-998, -999, -997), (-888, -999, -777), (-9998, -9999, -8888)),
)
CODES = frozenset(code for family in FAMILIES for code in family)
MOST_CODES = 6  # at one end
MOST_CODED = 0.5  # of the cells
MOST_CODED_NEARBY = 0.3  # where 8 and 9 might be the top of a longer scale
LEAST_AT_TOP = 0.02  # of the answers: a scale ends at a step that is in use, where counts tail off


def may_be_code(ends: Vector) -> Array:
    """Which of the lowest or highest values of some columns could be a code for "no answer", or a stand-in."""
    return np.isin(ends, list(CODES)) | (np.floor(np.abs(ends)) % 100 == 99)


def find_no_answer_codes(ordered: Vector, known: Collection[float] = ()) -> tuple[float, ...]:
    """The families of codes beyond the answers among sorted numbers: two codes at least, or one that is `known`.

    >>> find_no_answer_codes(np.repeat([1.0, 2, 3, 4, 5, 98, 99], 3))
    (98.0, 99.0, 97.0, 96.0, 95.0)
    """
    if not len(ordered) or (ordered[0] not in CODES and ordered[-1] not in CODES):
        return ()
    values, counts = np.unique(ordered, return_counts=True)
    n_low = _n_low_codes(values, counts)
    n_high = _n_high_codes(values[n_low:], counts[n_low:])
    answers = slice(n_low, len(values) - n_high)
    found = {*values[:n_low].tolist(), *values[answers.stop :].tolist()}
    n_coded = len(ordered) - counts[answers].sum()
    if n_coded > MOST_CODED * len(ordered) or not ((1 < len(found) < n_coded) or found.intersection(known)):
        return ()
    families = sorted({next(family for family in FAMILIES if code in family) for code in found}, key=FAMILIES.index)
    codes = dict.fromkeys(float(code) for family in families for code in family)
    return tuple(code for code in codes if code in found or not values[n_low] - 1 <= code <= values[answers][-1] + 1)


def _n_low_codes(values: Vector, counts: Indices) -> int:
    """Negative codes, unless they only lead up to the answers, as in -2, -1, 0, 1, 2."""
    for n_codes in range(min(MOST_CODES, len(values) - 2), 0, -1):
        codes = values[:n_codes]
        answers = values[n_codes:]
        if codes[-1] >= 0 or not CODES.issuperset(codes.tolist()):
            continue
        if answers[0] < 0:
            if codes[-1] < -9 and answers[0] - codes[-1] > answers[-1] - answers[0]:
                return n_codes
            continue
        skips_zero = answers[0] >= 1 and answers[-1] > -codes[0] and codes[-1] == -1
        is_apart = codes[0] <= -8 and answers[0] - codes[0] > n_codes + 1 and counts[:n_codes].mean() >= 2
        if skips_zero or is_apart or codes[-1] < -9 or (n_codes == 1 and codes[0] <= -8):
            return n_codes
    return 0


def _n_high_codes(values: Vector, counts: Indices) -> int:
    for n_codes in range(min(MOST_CODES, len(values) - 2), 0, -1):
        codes = values[-n_codes:]
        answers = values[:-n_codes]
        if codes[0] < 0 or not CODES.issuperset(codes.tolist()) or np.mean(np.floor(answers) % 10 == 9) > 0.5:
            continue  # the last are prices
        gap = codes[0] - answers[-1]
        if codes[0] > 9 and gap > answers[-1] - answers[0]:
            return n_codes
        is_scale = answers[0] in (0, 1) and (np.diff(answers) == 1).all()
        is_in_use = counts[len(answers) - 1] >= LEAST_AT_TOP * counts.sum()
        if (
            codes[0] <= 9
            and gap > 1
            and is_scale
            and is_in_use
            and counts[-n_codes:].sum() <= MOST_CODED_NEARBY * counts.sum()
        ):
            return n_codes
    return 0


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
