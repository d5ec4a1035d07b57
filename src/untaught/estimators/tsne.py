"""TSNE."""

from typing import Any, Self

from untaught.core.arrays import Matrix, as_matrix
from untaught.core.errors import InputError, require_choice, require_count, require_number
from untaught.core.pool import threads
from untaught.core.seeds import generator
from untaught.estimators.base import KeepsPrecisionMixin, tell
from untaught.estimators.on_graph import GraphEstimator
from untaught.reduce.layout.descent import Schedule
from untaught.reduce.layout.neighbour_map import DEFAULT_SCHEDULE, neighbour_map

# These turn scikit-learn's defaults into 15 neighbours, 250 steps, and an opening of 3.
FEWEST_NEIGHBOURS = 5
PERPLEXITY_A_NEIGHBOUR = 3
ITERATIONS_A_STEP = 4
OPENING_BY_ANGLE = 1.5
_NO_ANGLE = 1e-6


class TSNE(KeepsPrecisionMixin, GraphEstimator):
    """t-SNE's picture, with scikit-learn's parameters. To place new rows too, use `NeighborMap(separation=1)`.

    The forces are t-SNE's. The affinities and the steps are `NeighborMap`'s, so the coordinates and the loss differ
    from scikit-learn's. Three or more components are left to scikit-learn, at its speed.

    Parameters
    ----------
    n_components : int, default=2
        The number of dimensions.
    perplexity : float, default=30.0
        The size of a neighbourhood: each row holds to 5 others, and a third of this many more.
    early_exaggeration : float, default=12.0
        The attraction at the start. It falls to 1 over the first half of the steps.
    learning_rate : float or "auto", default="auto"
        Changes nothing: each row's step is set by its own links.
    max_iter : int, default=1000
        The effort, of which less than 250 counts as 250. One of our steps stands for four iterations.
    n_iter_without_progress : int, default=300
        Changes nothing: every step is taken.
    min_grad_norm : float, default=1e-7
        Changes nothing, like `n_iter_without_progress`.
    metric : str or callable, default="euclidean"
        The distance.
    metric_params : dict or None, default=None
        The metric's own parameters.
    init : {"pca", "random"} or ndarray of shape (n_samples, n_components), default="pca"
        Where the rows start. With "pca", a weak pull towards the start keeps the large arrangement.
    verbose : int, default=0
        Above 0, the loss is printed.
    random_state : int, RandomState or None, default=None
        The same seed gives the same map on any number of threads.
    method : {"barnes_hut", "exact"}, default="barnes_hut"
        "exact" sums the repulsion over every pair.
    angle : float, default=0.5
        From 0 to 1: a larger one sums the repulsion faster and more roughly.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The place of each row.
    kl_divergence_ : float
        The Kullback-Leibler divergence of the map's similarities from the affinities.
    n_iter_ : int
        The iterations that the steps stood for.

    Examples
    --------
    >>> from untaught import simulate
    >>> TSNE(random_state=0).fit_transform(simulate.make("rings").rows).shape
    (600, 2)
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        early_exaggeration: float = 12.0,
        learning_rate: float | str = "auto",
        max_iter: int = 1000,
        n_iter_without_progress: int = 300,
        min_grad_norm: float = 1e-7,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: Any = "pca",
        verbose: int = 0,
        random_state: Any = None,
        method: str = "barnes_hut",
        angle: float = 0.5,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.n_iter_without_progress = n_iter_without_progress
        self.min_grad_norm = min_grad_norm
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.verbose = verbose
        self.random_state = random_state
        self.method = method
        self.angle = angle
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Lay out the rows of `X`. `y` is not used."""
        n_axes = self._n_features_out = require_count("n_components", self.n_components)
        schedule = self._schedule()
        perplexity = require_number("perplexity", self.perplexity, 1e-9)
        rows, metric = self._training_rows(X)
        if perplexity >= rows.shape[0]:
            raise InputError(f"perplexity ({self.perplexity}) must be less than n_samples = {rows.shape[0]}.")
        if n_axes > 2:
            return self._fit_by_scikit_learn(rows)
        rng = generator(self.random_state)
        with threads(self.n_jobs):
            fit = neighbour_map(
                rows,
                metric,
                n_neighbours=self._n_links_needed(rows.shape[0]),
                schedule=schedule,
                start=self._start((rows.shape[0], n_axes), rng),
                n_axes=n_axes,
                with_loss=True,
                seed=rng,
            )
        self.embedding_ = fit.places[:, :n_axes].astype(rows.dtype)
        self.kl_divergence_ = fit.loss
        self.n_iter_ = schedule.n_steps * ITERATIONS_A_STEP
        tell(self.verbose, [f"KL divergence after {self.n_iter_} iterations: {fit.loss:.6f}"])
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:  # ty: ignore[incompatible-method-override]
        """Fit, and return `embedding_`."""
        return self.fit(X).embedding_

    def _n_links_needed(self, n_rows: int) -> int:
        return min(FEWEST_NEIGHBOURS + round(self.perplexity / PERPLEXITY_A_NEIGHBOUR), n_rows - 1)

    def _schedule(self) -> Schedule:
        if self.learning_rate != "auto":
            require_number("learning_rate", self.learning_rate)
        is_exact = require_choice("method", self.method, ("barnes_hut", "exact")) == "exact"
        angle = 0 if is_exact else require_number("angle", self.angle, 0, 1)
        return Schedule(
            separation=1.0,
            first_pull=require_number("early_exaggeration", self.early_exaggeration, 1),
            n_steps=max(require_count("max_iter", self.max_iter), 250) // ITERATIONS_A_STEP,
            tether=DEFAULT_SCHEDULE.tether if isinstance(self.init, str) and self.init == "pca" else 0.0,
            opening=OPENING_BY_ANGLE / max(angle, _NO_ANGLE),
        )

    def _start(self, shape: tuple[int, int], rng: Any) -> Matrix | None:
        if isinstance(self.init, str):
            return None if require_choice("init", self.init, ("pca", "random")) == "pca" else rng.normal(size=shape)
        if (start := as_matrix(self.init)).shape != shape:
            raise InputError(f"init has shape {start.shape}, but the map has shape {shape}.")
        return start

    def _fit_by_scikit_learn(self, rows: Any) -> Self:
        from sklearn import manifold

        theirs = manifold.TSNE(**self.get_params()).fit(rows)
        self.embedding_ = theirs.embedding_
        self.kl_divergence_ = theirs.kl_divergence_
        self.n_iter_ = theirs.n_iter_
        return self
