"""The rows as Gaussian pieces: start with too many, and merge for as long as the evidence rises."""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.cluster.kmeans import kmeans
from untaught.cluster.mixture_rows import Estimates, MixtureRows
from untaught.core.arrays import Array, Labels, Matrix
from untaught.verdict.evidence.prior import FLOOR, Prior, fit_prior, spread_of

MOST_PIECES = 200
N_NEIGHBOURS = 6
FEW_PIECES = 5
FIRST_PACE = 0.25  # the share of the pieces that a round merges, until one goes too far
OWN_SHAPE_COST = 3.0  # nats: covariances of their own must earn their keep
GIVE_UP = 25.0  # nats below the best evidence, at which fewer pieces are no longer tried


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
    spread = spread_of(rows)
    best = pieces = _settle(table, table.mixture_of(cells[order]), spread, 3)
    pace = FIRST_PACE
    while (k := len(pieces.sizes)) > 1 and pieces.evidence > best.evidence - GIVE_UP:
        fewer = _settle(table, _merge(pieces, max(int(pace * k), 1)), spread, 4 if k > 8 else 8)
        if fewer.evidence < pieces.evidence and pace * k >= 2:
            pace /= 3
        else:
            pieces = fewer
            best = max(best, fewer, key=lambda each: each.evidence)
    # Where a few groups blend, merging may have cut them in the wrong places.
    n_found = len(best.sizes)
    for k in range(2, min(n_found + 1, FEW_PIECES, cells.max()) + 1 if n_found <= 2 * FEW_PIECES else 0):
        labels = kmeans(table.rows, k, n_init=2, max_iter=20).labels
        start = MixtureRows(table.rows, None, k, "full", FLOOR).mixture_of(labels)
        best = max(best, _settle(table, start, spread, 12), key=lambda each: each.evidence)
    return _settle(table, table.estimate(best.mixture)[1], spread, 30)


def pieces_of(rows: Matrix, labels: Array, most_steps: int = 1) -> Pieces:
    """A piece for each label, after so many steps of EM."""
    table = MixtureRows(rows, None, int(labels.max()) + 1, "full", FLOOR)
    return _settle(table, table.mixture_of(labels), spread_of(rows), most_steps)


def gaussians_of(rows: Matrix, labels: Array, n_labels: int) -> Mixture:
    """A Gaussian for each label, however few rows it has."""
    plain = MixtureRows(rows, None, n_labels, "full", FLOOR).mixture_of(labels)
    sizes, scatters = _sizes_and_scatters(plain, len(rows))
    prior = fit_prior(sizes, scatters, 0.0)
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


def _sizes_and_scatters(plain: Mixture | Estimates, n_rows: int) -> tuple[Array, Array]:
    sizes = plain.weights * n_rows
    return sizes, plain.covariances * sizes[:, None, None]


def _settle(table: MixtureRows, plain: Mixture | Estimates, spread: float, most_steps: int) -> Pieces:
    """EM from the pieces' plain moments, until a step gains little."""
    n_rows = len(table.rows)
    sizes, scatters = _sizes_and_scatters(plain, n_rows)
    prior = fit_prior(sizes, scatters, spread)
    before = -np.inf
    for _ in range(most_steps):
        alive = sizes >= 1
        shrunk = prior.covariances(sizes[alive], scatters[alive])
        mixture = Mixture.of("full", sizes[alive] / sizes[alive].sum(), plain.means[alive], shrunk)
        mean_log_likelihood, plain = table.estimate(mixture)
        sizes, scatters = _sizes_and_scatters(plain, n_rows)
        if (log_likelihood := mean_log_likelihood * n_rows) - before < 0.02 * len(sizes):
            break
        before = log_likelihood
    # The doubt about which piece made which row is what the likelihood has beyond its expectation over the pieces.
    moves = plain.means - mixture.means
    squares = ((scatters + sizes[:, None, None] * moves[:, :, None] * moves[:, None]) * mixture.precisions).sum()
    doubt = log_likelihood - (sizes @ mixture.terms[2] - squares / 2)
    prior = fit_prior(sizes, scatters, spread)
    evidence = prior.evidence(sizes, scatters).sum() + doubt
    evidence -= len(sizes) * np.log(n_rows) + OWN_SHAPE_COST * np.mean(sizes / (sizes + prior.strength))
    shrunk = Mixture.of("full", plain.weights, plain.means, prior.covariances(sizes, scatters))
    return Pieces(shrunk, sizes, scatters, prior, log_likelihood, float(evidence))


def _merge(pieces: Pieces, most: int) -> Estimates:
    """Merge up to `most` pairs: those that would gain if rows belonged to one piece only, the slightest change first.

    By their gain alone, the middle of a blend would collapse before the scraps at its edge were gone.
    """
    sizes = pieces.sizes.copy()
    means = pieces.mixture.means.copy()
    scatters = pieces.scatters.copy()
    first, second = near_pairs(pieces.mixture)
    joint_sizes = sizes[first] + sizes[second]
    steps = means[second] - means[first]
    shares = sizes[second] / joint_sizes
    joint_means = means[first] + shares[:, None] * steps
    between = (sizes[first] * shares)[:, None, None] * steps[:, :, None] * steps[:, None]
    joint_scatters = scatters[first] + scatters[second] + between
    apart = pieces.prior.evidence(sizes, scatters)
    gains = pieces.prior.evidence(joint_sizes, joint_scatters) - apart[first] - apart[second]
    gains += np.log(sizes.sum())
    both = np.maximum([shares, 1 - shares], 1e-300)
    changes = gains + joint_sizes * (both * np.log(both)).sum(axis=0)  # without what is saved on naming the piece
    kept = np.ones(len(sizes), bool)
    free = np.ones(len(sizes), bool)
    n_merged = 0
    for pair in np.lexsort((-np.where(gains > 0, changes, gains), gains <= 0)).tolist():
        if n_merged >= (most if gains[pair] > 0 else max(most // 5, 1)):
            break
        if free[a := first[pair]] and free[b := second[pair]]:
            sizes[a] = joint_sizes[pair]
            means[a] = joint_means[pair]
            scatters[a] = joint_scatters[pair]
            free[a] = free[b] = kept[b] = False
            n_merged += 1
    sizes = sizes[kept]
    return Estimates(sizes / sizes.sum(), means[kept], scatters[kept] / sizes[:, None, None])
