"""NearestNeighbors."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from untaught.core.arrays import Array
from untaught.core.errors import require_choice, require_count, require_number
from untaught.core.pool import threads
from untaught.estimators.base import require_search_options
from untaught.estimators.on_graph import GraphEstimator
from untaught.neighbors.approximate import StripIndex
from untaught.neighbors.graph import MOST_NEIGHBOURS, Index, exact_index, nearest_graph, nearest_in, within_radius
from untaught.neighbors.links import UNLINKED, too_few_links
from untaught.neighbors.nearest import Neighbours


class NearestNeighbors(GraphEstimator):
    """Find the rows nearest to each row: all of them or, many times faster in wide tables, nearly all.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours `kneighbors` finds.
    recall : float or None, default=None
        The share of the true neighbours to find, such as 0.95. The search goes on until a sample of the rows, searched
        in full, shows that share. It is exact with None, and wherever that is as quick.
    radius : float, default=1.0
        How far `radius_neighbors` looks. That search is always exact.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Changes nothing: the search chooses its own route.
    leaf_size : int, default=30
        Changes nothing, like `algorithm`.
    metric : str or callable, default="minkowski"
        The distance. `recall` speeds up "euclidean", "cosine" and "correlation" between dense rows.
    p : float, default=2
        The power of "minkowski".
    metric_params : dict or None, default=None
        The metric's own parameters.
    random_state : int, RandomState or None, default=0
        Seeds an approximate search.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    recall_ : float
        The share of the training rows' true neighbours that was found, measured on 192 rows. It is 1 if exact.
    effective_metric_ : str
        The distance that was used.
    effective_metric_params_ : dict
        Its parameters.
    n_samples_fit_ : int
        The number of training rows.

    Examples
    --------
    >>> search = NearestNeighbors(n_neighbors=2).fit([[0, 0], [0, 1], [5, 5]])
    >>> search.kneighbors([[0, 3]])
    (array([[2., 3.]]), array([[1, 0]]))
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        recall: float | None = None,
        *,
        radius: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.recall = recall
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Index the rows of `X`. With a `recall`, that finds their own neighbours too. `y` is not used."""
        require_search_options(self.algorithm, self.leaf_size)
        self._fitted_rows, self._metric = self._training_rows(X)
        self.n_samples_fit_ = self._fitted_rows.shape[0]
        self.effective_metric_ = self._metric.name
        self.effective_metric_params_ = dict(self.metric_params or {})
        self.recall_ = 1.0
        self._own = None
        with threads(self.n_jobs):
            if self.recall is None or self.n_samples_fit_ == 1:
                self._index = exact_index(self._fitted_rows, self._metric)
                return self
            k = min(require_count("n_neighbors", self.n_neighbors), self.n_samples_fit_ - 1)
            graph = nearest_graph(self._fitted_rows, k, self._metric, recall=self.recall, seed=self.random_state)
        self._index = graph.index
        self._own = graph.neighbours
        self.recall_ = graph.recall
        return self

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances to each row's nearest training rows, and their numbers, nearest first.

        Without `X`, the rows are the training rows, and none is its own neighbour.
        """
        check_is_fitted(self)
        k = require_count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        with threads(self.n_jobs):
            near = self._among_own(k) if X is None else self._nearest(self._query_rows(X), k)
        if self.metric == "precomputed" and (is_short := near.distances[:, -1] == UNLINKED).any():
            row = int(is_short.argmax())
            raise too_few_links(row, int(np.count_nonzero(near.distances[row] < UNLINKED)), k)
        return (near.distances, near.indices) if return_distance else near.indices

    def radius_neighbors(
        self, X: Any = None, radius: float | None = None, return_distance: bool = True, sort_results: bool = False
    ) -> Any:
        """As `kneighbors`, for all training rows within `radius`: an array for each row, always nearest first."""
        check_is_fitted(self)
        radius = require_number("radius", self.radius if radius is None else radius)
        rows = self._fitted_rows if X is None else self._query_rows(X)
        with threads(self.n_jobs):
            found = within_radius(self._exact_index(), rows, self.n_samples_fit_, radius)
        distances, indices = np.empty((2, len(found)), object)
        for row, near in enumerate(found):
            is_other = (near.indices != (row if X is None else -1)) & (near.distances != UNLINKED)
            distances[row] = near.distances[is_other]
            indices[row] = near.indices[is_other]
        return (distances, indices) if return_distance else indices

    def kneighbors_graph(self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity") -> Any:
        """`kneighbors` as a sparse matrix of ones or, with mode="distance", of distances."""
        distances, indices = self.kneighbors(X, n_neighbors)
        return self._as_graph(distances.ravel(), indices.ravel(), np.full(len(indices), indices.shape[1]), mode)

    def radius_neighbors_graph(
        self, X: Any = None, radius: float | None = None, mode: str = "connectivity", sort_results: bool = False
    ) -> Any:
        """`radius_neighbors` as a sparse matrix of ones or, with mode="distance", of distances."""
        distances, indices = self.radius_neighbors(X, radius)
        return self._as_graph(np.concatenate(distances), np.concatenate(indices), np.array([*map(len, indices)]), mode)

    def _among_own(self, k: int) -> Neighbours:
        if self._own is not None and k == self._own.indices.shape[1]:
            return Neighbours(self._own.indices.copy(), self._own.distances.copy())
        return nearest_graph(self._fitted_rows, k, self._metric, recall=self.recall, seed=self.random_state).neighbours

    def _nearest(self, rows: Any, k: int) -> Neighbours:
        own = self._own
        if own is not None and k == own.indices.shape[1] and _are_same(rows, self._fitted_rows):
            itself = np.arange(len(rows))
            return Neighbours(np.c_[itself, own.indices[:, :-1]], np.c_[np.zeros(len(rows)), own.distances[:, :-1]])
        return nearest_in(self._index if k <= MOST_NEIGHBOURS else self._exact_index(), rows, k, self.recall)

    def _exact_index(self) -> Index:
        return exact_index(self._fitted_rows, self._metric) if isinstance(self._index, StripIndex) else self._index

    def _as_graph(self, distances: Array, indices: Array, counts: Array, mode: str) -> Any:
        require_choice("mode", mode, ("connectivity", "distance"))
        cells = distances if mode == "distance" else np.ones(len(indices))
        return csr_matrix((cells, indices, np.append(0, counts.cumsum())), shape=(len(counts), self.n_samples_fit_))


def _are_same(rows: Any, others: Any) -> bool:
    are_dense = isinstance(rows, np.ndarray) and isinstance(others, np.ndarray)
    return are_dense and np.array_equal(rows, others)
