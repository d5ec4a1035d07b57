"""Fitting a blend: the weights under which, among each user's candidates, the hidden items are likeliest."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from untaught.core.arrays import Array, Labels, Vector
from untaught.core.blas import serial_blas
from untaught.core.order import changes
from untaught.recommender.blend import Blend, Signals
from untaught.recommender.holdout import Holdout

MOST_STEPS = 40
PRIOR = 0.5  # pulls each parameter toward its start, as much as a few users would
NEGLIGIBLE = 0.02  # a signal with less of the score than this is dropped, which saves computing it


@dataclass(frozen=True)
class Contest:
    """The candidates of all users in one list, user after user.

    Attributes:
        owners: For each candidate, its user's place among the held-back users.
        values: A row for each signal and then for each share.
        hits: The share of the user's hidden events that the candidate is.
    """

    owners: Array
    values: Array
    hits: Array
    is_dense: Array  # for each signal

    @classmethod
    def of(cls, signals: Signals, holdout: Holdout, lists: list[Labels]) -> "Contest":
        """Among the items of `lists`. Users with no hidden item there say nothing about weights, and are left out."""
        items = np.sort(np.hstack(lists), axis=1)
        items[:, 1:][items[:, 1:] == items[:, :-1]] = -1
        hits = holdout.hits(items)
        places = np.flatnonzero(hits.any(axis=1))
        items = items[places]
        hits = hits[places]
        is_item = items >= 0
        values = [signal.terms(holdout.users[places], items).sums[is_item] for signal in signals.personal]
        owners = places[np.nonzero(is_item)[0]]
        values += list(signals.shares.values[signals.shares.cohorts[holdout.users[owners]], :, items[is_item]].T)
        is_dense = np.array([signal.is_dense for signal in signals.personal], bool)
        return cls(owners, np.array(values, np.float32), hits[is_item], is_dense)

    def fit(self, is_used: Array, importance: Vector) -> Blend:
        """Blend the signals that `is_used` marks and the shares, with a weight for each held-back user."""
        n_signals = len(is_used)
        n_shares = len(self.values) - n_signals
        used = np.r_[is_used, np.ones(n_shares, bool)]
        kept = importance[self.owners] > 0
        weights = np.zeros(len(used))
        powers = np.zeros(n_shares)
        weights[n_signals] = 1
        if kept.any():
            is_dense = np.r_[self.is_dense, np.zeros(n_shares, bool)][used]
            wanted = (self.hits * importance[self.owners])[kept]
            with serial_blas():
                weights[used], powers = _fit(self.values[used][:, kept], is_dense, n_shares, self.owners[kept], wanted)
        return Blend(weights[:n_signals], weights[n_signals:], powers)


def _fit(values: Array, is_dense: Array, n_shares: int, owners: Array, wanted: Vector) -> tuple[Vector, Vector]:
    """A candidate's chance of being picked goes with a power of its score: a conditional logit."""
    logs = np.log(values[-n_shares:])
    logs -= logs.mean(axis=1, keepdims=True)
    scales = np.maximum(np.abs(values).mean(axis=1), 1e-20)
    values = values / scales[:, None]
    dense = values[is_dense]
    others = values[~is_dense]
    starts = np.flatnonzero(changes(owners))
    sizes = np.diff(starts, append=len(owners))
    wanted = (wanted * len(starts) / wanted.sum()).astype(np.float32)
    masses = np.add.reduceat(wanted, starts)
    n = len(values)
    first = np.r_[np.zeros(n + n_shares), 1.0]

    def loss(parameters: Vector) -> tuple[float, Vector]:
        own = parameters.astype(np.float32)
        weights = np.exp(own[:n])
        powers = own[n:-1]
        sharpness = own[-1]
        from_dense = weights[is_dense] @ dense
        sums = np.maximum(from_dense, 0) + weights[~is_dense] @ others
        scores = np.log(sums) + powers @ logs
        logits = sharpness * scores
        logits -= np.repeat(np.maximum.reduceat(logits, starts), sizes)
        odds = np.exp(logits)
        totals = np.add.reduceat(odds, starts)
        excess = odds * np.repeat(masses / totals, sizes) - wanted
        by_sum = sharpness * excess / sums
        slope = np.r_[np.empty(n), sharpness * (logs @ excess), scores @ excess]
        slope[:n][is_dense] = dense @ (by_sum * (from_dense > 0))
        slope[:n][~is_dense] = others @ by_sum
        slope[:n] *= weights
        misfit = (masses * np.log(totals)).sum(dtype=float) - (wanted * logits).sum(dtype=float)
        pulls = PRIOR * np.r_[np.full(n, 0.2), np.full(n_shares + 1, 10)]
        away = parameters - first
        return (misfit + pulls @ away**2 / 2) / len(starts), (slope + pulls * away) / len(starts)

    bounds = [(-10, 10)] * n + [(-2, 2)] * n_shares + [(0.05, 8)]
    options = {"maxiter": MOST_STEPS, "ftol": 1e-6}
    found = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    weights = np.exp(found[:n])
    weights /= weights.sum()
    weights[:-n_shares][weights[:-n_shares] < NEGLIGIBLE] = 0
    return weights / scales, found[n:-1]
