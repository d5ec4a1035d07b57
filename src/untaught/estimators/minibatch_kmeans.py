"""`KMeans` under the name and the parameters of scikit-learn's `MiniBatchKMeans`."""

from typing import Any

from untaught.cluster.kmeans import TOL
from untaught.estimators.kmeans import KMeans


class MiniBatchKMeans(KMeans):
    """`KMeans`, for code that was written for mini-batches. `partial_fit` takes a batch, and `fit` uses every row.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of groups.
    init : {"auto", "k-means++", "random"}, array or callable, default="auto"
        The start: a way to seed, the centres, or a function `(X, n_clusters, random_state)`. "auto" seeds over twice
        too many centres, lets them settle, and merges them down.
    max_iter : int, default=100
        The most iterations from each start.
    batch_size : int, default=1024
        Changes nothing: it tunes an approximation that `fit` has no need of.
    verbose : int, default=0
        Above 0, print the loss at each step, once the fit ends.
    compute_labels : bool, default=True
        Changes nothing: `labels_` is always set.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the starts.
    tol : float, default=0.0001
        Stop when an iteration lowers the loss by less than this share of it. From any start but "auto", the centres
        must also have moved as little as scikit-learn asks. With 0, run until no row moves.
    max_no_improvement : int or None, default=10
        Changes nothing, like `batch_size`.
    init_size : int or None, default=None
        Changes nothing, like `batch_size`.
    n_init : int or "auto", default="auto"
        The best of this many starts is kept. "auto" is 10 for "random" or a function, and otherwise 1.
    reassignment_ratio : float, default=0.01
        Changes nothing, like `batch_size`.
    metric : {"euclidean", "cosine", "manhattan"}, default="euclidean"
        Centres are then means, unit directions or medians.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The centres.
    labels_ : ndarray of shape (n_samples,)
        Each training row's group.
    inertia_ : float
        The weighted sum of squared distances to the centres; for cosine and manhattan, of the distances.
    inertia_history_ : ndarray of shape (n_iter_ + 1,)
        That loss at the start and after each iteration.
    n_iter_, n_steps_ : int
        The iterations, and the batches so far, of which `fit` is one.

    Examples
    --------
    >>> from untaught import MiniBatchKMeans
    >>> model = MiniBatchKMeans(2, init=[[0], [9]]).partial_fit([[0], [2], [9]]).partial_fit([[11]])
    >>> model.cluster_centers_.tolist(), model.n_steps_
    ([[1.0], [10.0]], 2)
    """

    algorithm = "lloyd"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "auto",
        max_iter: int = 100,
        batch_size: int = 1024,
        verbose: int = 0,
        compute_labels: bool = True,
        random_state: Any = None,
        tol: float = TOL,
        max_no_improvement: int | None = 10,
        init_size: int | None = None,
        n_init: int | str = "auto",
        reassignment_ratio: float = 0.01,
        metric: str = "euclidean",
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.verbose = verbose
        self.compute_labels = compute_labels
        self.random_state = random_state
        self.tol = tol
        self.max_no_improvement = max_no_improvement
        self.init_size = init_size
        self.n_init = n_init
        self.reassignment_ratio = reassignment_ratio
        self.metric = metric
        self.n_jobs = n_jobs
