"""The scikit-learn class for hierarchical clustering."""

from copy import copy
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from untaught.cluster.hierarchy import agglomerate, require_cut
from untaught.core.errors import InputError
from untaught.core.pool import threads
from untaught.estimators.base import warn_of_few_rows
from untaught.estimators.connected import connected_hierarchy
from untaught.estimators.measured import MeasuredClusterer


class AgglomerativeClustering(MeasuredClusterer):
    """Merge the nearest two clusters until one is left, then cut the tree.

    Parameters
    ----------
    n_clusters : int or None, default=2
        How many clusters to cut the tree into. Equal rows are never parted, so there may be fewer, with a warning.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows. Ward takes only
        "euclidean".
    metric_params : dict or None, default=None
        The distance's own parameters, such as Gower's `weights` or Mahalanobis's `VI`.
    memory : str, joblib.Memory or None, default=None
        Changes nothing: `recut` does what a cache is for.
    connectivity : array-like, sparse matrix, callable or None, default=None
        Which rows are linked, or a function of `X` that says so. Only linked clusters merge. scikit-learn then builds
        the tree.
    compute_full_tree : "auto" or bool, default="auto"
        Changes nothing: the whole tree is built.
    linkage : {"ward", "average", "complete", "single", "genie"}, default="ward"
        What makes two clusters near: the rise in variance on merging them, or their rows' mean, largest or smallest
        distance. Genie is single linkage that merges the smallest clusters first whenever sizes grow too unequal.
    gini_threshold : float, default=0.3
        How unequal Genie lets the sizes grow, from 0 to 1. At 1 it is single linkage.
    distance_threshold : float or None, default=None
        Make only the merges below this height. It needs `n_clusters=None`.
    compute_distances : bool, default=False
        Changes nothing: `distances_` is always set.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster; 0 is the largest.
    linkage_matrix_ : ndarray of shape (n_samples - 1, 4)
        The tree as SciPy's `dendrogram` takes it. `children_` and `distances_` are its first three columns.
    n_clusters_, n_leaves_, n_connected_components_ : int
        The number of clusters, of rows, and of pieces that `connectivity` was in.

    Examples
    --------
    >>> from untaught import AgglomerativeClustering
    >>> model = AgglomerativeClustering(2).fit([[0], [1], [2], [10], [14]])
    >>> model.labels_.tolist(), model.predict([[12]]).tolist()
    ([0, 0, 0, 1, 1], [1])
    >>> model.recut(3).labels_.tolist()
    [0, 0, 0, 1, 2]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: bool | str = "auto",
        linkage: str = "ward",
        gini_threshold: float = 0.3,
        distance_threshold: float | None = None,
        compute_distances: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.gini_threshold = gini_threshold
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the whole tree of the rows of `X`, and cut it."""
        if self.compute_full_tree not in ("auto", True, False):
            raise InputError(f'compute_full_tree must be "auto", True or False; got {self.compute_full_tree!r}.')
        with threads(self.n_jobs):
            space = self._space(X)
            require_cut(self.n_clusters, self.distance_threshold, len(space))
            if self.connectivity is None:
                self._hierarchy = agglomerate(space, self.linkage, gini_threshold=self.gini_threshold)
                self.n_connected_components_ = 1
            else:
                found = connected_hierarchy(space, self._new_rows(X), self.connectivity, self.linkage)
                self._hierarchy, self.n_connected_components_ = found
        self.linkage_matrix_ = linkage = self._hierarchy.linkage
        self.children_ = linkage[:, :2].astype(int)
        self.distances_ = linkage[:, 2].copy()
        self.n_leaves_ = len(space)
        return self._cut()

    def recut(self, n_clusters: int | None = None, *, distance_threshold: float | None = None) -> Self:
        """A fitted copy whose tree is cut elsewhere. Nothing is measured or merged again."""
        check_is_fitted(self)
        return copy(self).set_params(n_clusters=n_clusters, distance_threshold=distance_threshold)._cut()

    def _cut(self) -> Self:
        cut = self._hierarchy.cut(self.n_clusters, height=self.distance_threshold)
        self.labels_ = cut.labels
        self.n_clusters_ = cut.n_clusters
        self._model = cut.model
        warn_of_few_rows(cut.n_clusters, self.n_clusters)
        return self
