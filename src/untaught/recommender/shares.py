"""How popular each item is: ever, lately, and since a user was last seen."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.recommender.history import Interactions

HALF_LIVES = (0.01, 0.04, 0.15)  # as shares of the log's events
N_COHORTS = 16
FEW = 2  # events, added to those seen and to those expected, so that a rare item never seems to be rising fast


@dataclass(frozen=True)
class Shares:
    """Shares of events, never 0, by cohort, kind and item. A cohort is the users last seen at about the same time.

    The first kind is the whole log's. With dates, recent ones follow, and last the share since the cohort was seen:
    an item that has sold mostly since then is one that they have had no chance to choose.
    """

    values: Array
    cohorts: Indices

    @property
    def n_kinds(self) -> int:
        """How many kinds of share there are."""
        return self.values.shape[1]


def shares_of(history: Interactions) -> Shares:
    """Count the events."""
    overall = (history.counts + 0.5) / (history.counts + 0.5).sum()
    if history.times is None:
        return Shares(overall[None, None], np.zeros(history.n_users, np.int64))
    n_items = history.n_items
    periods = (history.ages * N_COHORTS).astype(np.int64)
    # One large basket is less evidence of a trend than as many small ones.
    weights = (history.visits[1] - history.visits[0]) ** -0.5
    weights *= weights.sum() / (weights**2).sum()
    recent = [np.bincount(history.items, weights * 0.5 ** (history.ages / each), n_items) for each in HALF_LIVES]
    since = np.bincount(periods * n_items + history.items, weights, N_COHORTS * n_items).reshape(-1, n_items)
    counts = np.array([[*recent, own] for own in since.cumsum(axis=0)])
    counts = overall * (counts + FEW) / (counts.sum(axis=2, keepdims=True) * overall + FEW)
    counts = np.concatenate((np.broadcast_to(overall, (N_COHORTS, 1, n_items)), counts), axis=1)
    cohorts = np.where(history.sizes, periods[history.starts[1:] - 1], N_COHORTS - 1)
    return Shares(counts / counts.sum(axis=2, keepdims=True), cohorts)
