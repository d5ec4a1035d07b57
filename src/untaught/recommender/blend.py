"""Weighing signals into one score, ranking by it, and saying what each recommendation owes most to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.core.pool import n_workers, run_rows
from untaught.kernels.taste import rank_items
from untaught.recommender.history import Interactions
from untaught.recommender.shares import Shares, shares_of
from untaught.recommender.signals import USERS_A_BLOCK, Signal, parts_of

TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Blend:
    """An item's score is a weighted sum of signals and shares, times powers of those shares.

    Attributes:
        weights: One for each of `Signals.personal`.
        share_weights: One for each kind of share.
        powers: Likewise. They lift what is rising, and can mark down what everyone has.
    """

    weights: Vector
    share_weights: Vector
    powers: Vector


@dataclass(frozen=True)
class Signals:
    """All that is known, from one history, about what users may choose next."""

    history: Interactions
    personal: tuple[Signal, ...]

    @cached_property
    def shares(self) -> Shares:
        """How popular the items are."""
        return shares_of(self.history)

    def alone(self, signal: int | None = None, share: int = 0) -> Blend:
        """One signal, with popularity to break ties and fill up; or with None, one share."""
        weights = np.zeros(len(self.personal))
        share_weights = np.zeros(self.shares.n_kinds)
        share_weights[share] = 1 if signal is None else TIE_BREAK
        if signal is not None:
            weights[signal] = 1
        return Blend(weights, share_weights, np.zeros(self.shares.n_kinds))

    def best(self, blend: Blend, users: Indices, n: int, name: str | None = None) -> Labels:
        """For each of `users`, the `n` best items that they do not have, and -1 where those run out."""
        history = self.history
        everyone = self._for_cohorts(blend)
        dense, sparse = self._joined(blend)
        seen = history.seen
        top = np.full((len(users), n), -1, np.int32)
        scratch = [
            (np.zeros(history.n_items, np.float32), np.empty(history.n_items + 1, np.int32), np.empty(n, np.float32))
            for _ in range(n_workers())
        ]

        def work(start: int, stop: int, worker: int) -> None:
            rank_items(users[start:stop], seen, dense, sparse, everyone, top[start:stop], scratch[worker])

        run_rows(work, len(users), USERS_A_BLOCK, name)
        return top

    def _for_cohorts(self, blend: Blend) -> tuple:
        """Each user's cohort, and for each cohort the items' sums of shares, their boosts, and their order by both."""
        shares = self.shares.values
        cohorts = self.shares.cohorts
        if not (blend.share_weights[-1] or blend.powers[-1]):
            shares = shares[:1]
            cohorts = np.zeros_like(cohorts)
        bases = np.einsum("k,cki->ci", blend.share_weights, shares).astype(np.float32)
        boosts = np.exp(np.einsum("k,cki->ci", blend.powers, np.log(shares * shares.shape[2]))).astype(np.float32)
        return cohorts, bases, boosts, np.argsort(-(bases * boosts), kind="stable").astype(np.int32)

    def _joined(self, blend: Blend) -> tuple[tuple, tuple]:
        """The signals as one dense product and one sparse. Those that share a right side are added up first."""
        lefts: dict[int, csr_array] = {}
        rights: dict[int, Array | csr_array] = {}
        for signal, weight in zip(self.personal, blend.weights, strict=True):
            if weight:
                key = id(signal.right)
                left = signal.left * np.float32(weight)
                lefts[key] = lefts[key] + left if key in lefts else left
                rights[key] = signal.right
        no_left = csr_array((self.history.n_users, 0), dtype=np.float32)
        dense = parts_of(no_left), np.empty((0, 0), np.float32)
        for key in [key for key, right in rights.items() if isinstance(right, np.ndarray)]:
            dense = parts_of(lefts.pop(key)), rights.pop(key)
        no_right = csr_array((0, self.history.n_items), dtype=np.float32)
        left = hstack([no_left, *lefts.values()], "csr")
        right = vstack([no_right, *rights.values()], "csr")
        return dense, (parts_of(left), parts_of(right))
