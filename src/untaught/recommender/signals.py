"""Signals: each scores every item for every user, as a matrix of users by sources times one of sources by items."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from untaught.core.arrays import Array, Indices, Labels, Matrix
from untaught.core.pool import n_workers, run_rows
from untaught.kernels.taste import score_dense, score_sparse

SignalName = Literal["popular", "recent", "ease", "neighbours", "next", "people", "friends", "group"]

USERS_A_BLOCK = 128


class Terms(NamedTuple):
    """For some items of some users: the score, its largest term, and that term's source or -1."""

    sums: Matrix
    largest: Matrix
    sources: Labels


@dataclass(frozen=True, eq=False)
class Signal:
    """A source is an item that the user has, or another user, or a set of them.

    A dense `right` covers only the first items, and may be negative. `crowd` is, where sources are people, how many
    of them a user's score is the share of.
    """

    method: SignalName
    left: csr_array
    right: csr_array | Matrix
    crowd: Array | None = None

    @property
    def is_dense(self) -> bool:
        """Whether `right` is."""
        return isinstance(self.right, np.ndarray)

    @cached_property
    def _parts(self) -> tuple:
        return parts_of(self.left), self.right if isinstance(self.right, np.ndarray) else parts_of(self.right)

    def terms(self, users: Indices, items: Labels) -> Terms:
        """Score a row of different `items` for each of `users`. -1 is no item."""
        shape = items.shape
        left, right = self._parts
        found = Terms(np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.full(shape, -1, np.int32))
        slots = np.full((n_workers(), self.right.shape[1] + 1), -1, np.int32)

        def work(start: int, stop: int, worker: int) -> None:
            given = users[start:stop], items[start:stop], left, right, tuple(each[start:stop] for each in found)
            if self.is_dense:
                score_dense(*given)
            else:
                score_sparse(*given, slots[worker])

        run_rows(work, len(users), USERS_A_BLOCK)
        return found


def parts_of(matrix: csr_array) -> tuple[Array, ...]:
    """A sparse matrix as the kernels take it."""
    parts = (matrix.indptr, np.int64), (matrix.indices, np.int32), (matrix.data, np.float32)
    return tuple(np.ascontiguousarray(part, dtype) for part, dtype in parts)


def scaled_rows(matrix: csr_array, scales: Array) -> csr_array:
    """Each row times its scale."""
    values = matrix.data * np.repeat(scales, np.diff(matrix.indptr))
    return csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)
