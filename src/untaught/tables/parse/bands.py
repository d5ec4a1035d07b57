"""Labels that are ranges of a number: "18-24", "Under $25k", "65+", "(10, 20]"."""

import math
import re
from collections.abc import Collection
from itertools import pairwise

Band = tuple[float, float]

AMOUNT = re.compile(r"((?:(?<![\w+])(?<![\w] )-)?(?:\d{1,3}(?:[,.' ]\d{3}(?!\d))+|\d+(?:\.\d+)?|inf\b))(?: ?(k|m)\b)?")
INTERVAL = re.compile(r"[\[(]([^,]+),([^,]+)[\])]")  # as pandas and R cut them
THOUSANDS_MARK = re.compile(r"[,.' ](?=\d{3}(?!\d))")
BELOW = re.compile(
    r"^[<≤]|\b(under|below|less|fewer|younger|up to|unter|weniger|moins|menos|menor|meno|hasta|minder)\b|^(bis|ate) "
)
ABOVE = re.compile(
    r"^[>≥]|\+|\b(over|above|more|older|greater|plus|and up|at least|uber|mehr|alter|mas|mais|mayor|piu|oltre|meer|"
    r"ouder)\b|^ab "
)
BETWEEN = re.compile(r"\d\D{0,12}?(?:[-–—~]|\b(?:to|and|bis|a|et|y|e|tot)\b)\D{0,12}\d")
NOTHING = ("none", "never", "zero")
DAYS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1.0, "week": 7.0, "month": 365.25 / 12, "year": 365.25}
TIME_UNIT = re.compile(rf"\b({'|'.join(DAYS)})(?:ute)?s?\b")
MULTIPLES = {"k": 1e3, "m": 1e6, None: 1.0}
MOST_WORDS = 5  # "less than 1 year of experience" has as many


def band_scores(labels: Collection[str]) -> dict[str, float] | None:
    """A score for each label in lower case, if they are all bands that do not overlap.

    >>> band_scores(["65+", "18-24", "under 18"])
    {'under 18': 0.0, '18-24': 1.0, '65+': 2.0}
    """
    are_times = all(TIME_UNIT.search(label) for label in labels if label not in NOTHING)
    bands = {}
    for label in labels:
        if (band := _band(label, are_times)) is None:
            return None
        bands[label] = band
    # "None" lies below "less than 5", and "1" below "1-2".
    order = sorted(bands, key=lambda label: bands[label][::-1])
    if any(0 < bands[lower][1] > bands[upper][0] > -math.inf for lower, upper in pairwise(order)):
        return None
    if sum(low < high for low, high in bands.values()) < min(2, len(bands) / 4):
        return None
    return {label: float(at) for at, label in enumerate(order)}


def _band(label: str, in_days: bool) -> Band | None:
    if label in NOTHING:
        return 0.0, 0.0
    if interval := INTERVAL.fullmatch(label):
        try:
            return float(interval[1]), float(interval[2])
        except ValueError:
            return None
    label = re.sub(r"\b(?:an?|one) (?=[a-z])", "1 ", label) if in_days else label
    found = list(AMOUNT.finditer(label))
    if len(re.findall(r"[^\W\d]{2,}", label)) > MOST_WORDS or re.search(r"[a-z]\d", label):
        return None
    ends = [float(THOUSANDS_MARK.sub("", each[1])) * MULTIPLES[each[2]] for each in found]
    if len(found) == 2 and not found[0][2] and ends[0] * MULTIPLES[found[1][2]] <= ends[1]:
        ends[0] *= MULTIPLES[found[1][2]]  # 25-50k
    if in_days:
        units = [TIME_UNIT.search(label, each.end()) for each in found]
        ends = [end * DAYS[unit[1]] for end, unit in zip(ends, units, strict=True) if unit]
    if len(ends) == 2:
        return (ends[0], ends[1]) if ends[0] < ends[1] and BETWEEN.search(label) else None
    if len(ends) != 1:
        return None
    if BELOW.search(label):
        return -math.inf, ends[0]
    if ABOVE.search(label):
        return ends[0], math.inf
    return (ends[0], ends[0]) if label[0].isdigit() else None
