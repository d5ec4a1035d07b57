"""SpectralClustering."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from sklearn.base import ClusterMixin
from sklearn.metrics import pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_symmetric

from untaught.cluster.kmeans import kmeans
from untaught.cluster.spectral import by_discretising, by_pivots
from untaught.core.arrays import is_sparse
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_choice, require_count, require_number
from untaught.core.limits import require_memory
from untaught.core.pool import run_rows, threads
from untaught.core.seeds import generator
from untaught.estimators.base import Estimator, tell
from untaught.neighbors.graph import nearest_graph
from untaught.reduce.laplacian import TOLERANCE, spectral_embedding

RECALL = 0.99
_GIVEN = ("precomputed", "precomputed_nearest_neighbors")
_BLOCK_CELLS = 2**22


class SpectralClustering(ClusterMixin, Estimator):
    """Cut a graph of the rows where it is thinnest, which finds groups of any shape.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of groups.
    eigen_solver : {"arpack", "lobpcg", "amg"} or None, default=None
        Changes nothing: the solver chooses its own route.
    n_components : int or None, default=None
        The number of eigenvectors; by default `n_clusters`.
    random_state : int, RandomState or None, default=None
        Seeds the solver and k-means.
    n_init : int, default=10
        The starts of k-means.
    gamma : float, default=1.0
        The kernel's coefficient.
    affinity : str or callable, default="rbf"
        "nearest_neighbors", which suits many rows; "precomputed"; "precomputed_nearest_neighbors"; or one of
        scikit-learn's pairwise kernels, which hold every pair in memory.
    n_neighbors : int, default=10
        The size of a neighbourhood, the row included. In a large, wide table 99% of the neighbours are found.
    eigen_tol : float or "auto", default="auto"
        The eigenvectors' relative residual; "auto" is 0.001.
    assign_labels : {"kmeans", "discretize", "cluster_qr"}, default="kmeans"
        How the eigenvectors become groups.
    degree : float, default=3
        The degree of a polynomial kernel.
    coef0 : float, default=1
        The constant of a polynomial or sigmoid kernel.
    kernel_params : dict or None, default=None
        The parameters of a kernel that is a function.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.
    verbose : bool, default=False
        Print when the eigenvectors are found.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's group.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
        The graph.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught import simulate
    >>> model = SpectralClustering(2, affinity="nearest_neighbors", random_state=0)
    >>> sorted(np.bincount(model.fit_predict(simulate.make("rings").rows)).tolist())
    [200, 400]
    """

    _takes_sparse = True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        eigen_solver: str | None = None,
        n_components: int | None = None,
        random_state: Any = None,
        n_init: int = 10,
        gamma: float = 1.0,
        affinity: Any = "rbf",
        n_neighbors: int = 10,
        eigen_tol: float | str = "auto",
        assign_labels: str = "kmeans",
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.random_state = random_state
        self.n_init = n_init
        self.gamma = gamma
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.affinity in _GIVEN
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the groups of `X`. `y` is not used."""
        require_choice("eigen_solver", self.eigen_solver or "arpack", ("arpack", "lobpcg", "amg"))
        require_choice("assign_labels", self.assign_labels, ("kmeans", "discretize", "cluster_qr"))
        tolerance = TOLERANCE if self.eigen_tol == "auto" else require_number("eigen_tol", self.eigen_tol)
        rows = self._rows(X, fitting=True)
        if rows.shape[0] < 2:
            raise InputError("A graph needs two rows; got 1 sample.")
        k = require_count("n_clusters", self.n_clusters, 1, rows.shape[0])
        n = k if self.n_components is None else require_count("n_components", self.n_components, 1, rows.shape[0])
        rng = generator(self.random_state)
        with threads(self.n_jobs):
            self.affinity_matrix_ = graph = self._affinities(rows, rng)
            if graph.min() < 0:
                raise InputError("Negative values in data: affinities must be 0 or more.")
            if is_sparse(graph) and (n_parts := connected_components(graph, directed=False)[0]) > n:
                message = f"The graph falls into {n_parts:,} parts, and which of them share a group is arbitrary."
                warnings.warn(f"{message} Link more neighbours, or ask for more groups.", stacklevel=2)
            embedding = spectral_embedding(graph, n, tolerance, rng)
            tell(self.verbose, [f"Found {n} eigenvectors. Assigning labels by {self.assign_labels}."])
            if self.assign_labels == "kmeans":
                self.labels_ = kmeans(embedding, k, init="k-means++", n_init=self.n_init, seed=rng).labels
            else:
                self.labels_ = (by_pivots if self.assign_labels == "cluster_qr" else by_discretising)(embedding)
        return self

    def _affinities(self, rows: Any, rng: np.random.Generator) -> Any:
        if self.affinity == "precomputed":
            return check_symmetric(rows)
        if self.affinity == "precomputed_nearest_neighbors":
            search = NearestNeighbors(n_neighbors=self.n_neighbors, metric="precomputed")
            links = search.fit(rows).kneighbors_graph(rows)
        elif self.affinity == "nearest_neighbors":
            k = require_count("n_neighbors", self.n_neighbors, 2, rows.shape[0])
            others = nearest_graph(rows, k - 1, recall=RECALL, seed=rng).neighbours.indices
            ends = np.c_[np.arange(len(others)), others].ravel()
            links = csr_matrix((np.ones(len(ends)), ends, np.arange(0, len(ends) + 1, k)), shape=(len(others),) * 2)
        else:
            return self._kernel(rows.astype(np.float64))
        return (links + links.T) / 2

    def _kernel(self, rows: Any) -> Any:
        n_rows = rows.shape[0]
        require_memory(24 * n_rows**2, f"A kernel between {n_rows:,} rows", 'Pass affinity="nearest_neighbors".')
        options = dict(self.kernel_params or {})
        if not callable(self.affinity):
            options |= {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        if self.affinity == "rbf" and not is_sparse(rows):
            rows -= rows.mean(axis=0)  # its squares come from products, which cancel far from the origin
        kernel = np.empty((n_rows, n_rows))

        def work(start: int, stop: int, _: int) -> None:
            block = pairwise_kernels(rows[start:stop], rows[start:], self.affinity, filter_params=True, **options)
            kernel[start:stop, start:] = block
            kernel[start:, start:stop] = block.T

        with serial_blas():
            run_rows(work, n_rows, _BLOCK_CELLS // n_rows + 1)
        return kernel
