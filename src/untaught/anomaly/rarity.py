"""Rare categories, and pairs of categories that seldom go together."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING

MOST_PAIRED_COLUMNS = 30
MOST_PAIR_CELLS = 2**20
LEAST_EXPECTED = 4.0
TIMES_RARER = 12.0
RARE_SHARE = 0.006  # what more rows than this have in common is no anomaly
RARE_SHARE_IN_LOG = 0.0002  # one holiday leaves a dozen rows in a rare place
COMMON_SHARE = 0.03
BLANK = -2  # the code of a missing cell, where those are too few to be a level


@dataclass(frozen=True)
class LevelPair:
    """How many rows hold each pair of levels of two columns, for the levels common enough to say."""

    first: int
    second: int
    counts: Array
    shortfalls: Array  # the log of expected over observed, and a last row and column of 0 for the other levels

    def shortfall(self, codes: Array) -> Vector:
        """For each row of `codes`."""
        n_first, n_second = self.counts.shape
        return self.shortfalls[codes[:, self.first].clip(-1, n_first), codes[:, self.second].clip(-1, n_second)]


@dataclass(frozen=True)
class Rarity:
    """Counts of levels and of pairs. Levels are numbered from the most common, and -1 is one never seen."""

    counts: tuple[Indices, ...]
    shortfalls: tuple[
        Vector, ...
    ]  # by level, then a blank and an unseen one: the log of how much rarer than most it is
    pairs: tuple[LevelPair, ...]
    piled: Indices  # the numbers that nearly always hold one value, so that any other is a rare level
    piles: Vector
    pile_shortfalls: Vector

    def of_levels(self, numbers: Matrix, codes: Array) -> Matrix:
        """A row for each column of categories, then for each piled number, after a first of zeros."""
        piled = numbers[:, self.piled]
        strays = ((piled != self.piles.astype(piled.dtype)) & ~np.isnan(piled)) * self.pile_shortfalls
        levels = (each[codes[:, at]] for at, each in enumerate(self.shortfalls))
        return np.vstack([np.zeros(len(codes)), *levels, strays.T])

    def of_pairs(self, codes: Array) -> Matrix:
        """A row for each pair, after a first of zeros."""
        return np.array([np.zeros(len(codes)), *(pair.shortfall(codes) for pair in self.pairs)])


def fit_rarity(numbers: Matrix, codes: Array, *, keyed: bool) -> Rarity:
    """Count over all rows. With `keyed`, the last column says whose row it is: it pairs, but is never itself rare."""
    counts = tuple(np.bincount(column[column >= 0], minlength=1) for column in codes.T)
    shortfalls = tuple(_level_shortfalls(each) for each in (counts[:-1] if keyed else counts))
    varied = [at for at, each in enumerate(counts[: len(shortfalls)]) if len(each) > 1]
    paired = sorted(varied, key=lambda at: counts[at][0])[:MOST_PAIRED_COLUMNS] + [len(counts) - 1] * keyed
    pairs = (_fit_pair(codes, first, second, counts) for first, second in combinations(sorted(paired), 2))
    telling = tuple(pair for pair in pairs if pair.shortfalls.max() > np.log(2))
    return Rarity(counts, shortfalls, telling, *_fit_piles(numbers))


def _fit_piles(numbers: Matrix) -> tuple[Indices, Vector, Vector]:
    some = np.sort(numbers[:: -(-len(numbers) // 255)], axis=0)
    low, piles, high = some[[len(some) // 4, len(some) // 2, 3 * len(some) // 4]]
    piled = np.flatnonzero(low == high)
    n_held = np.array([np.count_nonzero(numbers[:, at] == piles[at]) for at in piled])
    n_strays = np.array([np.count_nonzero(~np.isnan(numbers[:, at])) for at in piled]) - n_held
    rare = (n_strays <= COMMON_SHARE * len(numbers)) & (n_held >= FEWEST_SHARING)
    return piled[rare], piles[piled[rare]].astype(np.float64), np.log(n_held / n_strays.clip(min=0.5))[rare]


@dataclass(frozen=True)
class RareScale:
    """Turns a shortfall into evidence, which passes 1 where it is both far beyond most rows' and shared by few."""

    common: float
    shortfalls: Vector
    evidences: Vector

    def evidence(self, shortfalls: Vector) -> Vector:
        """For each row's largest shortfall."""
        by_size = (shortfalls - self.common) / np.log(TIMES_RARER)
        return np.minimum(by_size, np.interp(shortfalls, self.shortfalls, self.evidences, right=np.inf)).clip(min=0)


def fit_rare_scale(shortfalls: Vector, rare_share: float = RARE_SHARE) -> RareScale:
    """Fit on each training row's largest shortfall."""
    common = float(np.quantile(shortfalls, 1 - COMMON_SHARE, method="lower"))
    values, counts = np.unique(shortfalls[shortfalls >= common], return_counts=True)
    shares = counts[::-1].cumsum()[::-1] / len(shortfalls)
    return RareScale(common, values, np.log(shares) / np.log(rare_share))


def _level_shortfalls(counts: Indices) -> Vector:
    """Against the level that 97% of rows are at least as common as: in a long tail of levels, none is rare."""
    usual = max(counts[np.searchsorted(counts.cumsum(), (1 - COMMON_SHARE) * counts.sum())], 1)
    return np.log(usual / np.r_[counts, usual, 0].clip(min=0.5)).clip(min=0)


def _fit_pair(codes: Array, first: int, second: int, counts: tuple[Indices, ...]) -> LevelPair:
    shares = counts[first] / len(codes), counts[second] / len(codes)
    n_first = min(np.count_nonzero(counts[first] * shares[1][0] >= LEAST_EXPECTED), 1000)
    n_second = min(
        np.count_nonzero(counts[second] * shares[0][0] >= LEAST_EXPECTED), MOST_PAIR_CELLS // max(n_first, 1)
    )
    places = codes[:, first].clip(-1, n_first) % (n_first + 1), codes[:, second].clip(-1, n_second) % (n_second + 1)
    cells = np.bincount(places[0] * (n_second + 1) + places[1], minlength=(n_first + 1) * (n_second + 1))
    observed = cells.reshape(n_first + 1, n_second + 1)[:-1, :-1]
    expected = np.outer(counts[first][:n_first], shares[1][:n_second])
    # The row itself counts: a pair never seen is as rare as one seen once.
    shortfalls = np.log((expected / observed.clip(min=1)).clip(min=1))
    return LevelPair(first, second, observed.astype(np.int32), np.pad(shortfalls, (0, 1)).astype(np.float32))
