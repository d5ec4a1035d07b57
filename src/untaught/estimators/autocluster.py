"""Clustering with nothing to set, which says whether the groups are real."""

from typing import Any, Self

from sklearn.base import ClusterMixin

from untaught.core.arrays import Labels, Vector
from untaught.core.pool import threads
from untaught.core.seeds import Seed
from untaught.estimators.base import Estimator
from untaught.findings.verdict import ALPHA
from untaught.verdict.auto import auto_cluster
from untaught.verdict.prepare.dependence import given_design


class AutoCluster(ClusterMixin, Estimator):
    """Find groups of any shape, and their number, and say whether they are real.

    Columns may be in any units. One-hot, rating, count, capped and zero-inflated columns are recognised, and none of
    them makes a group on its own.

    Parameters
    ----------
    alpha : float, default=0.01
        An upper bound on the share of tables with one population in which groups are reported, from 0.001 to 0.5.
    random_state : int, RandomState or None, default=0
        Draws the sample on more than 10,000 rows. Up to there, the result depends on the rows alone.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    verdict_ : Verdict
        Its `kind` is "distinct", "overlapping" or "none"; it has a `sentence`, and evidence for neighbouring `pairs`.
    labels_ : ndarray of shape (n_samples,)
        Each row's group, the largest first. All zeros where the verdict is "none".
    guess_ : ndarray of shape (n_samples,)
        The best partition on offer where the verdict is "none"; otherwise equal to `labels_`.
    n_clusters_ : int
        The number of groups in `labels_`.
    confidence_ : ndarray of shape (n_samples,)
        From 0 to 1; low for a row between groups, or far from all of them.
    method_ : str
        The model that was used, in a few words.

    Examples
    --------
    >>> from untaught import AutoCluster, simulate
    >>> fit = AutoCluster().fit(simulate.make("moons").rows)
    >>> fit.n_clusters_, fit.verdict_.sentence
    (2, 'The 2 groups are distinct: there are gaps between them.')
    >>> AutoCluster().fit(simulate.make("lognormal").rows).verdict_.kind
    'none'
    """

    def __init__(self, *, alpha: float = ALPHA, random_state: Seed = 0, n_jobs: int | None = None) -> None:
        self.alpha = alpha
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, *, subjects: Any = None) -> Self:
        """Find the groups in the rows of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.
        y : None
            Ignored.
        subjects : array-like of shape (n_samples,) or None, default=None
            Whose each row is, such as a patient's ID. Rows of one subject do not count as independent.
        """
        rows = self._rows(X, fitting=True)
        design = given_design(subjects, len(rows))
        with threads(self.n_jobs):
            fit = auto_cluster(rows, seed=self.random_state, design=design, alpha=self.alpha)
        self.labels_ = fit.labels
        self.guess_ = fit.guess
        self.confidence_ = fit.confidence
        self.n_clusters_ = int(fit.labels.max()) + 1
        self.verdict_ = fit.verdict
        self.method_ = fit.method
        self._model = fit.model
        return self

    def predict(self, X: Any) -> Labels:
        """The group of each new row."""
        rows = self._rows(X, fitting=False)
        with threads(self.n_jobs):
            return self._model.predict(rows)

    def confidence(self, X: Any) -> Vector:
        """How surely each new row belongs to the group that `predict` gives it, from 0 to 1."""
        rows = self._rows(X, fitting=False)
        with threads(self.n_jobs):
            return self._model.confidence(rows)
