"""NeighborMap."""

from typing import Any, Self

from untaught.core.arrays import Matrix
from untaught.core.errors import require_count, require_number
from untaught.core.pool import threads
from untaught.estimators.base import KeepsPrecisionMixin
from untaught.estimators.on_graph import GraphEstimator
from untaught.reduce.layout.descent import Schedule
from untaught.reduce.layout.neighbour_map import neighbour_map


class NeighborMap(KeepsPrecisionMixin, GraphEstimator):
    """Draw rows in two dimensions so that neighbours stay together, as UMAP and t-SNE do, and place new rows.

    The map is not to scale, and it draws evenly spread rows as threads and islands too. `AutoCluster` says whether
    groups are real. Equal rows share one place, and the order of the rows changes nothing.

    Parameters
    ----------
    separation : float or None, default=None
        How hard neighbours pull together: 1 is t-SNE's picture, and 4 looks like UMAP's, with wider gaps and fewer
        true neighbours. By default it rises from 1 at 2,000 rows to 2 at 50,000.
    n_neighbors : int, default=15
        How many neighbours each row holds to.
    metric : str or callable, default="euclidean"
        The distance. Use "cosine" for embeddings and word counts.
    metric_params : dict or None, default=None
        The metric's own parameters.
    random_state : int, RandomState or None, default=None
        The same seed gives the same map on any number of threads.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, 2)
        The place of each training row.

    Examples
    --------
    >>> from untaught import simulate
    >>> rows = simulate.make("rings").rows
    >>> drawn = NeighborMap(random_state=0).fit(rows[:500])
    >>> drawn.embedding_.shape, drawn.transform(rows[500:]).shape
    ((500, 2), (100, 2))
    """

    def __init__(
        self,
        separation: float | None = None,
        *,
        n_neighbors: int = 15,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.separation = separation
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.metric_params = metric_params
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Lay out the rows of `X`. A row counts as `sample_weight` rows; `y` is not used."""
        k = require_count("n_neighbors", self.n_neighbors)
        separation = None if self.separation is None else require_number("separation", self.separation, 0.1, 100)
        rows, metric = self._training_rows(X)
        with threads(self.n_jobs):
            fit = neighbour_map(
                rows,
                metric,
                weights=sample_weight,
                n_neighbours=k,
                schedule=Schedule(separation),
                seed=self.random_state,
            )
        self._model = fit.model
        self._n_features_out = 2
        self.embedding_ = fit.places.astype(rows.dtype)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Matrix:  # ty: ignore[incompatible-method-override]
        """Fit, and return `embedding_`."""
        return self.fit(X, sample_weight=sample_weight).embedding_

    def transform(self, X: Any) -> Matrix:
        """Place each new row among its nearest training rows, however unlike them it is. The map stays as it is."""
        rows = self._query_rows(X)
        with threads(self.n_jobs):
            return self._model.place(rows).astype(rows.dtype)

    def _n_links_needed(self, n_rows: int) -> int:
        return min(self.n_neighbors, n_rows - 1)
