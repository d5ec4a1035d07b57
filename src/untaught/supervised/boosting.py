"""Gradient-boosted trees, as a yardstick: what one flexible model reaches with no segments at all."""

from collections.abc import Generator

import numpy as np

from untaught.core.arrays import Array, Matrix
from untaught.kernels.boosting import add_tree, find_bins
from untaught.supervised.target import Target, log_loss, probabilities

ROUNDS = 100
# depth and rate: with no rows to watch, the trees must be more careful
LONG = (5, 0.15)
SHORT = (4, 0.07)
# rows for a number; curvature for classes
FEWEST_IN_LEAF = 20
LIGHTEST_LEAF = 2.0
FEWEST_BINS = 32
MOST_BINS = 255
ROWS_A_BIN = 64
MOST_BINNED_ROWS = 8000
FEWEST_TO_WATCH = 2000
WATCHED_SHARE = 0.1
PATIENCE = 10
CELLS_BETWEEN_PAUSES = 20_000_000


def boost(rows: Matrix, target: Target, new_rows: Matrix, seed: int) -> Generator[None, None, Matrix]:
    """Fit on `rows`, and return the predictions for `new_rows`. It yields now and then, so that it can be stopped.

    On a long table a tenth of the rows is only watched, and the trees stop when they no longer help there.
    """
    order = np.random.default_rng(seed).permutation(len(rows))
    n_fitted = len(rows) - (int(WATCHED_SHARE * len(rows)) if len(rows) >= FEWEST_TO_WATCH else 0)
    edges, offsets = _edges(
        rows[order[:MOST_BINNED_ROWS]], int(np.clip(n_fitted // ROWS_A_BIN, FEWEST_BINS, MOST_BINS))
    )
    bins = np.concatenate([_binned(rows, edges, offsets)[order], _binned(new_rows, edges, offsets)])
    fitted = target.take(order[:n_fitted])
    watched = target.take(order[n_fitted:])
    n_scores = target.n_classes if target.n_classes > 2 else 1
    truth = np.ascontiguousarray(fitted.matrix().T[-n_scores:])
    scores = np.repeat(_start(fitted, n_scores)[:, None], len(bins), axis=1)
    lightest = LIGHTEST_LEAF if target.n_classes else float(min(FEWEST_IN_LEAF, max(n_fitted // 20, 2)))
    depth, rate = LONG if len(watched) else SHORT
    pulls = np.full(n_fitted, 1j)
    scratch = (
        *np.empty((2, n_fitted), np.uint32),
        np.empty((2**depth - 1, len(edges)), np.complex128),
        np.empty((2 ** (depth + 1) - 1, 4), np.int64),
        np.empty(2 ** (depth + 1) - 1, np.complex128),
    )

    def predicted(start: int, stop: int) -> Matrix:
        return probabilities(scores[:, start:stop].T) if target.n_classes else scores[:, start:stop].T

    losses = []
    n_cells = 0
    for _ in range(ROUNDS):
        for own, wanted, now in zip(scores, truth, predicted(0, n_fitted).T[-n_scores:], strict=True):
            pulls.real = now - wanted
            if target.n_classes:
                pulls.imag = now * (1 - now)
            add_tree(bins, offsets, pulls, lightest, rate, own, *scratch)
            if (n_cells := n_cells + bins.size) > CELLS_BETWEEN_PAUSES:
                n_cells = 0
                yield
        if len(watched):
            losses.append(_loss(predicted(n_fitted, len(rows)), watched))
            if len(losses) - np.argmin(losses) > PATIENCE:
                break
    return predicted(len(rows), len(bins))


def _edges(sample: Matrix, n_bins: int) -> tuple[Array, Array]:
    """All columns' upper edges in a row, and where each column's start."""
    edges = []
    for ordered in np.sort(sample.T, axis=1):
        steps = np.flatnonzero(ordered[1:] != ordered[:-1])
        if len(steps) >= n_bins:
            wanted = np.searchsorted(steps, np.arange(1, n_bins) * len(ordered) // n_bins)
            steps = steps[np.unique(wanted.clip(max=len(steps) - 1))]
        edges.append(np.append((ordered[steps] + ordered[steps + 1]) / 2, np.inf))
    return np.concatenate(edges), np.cumsum([0, *map(len, edges)]).astype(np.uint32)


def _binned(rows: Matrix, edges: Array, offsets: Array) -> Array:
    bins = np.empty(rows.shape, np.uint8)
    find_bins(np.require(rows, np.float64, ["C", "W"]), edges, offsets, bins)
    return bins


def _start(target: Target, n_scores: int) -> Array:
    if not target.n_classes:
        return np.array([target.values.mean()])
    logs = np.log(np.bincount(target.values, minlength=target.n_classes) + 0.5)
    return logs if n_scores > 1 else np.diff(logs)


def _loss(predicted: Matrix, target: Target) -> float:
    return log_loss(predicted, target.values) if target.n_classes else float(((predicted - target.matrix()) ** 2).sum())
