"""Dips between Gaussian pieces: are there fewer rows between two pieces than at either one?"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.core.arrays import Array, Indices, Matrix
from untaught.verdict.evidence.components import near_pairs, separations
from untaught.verdict.evidence.density_ratio import excess
from untaught.verdict.evidence.linking import connecting

TUBE_SHARE = 0.95
LOW = 1.0  # a piece this far below a peak, in log density, is part of a tail or of the background

# Windows between two means, which are at 0 and 1.
_WINDOWS = np.array([(middle - half, middle + half) for half in (0.1, 0.175, 0.25) for middle in np.arange(3, 10) / 12])
_LOWS, _HIGHS = _WINDOWS[(_WINDOWS[:, 0] > 0.09) & (_WINDOWS[:, 1] < 0.91)].T


@dataclass(frozen=True)
class Dip:
    """`strength` is in standard errors, and `depth` is the density in the dip as a share of the lower peak's."""

    strength: float
    depth: float
    separation: float


class Dips:
    """The dips between pieces, each measured when it is first asked for."""

    def __init__(self, rows: Matrix, mixture: Mixture) -> None:
        self.mixture = mixture
        self.piece_of = mixture.predict(rows)
        k = len(mixture.weights)
        self.sizes = np.bincount(self.piece_of, minlength=k)
        self.heights = mixture.terms[2]
        self._members = np.split(rows[np.argsort(self.piece_of, kind="stable")], self.sizes.cumsum()[:-1])
        self._measured: dict[tuple[int, int], Dip] = {}
        first, second = near_pairs(mixture)
        self._near = np.eye(k, dtype=bool)
        self._near[first, second] = self._near[second, first] = True
        self.neighbours: list[list[int]] = [[] for _ in range(k)]  # nearest first
        if k > 1:
            order = np.argsort(separations(mixture, first, second))
            pairs = np.c_[first, second][order]
            for a, b in pairs[self._adjoining(first, second)[order] | connecting(pairs, k)].tolist():
                self.neighbours[a].append(b)
                self.neighbours[b].append(a)

    def between(self, a: int, b: int) -> Dip:
        """All rows in a tube around the two means count, whatever their piece: two cells alone have a false neck."""
        if (pair := (min(a, b), max(a, b))) not in self._measured:
            others = [c for c in np.flatnonzero(self._near[a] | self._near[b]) if c not in pair]
            rows = np.concatenate([self._members[c] for c in (*pair, *others)])
            n_own = max(self.sizes[a] + self.sizes[b], 1)
            means = self.mixture.means[[*pair, *others]]
            covariances = self.mixture.covariances[list(pair)]
            self._measured[pair] = _dip(rows, n_own, means, covariances) if len(rows) else Dip(0.0, 1.0, 0.0)
        return self._measured[pair]

    def link(self, homes: Indices, least: Array) -> Indices:
        """Join the pieces of each home that have no dip of `least` strength between them, tallest first.

        A low piece joins its nearest group, but is no bridge between two that have a dip of their own.
        """
        groups = np.full(len(homes), -1)
        anchors = np.arange(len(homes))
        for piece in np.argsort(-self.heights).tolist():
            placed = [c for c in self.neighbours[piece] if groups[c] >= 0 and homes[c] == homes[piece]]
            joined = [c for c in placed if not self.parted(piece, c, least[piece])]
            groups[piece] = groups[joined[0]] if joined else piece
            if self.heights[piece] < self.heights[groups[piece]] - LOW:
                anchors[piece] = anchors[joined[0]]
            for other in joined[1:]:
                high, low = sorted((groups[piece], groups[other]), key=lambda top: -self.heights[top])
                tall = self.heights[piece] > self.heights[low] - LOW
                if high != low and (tall or not self.parted(anchors[joined[0]], anchors[other], least[piece])):
                    groups[groups == low] = high
        return np.unique(self._connected(groups, homes, least), return_inverse=True)[1]

    def _connected(self, groups: Indices, homes: Indices, least: Array) -> Indices:
        """Groups of one home that do not adjoin have not been tested: test them at their nearest pieces."""
        for home in np.unique(homes):
            pieces = np.flatnonzero(homes == home)
            adjoining = [(a, b) for a in pieces.tolist() for b in self.neighbours[a] if a < b and homes[b] == home]
            pairs = np.array(adjoining, np.int64).reshape(-1, 2)
            if connecting(pairs, len(homes)).sum() < len(pieces) - 1:
                every = pieces[np.transpose(np.triu_indices(len(pieces), 1))]
                pairs = np.r_[pairs, every[np.argsort(separations(self.mixture, *every.T))]]
                for a, b in pairs[len(adjoining) :][connecting(pairs, len(homes))[len(adjoining) :]].tolist():
                    if not self.parted(a, b, least[a]):
                        groups[groups == groups[b]] = groups[a]
        return groups

    def parted(self, a: int, b: int, least: float) -> bool:
        """Whether two pieces have a dip of `least` strength. Minus infinity parts any two."""
        dip = self.between(a, b)
        # Any closer than two deviations, and two Gaussians have one peak.
        return least == -np.inf or (dip.strength >= least and dip.separation >= 2)

    def spanning(self, pieces: Indices) -> list[Dip]:
        """The weakest dips that connect `pieces`."""
        pairs = [(a, b) for a in pieces.tolist() for b in self.neighbours[a] if a < b and b in pieces]
        pairs.sort(key=lambda pair: self.between(*pair).strength)
        return [self.between(*pair) for pair in compress(pairs, connecting(np.array(pairs), len(self.sizes)))]

    def _adjoining(self, first: Indices, second: Indices) -> Array:
        """Whether no third piece, other than a low one, rules the pass between each pair."""
        means = self.mixture.means
        _, factors, heights = self.mixture.terms
        steps = means[second] - means[first]
        reach_first, reach_second = (
            np.linalg.norm(steps[:, None] @ factors[each], axis=(1, 2)) for each in (first, second)
        )
        passes = means[first] + steps * (reach_second / (reach_first + reach_second + 1e-12))[:, None]
        densities = heights - (((passes - means[:, None]) @ factors) ** 2).sum(axis=2).T / 2
        pairs = np.arange(len(first))
        own = np.logaddexp(densities[pairs, first], densities[pairs, second])
        densities[heights < np.minimum(heights[first], heights[second])[:, None] - LOW] = -np.inf
        return densities.max(axis=1) <= own


def _dip(rows: Matrix, n_own: int, means: Matrix, covariances: Array) -> Dip:
    pooled = covariances.mean(axis=0)
    whiten = np.linalg.inv(np.linalg.cholesky(pooled)).T
    white = (rows - means[0]) @ whiten
    step = (means[1] - means[0]) @ whiten
    square = max(step @ step, 1e-12)
    along = white @ step / square
    aside = np.einsum("ij,ij->i", white, white) - along**2 * square
    rank = int(TUBE_SHARE * (n_own - 1))
    inside = aside <= np.partition(aside[:n_own], rank)[rank] + 1e-6
    # The tube stops half way to any third piece beside it, all along its length.
    thirds = (means[2:] - means[0]) @ whiten
    places = thirds @ step / square
    thirds -= places[:, None] * step
    squares = (thirds**2).sum(axis=1)
    beside = (squares > 4) & (abs(places - 0.5) < 0.5)
    along = np.sort(along[inside & (white @ thirds[beside].T < squares[beside] / 2).all(axis=1)])
    direction = whiten @ step / square
    left, right = np.sqrt(covariances @ direction @ direction) + 1e-12
    ends = np.empty((6, len(_LOWS)))
    ends[0] = -left
    ends[1] = np.minimum(left, _LOWS)
    ends[2] = _LOWS
    ends[3] = _HIGHS
    ends[4] = np.maximum(1 - right, _HIGHS)
    ends[5] = 1 + right
    ranks = np.searchsorted(along, ends)
    counts = ranks[1::2] - ranks[::2]
    widths = ends[1::2] - ends[::2]
    strengths = excess(counts[::2], widths[::2], counts[1], widths[1]).min(axis=0)
    # The surest window is a wide one, which takes in some of each flank: narrower ones tell the depth better.
    densities = (counts / widths)[:, strengths >= strengths.max() - 0.3 * abs(strengths.max())]
    depth = (densities[1] / np.maximum(densities[::2].min(axis=0), 1e-9)).min()
    # Chance gaps cut a thin shape more easily than a broad one.
    lengthwise = (means[1] - means[0]) @ (means[1] - means[0]) / square
    across = np.trace(pooled) - lengthwise
    thin = np.clip(np.log(lengthwise / max(across, 1e-12) + 1e-12) / np.log(9), 0, 1)
    return Dip(float(strengths.max() - 0.8 * thin), float(depth), float(2 / (left + right)))
