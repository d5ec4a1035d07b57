"""Where the rows are known to be good, each one vouches for its like: a new row is as strange as they are far."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Matrix, Vector

N_NEAREST = 5
MOST_ROWS = 4096
RIDGE = 0.01  # the least variance along any axis, where a column's is 1
MOST_WHITENED = 500  # columns
_FARTHEST = 1e6
_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Novelty:
    """Some scaled `rows`, the matrix that makes them round, and the distance that no good row is expected to pass."""

    rows: Matrix
    whitening: Matrix | None
    limit: float

    SHAPES = "rows:Nd whitening:dd"

    @property
    def n_rows_held(self) -> int:
        """They are kept as they are, but for their scale."""
        return len(self.rows)

    def distances(self, rows: Matrix) -> Matrix:
        """Two rows: the mean distance to the nearest good rows, as they are and whitened."""
        rows = rows.clip(-_FARTHEST, _FARTHEST)
        plain = _mean_nearest(rows, self.rows)
        if self.whitening is None:
            return np.array([plain, plain])
        return np.array([plain, _mean_nearest(rows @ self.whitening, self.rows @ self.whitening)])


def fit_novelty(sample: Matrix, random: np.random.Generator) -> Novelty:
    """`sample` is scaled, and has no missing cell."""
    rows = np.array(sample[random.permutation(len(sample))[:MOST_ROWS]], np.float64).clip(-_FARTHEST, _FARTHEST)
    whitening = None
    if 0 < rows.shape[1] <= MOST_WHITENED:
        centred = rows - rows.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
        whitening = axes / np.sqrt(variances.clip(min=0) + RIDGE)
    return Novelty(rows, whitening, np.inf)


def with_limit(novelty: Novelty, distances: Vector) -> Novelty:
    """Past the furthest of the good rows' `distances`, by as much as their tail takes to thin a hundredfold."""
    high, higher, highest = np.quantile(distances, [0.9, 0.99, 1])
    return replace(novelty, limit=float(max(highest + 2 * (higher - high), 1.2 * highest, 1.0)))


def _mean_nearest(rows: Matrix, good: Matrix) -> Vector:
    """A row that is one of the `good` does not vouch for itself."""
    n_nearest = min(N_NEAREST + 1, len(good))
    lengths = (good**2).sum(axis=1)
    means = [np.empty(0)]
    for block in np.split(rows, range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS)):
        nearest = np.argpartition(lengths - 2 * block @ good.T, n_nearest - 1, axis=1)[:, :n_nearest]
        distances = np.sort(np.linalg.norm(block[:, None] - good[nearest], axis=2), axis=1)
        skipped = np.where(distances[:, 0] < 1e-9, distances[:, 0], distances[:, -1])
        means.append((distances.sum(axis=1) - skipped) / max(n_nearest - 1, 1))
    return np.concatenate(means)
