"""A sparse matrix of precomputed distances: a graph, in which a pair that is not stored is no pair of neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.errors import InputError
from untaught.neighbors.metric import Metric
from untaught.neighbors.space import ALL, Selection, Space

UNLINKED = 1e30  # finite, as distances must be, and within float32


@dataclass(frozen=True)
class Links(Space):
    """A space whose `points` stay a CSR matrix. A stored 0 is a link.

    >>> from scipy.sparse import csr_array
    >>> Links.of(csr_array([[0, 2.0, 0], [0, 0, 0], [0, 5, 0]]), are_mutual=True).nearest(2)[1]
    array([[0., 2.],
           [0., 2.],
           [0., 5.]])
    """

    points: Any

    @classmethod
    def of(cls, graph: Any, *, are_mutual: bool) -> "Links":
        """Of canonical CSR. Training rows `are_mutual`: each is at 0 from itself, and a link holds both ways."""
        from scipy.sparse import csr_array, eye_array

        lengths = Metric("precomputed", 1).prepare(np.append(0.0, graph.data)[:, None])[1:, 0]
        links = csr_array((lengths, graph.indices, graph.indptr), shape=graph.shape)
        if are_mutual:
            # SciPy's sums drop a 0. So the links are numbered from 1, with each way in one part of a complex number.
            numbered = csr_array((np.arange(1.0, graph.nnz + 1), graph.indices, graph.indptr), shape=graph.shape)
            links = csr_array(numbered + 1j * numbered.T + (graph.nnz + 1) * eye_array(graph.shape[0]))
            links.sort_indices()
            by_number = np.concatenate([[np.inf], lengths, [0.0]])
            ways = (by_number.take(part.astype(np.int64), mode="clip") for part in (links.data.real, links.data.imag))
            links = csr_array((np.minimum(*ways), links.indices, links.indptr), shape=graph.shape)
        return cls(Metric("precomputed", graph.shape[1]), links)

    def __len__(self) -> int:
        return self.points.shape[0]

    def __getitem__(self, rows: Selection) -> "Links":
        return Links(self.metric, self.points[rows])

    def to(self, others: Selection) -> "Links":
        """Only the links to `others`, which are numbered anew."""
        return Links(self.metric, self.points[:, others].sorted_indices())

    @property
    def counts(self) -> Indices:
        """How many links each row has."""
        return np.diff(self.points.indptr)

    def edges(self) -> tuple[Indices, Indices, Vector]:
        """The row, the other end and the length of each link."""
        return np.arange(len(self)).repeat(self.counts), self.points.indices, self.points.data

    def block(self, rows: Selection = ALL, others: Selection = ALL) -> Matrix:
        """The dense distances from `rows` to `others`."""
        some = self[rows]
        starts, ends, lengths = some.edges()
        block = np.full(some.points.shape, UNLINKED)
        block[starts, ends] = lengths
        return block[:, others]

    def nearest(self, k: int, *, are_own: bool = False) -> tuple[Indices, Matrix]:
        """The ends and lengths of each row's `k` shortest links, filled up with `UNLINKED`; of ties, the first."""
        starts, ends, lengths = self.edges()
        order = np.lexsort((lengths, starts))
        order = order[starts[order] != ends[order]] if are_own else order
        rows = starts[order]
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        kept = ranks < k
        indices = np.zeros((len(self), k), np.int64)
        distances = np.full((len(self), k), UNLINKED)
        indices[rows[kept], ranks[kept]] = ends[order[kept]]
        distances[rows[kept], ranks[kept]] = lengths[order[kept]]
        return indices, distances


def too_few_links(row: int, n_links: int, n_needed: int) -> InputError:
    """The error for a graph that stores fewer of a row's neighbours than are asked for."""
    return InputError(
        f"Row {row:,} of the sparse distances has {n_links:,} neighbours, but {n_needed:,} are needed. "
        "Store more neighbours for each row, or ask for fewer."
    )
