"""The rows as Gaussian pieces: start with too many, and merge for as long as the evidence rises.

Each covariance is drawn towards a typical one, by as much as the data asks for. That one rule spans equal and free
covariances, and keeps small pieces in many columns sound.
"""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.cluster.kmeans import kmeans
from untaught.cluster.mixture_rows import MixtureRows
from untaught.core.arrays import Array, Labels, Matrix
from untaught.verdict.special import log_gamma

MOST_PIECES = 200
FLOOR = 1e-8  # on variances, in a view whose columns span about 1
PULLS = 4.0 ** np.arange(6)  # the weights, in rows, that the typical covariance may have beside a piece's own
N_NEIGHBOURS = 6
FEW_PIECES = 5
FIRST_PACE = 0.25  # the share of the pieces that a round merges, until one goes too far
OWN_SHAPE_COST = 3.0  # nats: covariances of their own must earn their keep
GIVE_UP = 25.0  # nats below the best evidence, at which fewer pieces are no longer tried


@dataclass(frozen=True)
class Prior:
    """An inverse Wishart prior on covariances, and a Gaussian one on means."""

    typical: Matrix
    strength: float
    spread: Matrix  # of all rows

    def covariances(self, sizes: Array, scatters: Array) -> Array:
        return (scatters + self.strength * self.typical) / (sizes + self.strength)[:, None, None]

    def evidence(self, sizes: Array, scatters: Array) -> Array:
        """For each piece, the log-probability of its rows with its parameters integrated out, up to a constant."""
        n_columns, scale = len(self.typical), self.strength * self.typical
        freedom, halves = self.strength + np.maximum(sizes - 1, 0), np.arange(n_columns) / 2
        shape = (log_gamma(freedom[:, None] / 2 - halves) - log_gamma(self.strength / 2 - halves)).sum(axis=1)
        volume = self.strength * np.linalg.slogdet(scale)[1] - freedom * np.linalg.slogdet(scale + scatters)[1]
        place = np.linalg.slogdet(self.spread)[1] + n_columns * np.log(2 * np.e * np.maximum(sizes, 1))
        return shape + (volume - place) / 2 + log_gamma(sizes + 1)


@dataclass(frozen=True)
class Pieces:
    """A mixture, with each piece's size and scatter matrix. `evidence` is comparable within one set of rows."""

    mixture: Mixture
    sizes: Array
    scatters: Array
    prior: Prior
    log_likelihood: float
    evidence: float


def cut_into_cells(rows: Matrix) -> Labels:
    """Small, compact cells: more than there can be groups."""
    n_rows, n_columns = rows.shape
    n_cells = min(max(MOST_PIECES * 2 // max(n_columns, 2), 60), n_rows // min(6 + n_columns, 12), 2 * np.sqrt(n_rows))
    cells = kmeans(rows, max(int(n_cells), min(n_rows, 2)), max_iter=8).labels
    return np.unique(cells, return_inverse=True)[1].astype(np.int32)


def fit_pieces(rows: Matrix, cells: Labels) -> Pieces:
    """The mixture with the most evidence among those met while merging `cells`."""
    order = np.argsort(cells, kind="stable")  # the kernels skip whole packets of rows that a piece has no part in
    table = MixtureRows(rows[order], None, int(cells.max()) + 1, "full", FLOOR)
    spread = _spread(rows)
    best = pieces = _settle(table, table.mixture_of(cells[order]), spread, 3)
    pace = FIRST_PACE
    while (k := len(pieces.sizes)) > 1 and pieces.evidence > best.evidence - GIVE_UP:
        fewer = _settle(table, _merge(pieces, max(int(pace * k), 1)), spread, 4 if k > 8 else 8)
        if fewer.evidence < pieces.evidence and pace * k >= 2:
            pace /= 3
        else:
            pieces, best = fewer, max(best, fewer, key=lambda each: each.evidence)
    # Where a few groups blend, merging may have cut them in the wrong places.
    n_found = len(best.sizes)
    for k in range(2, min(n_found + 1, FEW_PIECES, cells.max()) + 1 if n_found <= 2 * FEW_PIECES else 0):
        labels = kmeans(table.rows, k, n_init=2, max_iter=20).labels
        start = MixtureRows(table.rows, None, k, "full", FLOOR).mixture_of(labels)
        best = max(best, _settle(table, start, spread, 12), key=lambda each: each.evidence)
    return _settle(table, table.step(best.mixture)[1], spread, 30)


def pieces_of(rows: Matrix, labels: Array) -> Pieces:
    """A piece for each label."""
    table = MixtureRows(rows, None, int(labels.max()) + 1, "full", FLOOR)
    return _settle(table, table.mixture_of(labels), _spread(rows), 1)


def gaussians_of(rows: Matrix, labels: Array, n_labels: int) -> Mixture:
    """A Gaussian for each label, however few rows it has."""
    plain = MixtureRows(rows, None, n_labels, "full", FLOOR).mixture_of(labels)
    sizes, scatters = _sizes_and_scatters(plain, len(rows))
    prior = _fit_prior(sizes, scatters, np.eye(rows.shape[1]))
    return Mixture.of("full", plain.weights, plain.means, prior.covariances(sizes, scatters))


def separations(mixture: Mixture, first: Array, second: Array) -> Array:
    """How many standard deviations apart the pieces `first` and `second` are."""
    steps = (mixture.means[second] - mixture.means[first])[..., None]
    pooled = (mixture.covariances[first] + mixture.covariances[second]) / 2
    return np.sqrt((steps * np.linalg.solve(pooled, steps)).sum(axis=(1, 2)))


def near_pairs(mixture: Mixture) -> tuple[Array, Array]:
    """Each piece with its few nearest, as seen from either one; every pair once."""
    steps = (mixture.means - mixture.means[:, None]) @ mixture.factors
    lengths = np.sqrt((steps**2).sum(axis=2)) + 1e-12
    nearness = 1 / lengths + 1 / lengths.T
    np.fill_diagonal(nearness, np.inf)
    near = np.zeros(nearness.shape, bool)
    np.put_along_axis(near, np.argsort(-nearness, axis=1)[:, : N_NEIGHBOURS + 1], True, axis=1)
    first, second = np.nonzero(np.triu(near | near.T, 1))
    return first, second


def _spread(rows: Matrix) -> Matrix:
    return np.cov(rows.T) + FLOOR * np.eye(rows.shape[1])


def _sizes_and_scatters(plain: Mixture, n_rows: int) -> tuple[Array, Array]:
    sizes = plain.weights * n_rows
    return sizes, plain.covariances * sizes[:, None, None]


def _settle(table: MixtureRows, plain: Mixture, spread: Matrix, most_steps: int) -> Pieces:
    """EM from the pieces' plain moments, until a step gains little."""
    n_rows = len(table.rows)
    sizes, scatters = _sizes_and_scatters(plain, n_rows)
    prior, before = _fit_prior(sizes, scatters, spread), -np.inf
    for _ in range(most_steps):
        alive = sizes >= 1
        shrunk = prior.covariances(sizes[alive], scatters[alive])
        mixture = Mixture.of("full", sizes[alive] / sizes[alive].sum(), plain.means[alive], shrunk)
        mean_log_likelihood, plain = table.step(mixture)
        sizes, scatters = _sizes_and_scatters(plain, n_rows)
        if (log_likelihood := mean_log_likelihood * n_rows) - before < 0.02 * len(sizes):
            break
        before = log_likelihood
    # The doubt about which piece made which row is what the likelihood has beyond its expectation over the pieces.
    moves = plain.means - mixture.means
    squares = ((scatters + sizes[:, None, None] * moves[:, :, None] * moves[:, None]) * mixture.precisions).sum()
    doubt = log_likelihood - (sizes @ mixture.terms[2] - squares / 2)
    prior = _fit_prior(sizes, scatters, spread)
    evidence = prior.evidence(sizes, scatters).sum() + doubt
    evidence -= len(sizes) * np.log(n_rows) + OWN_SHAPE_COST * np.mean(sizes / (sizes + prior.strength))
    shrunk = Mixture.of("full", plain.weights, plain.means, prior.covariances(sizes, scatters))
    return Pieces(shrunk, sizes, scatters, prior, log_likelihood, float(evidence))


def _fit_prior(sizes: Array, scatters: Array, spread: Matrix) -> Prior:
    """The prior under which the pieces are likeliest."""
    n_columns = len(spread)
    typical = scatters.sum(axis=0) / max(sizes.sum() - len(sizes), 1) + FLOOR * np.eye(n_columns)
    best, most = Prior(typical, np.inf, spread), -np.inf
    for pull in PULLS[::-1]:
        prior = Prior(typical, n_columns + pull, spread)
        typical = np.linalg.inv(np.linalg.inv(prior.covariances(np.maximum(sizes - 1, 0), scatters)).mean(axis=0))
        prior = Prior(typical, prior.strength, spread)
        if (evidence := prior.evidence(sizes, scatters).sum()) < most - 2:
            break
        if evidence > most:
            best, most = prior, evidence
    return best


def _merge(pieces: Pieces, most: int) -> Mixture:
    """Merge up to `most` pairs: those that would gain if rows belonged to one piece only, the slightest change first.

    By their gain alone, the middle of a blend would collapse before the scraps at its edge were gone.
    """
    sizes, means, scatters = pieces.sizes.copy(), pieces.mixture.means.copy(), pieces.scatters.copy()
    first, second = near_pairs(pieces.mixture)
    joint_sizes, steps = sizes[first] + sizes[second], means[second] - means[first]
    shares = sizes[second] / joint_sizes
    joint_means = means[first] + shares[:, None] * steps
    between = (sizes[first] * shares)[:, None, None] * steps[:, :, None] * steps[:, None]
    joint_scatters = scatters[first] + scatters[second] + between
    apart = pieces.prior.evidence(sizes, scatters)
    gains = pieces.prior.evidence(joint_sizes, joint_scatters) - apart[first] - apart[second]
    gains += np.log(sizes.sum())
    both = np.maximum([shares, 1 - shares], 1e-300)
    changes = gains + joint_sizes * (both * np.log(both)).sum(axis=0)  # without what is saved on naming the piece
    kept, free = np.ones(len(sizes), bool), np.ones(len(sizes), bool)
    for pair in np.lexsort((-np.where(gains > 0, changes, gains), gains <= 0)):
        if len(kept) - kept.sum() >= (most if gains[pair] > 0 else max(most // 5, 1)):
            break
        if free[a := first[pair]] and free[b := second[pair]]:
            sizes[a], means[a], scatters[a] = joint_sizes[pair], joint_means[pair], joint_scatters[pair]
            free[a] = free[b] = kept[b] = False
    sizes = sizes[kept]
    return Mixture.of("full", sizes / sizes.sum(), means[kept], scatters[kept] / sizes[:, None, None])
