"""The rival to a mixture: one mode, which may be skewed, heavy-tailed, flat, bent or flared, but has one peak."""

import numpy as np

from untaught.core.arrays import Matrix
from untaught.verdict.prepare.quantiles import normal_scores

KNOT_COST = 1.25  # nats that each free knot of a margin gains by chance


def unimodal_score(rows: Matrix, centres: Matrix, *, may_curve: bool) -> float:
    """The log-likelihood of the best unimodal fit, less what its freedoms beyond a Gaussian's gain by chance.

    It is tried along the columns, and along the directions in which the mixture's `centres` lie; and if it
    `may_curve`, along an arc.
    """
    n_rows, n_columns = rows.shape
    rows = rows - rows.mean(axis=0)
    between = centres - centres.mean(axis=0)
    axes = np.linalg.eigh(between.T @ between + 0.01 * rows.T @ rows / n_rows)[1][:, ::-1]
    frames = rows, rows @ axes
    spread = np.linalg.slogdet(rows.T @ rows / n_rows + 1e-12 * np.eye(n_columns))[1]
    scores = [-n_rows * (spread + n_columns * np.log(2 * np.pi * np.e)) / 2, *map(_copula, frames)]  # a Gaussian first
    if may_curve and n_columns > 1:
        scores.append(_unrolled(frames[1]))
    for frame, pivot in ((frame, pivot) for frame in frames for pivot in (0, 1) if n_columns > 1):
        lead = frame[:, pivot] / (frame[:, pivot].std() + 1e-12)
        curve = np.vander(lead, 3)
        line = np.vander(lead.clip(-3, 3), 2)
        straightened = frame - curve @ np.linalg.lstsq(curve, frame)[0]
        log_widths = (
            1.2 * line @ np.linalg.lstsq(line, np.log(abs(straightened) + 0.1 * straightened.std(0) + 1e-12))[0]
        )
        straightened[:, pivot] = frame[:, pivot]
        log_widths[:, pivot] = 0
        cost = (n_columns - 1) * np.log(n_rows) / 2
        scores += [
            _copula(straightened) - cost,
            _copula(straightened / np.exp(log_widths)) - log_widths.sum() - 2 * cost,
        ]
    return float(max(scores))


def _unrolled(rows: Matrix) -> float:
    """A lump along an arc in the first two columns, or all the way round."""
    plane = rows[:, :2]
    centre = np.linalg.lstsq(np.c_[2 * plane, np.ones(len(rows))], (plane**2).sum(axis=1))[0][:2]
    points = (plane - centre) @ np.array([1, 1j])
    angles = np.sort(np.angle(points))
    start = angles[np.diff(angles, prepend=angles[-1] - 2 * np.pi).argmax()]
    polar = np.c_[(np.angle(points) - start) % (2 * np.pi), abs(points), rows[:, 2:]]
    return float(_copula(polar) - np.log(abs(points) + 1e-12).sum() - np.log(len(rows)))


def _copula(rows: Matrix) -> float:
    """Any one-peaked margins, joined as a Gaussian's are."""
    n_rows, n_columns = rows.shape
    scores = normal_scores((np.arange(n_rows) + 0.5) / n_rows)
    n_bins = int(np.clip(1.5 * n_rows ** (1 / 3), 4, 16))
    ranks = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], n_bins + 1)))
    knots = np.sort(rows, axis=0)[ranks]
    widths = np.diff(knots, axis=0) + 1e-12
    masses = np.diff(ranks)[:, None] / (n_rows - 1)
    normal = np.array([np.interp(column, at, scores[ranks]) for column, at in zip(rows.T, knots.T, strict=True)])
    spread = np.linalg.slogdet(np.cov(normal, bias=True) + 1e-12 * np.eye(n_columns))[1]
    stretch = (masses * np.log(np.diff(scores[ranks])[:, None] / widths)).sum()
    densities = masses / widths
    filled = np.minimum(np.maximum.accumulate(densities), np.maximum.accumulate(densities[::-1])[::-1])
    filling = (masses * np.log(filled / densities)).sum() - np.log((filled * widths).sum(axis=0)).sum()
    each_row = stretch + filling - (spread + n_columns * np.log(2 * np.pi * np.e)) / 2
    return float(n_rows * each_row - KNOT_COST * n_columns * (len(ranks) - 2))
