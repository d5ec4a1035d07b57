"""Latent classes as candidates for groups, among categories and ratings, where dithering blurs most of a gap.

Any columns that go together yield classes. So they count only if they fit better than one population on latent traits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.cluster.latent_classes import Answers, ClassFit, best_classes, fit_classes, k_classes
from untaught.core.arrays import Array, Indices, Matrix
from untaught.core.disclosure import FEWEST_SHARING
from untaught.features.origin import Origin
from untaught.verdict.evidence.linking import components
from untaught.verdict.evidence.trait_null import advantage_over_traits
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare.items import Items, items_of
from untaught.verdict.prepare.projections import Projection

MOST_ROWS = 3000
MOST_CLASSES = 12
MOST_ASKED = 100  # merging takes memory with the square of the classes
ROWS_A_CLASS = 15
MISFIT = 0.02  # nats a row that classes gained over traits in simulations, where the scale was not logistic
NEIGHBOURING = 0.005  # the share of a class that could as well be another's, from which their border is tested
CUT = -1.0  # standard errors: a trait fits two classes so much better that they are one group
DOUBTFUL = 1.0
REFITS = 3  # steps of EM, so that classes fit their own rows as closely as the traits do
BROAD = 1e6  # a variance so far beyond any log-probability that only the means' directions matter


@dataclass(frozen=True)
class ClassSearch:
    """The latent classes of some `rows`. Each fit and test is made when it is first asked for."""

    rows: Matrix
    items: Items
    _strengths: dict[tuple[int, ...], float] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, rows: Matrix, origins: Sequence[Origin] | None) -> "ClassSearch | None":
        """None for a table that classes do not suit."""
        rows = rows[:: -(-len(rows) // MOST_ROWS)]
        items = items_of(rows, origins)
        return cls(rows, items) if items else None

    @cached_property
    def best(self) -> ClassFit:
        """The classes that describe the rows best, real or not."""
        return best_classes(self.items.answers, min(MOST_CLASSES, len(self.rows) // ROWS_A_CLASS + 1))

    @cached_property
    def tell_all(self) -> bool:
        """Whether nothing seems to vary smoothly inside the classes, or to ask for more of them."""
        k = self.best.k
        if not 1 < k < MOST_CLASSES or any(self._strength(pair) < 0 for pair in self._neighbours):
            return False
        return self._groups.max() + 1 == k

    def proven(self, critical: float) -> PieceModel | None:
        """The classes, joined across cuts, if they beat latent traits by `critical` standard errors."""
        if self.best.k < 2 or any(
            advantage_over_traits(self.items.answers, self.best, MISFIT, skewed=skewed) < critical
            for skewed in (False, True)
        ):
            return None
        return self.model(self.best, self._groups) if self._groups.any() else None

    def with_k(self, k: int) -> PieceModel | None:
        """`k` classes, which claim nothing. None if the rows do not fill so many."""
        most = min(len(self.rows) // FEWEST_SHARING, MOST_ASKED)
        fit = k_classes(self.items.answers, k) if 1 < k <= most else None
        return self.model(fit, np.arange(k)) if fit else None

    def model(self, fit: ClassFit, groups: Array) -> PieceModel:
        """A row's coordinates are its log-probabilities. A broad Gaussian far out on each axis adds them up."""
        projection = Projection((self.items.model(fit),), np.zeros(fit.k), np.eye(fit.k))
        mixture = Mixture.of("spherical", np.full(fit.k, 1 / fit.k), BROAD * np.eye(fit.k), np.full(fit.k, BROAD))
        return PieceModel.of(self.rows.shape[1], projection, mixture, groups, projection.transform(self.rows))

    @cached_property
    def _groups(self) -> Indices:
        """Each class's group. Thin slices of one trait pass for two classes, but a run of them does not."""
        pairs = self._neighbours
        strengths = np.array([self._strength(pair) for pair in pairs])
        cuts = strengths < CUT
        runs = components(pairs[strengths < DOUBTFUL], self.best.k)
        for run in np.flatnonzero(np.bincount(runs) > 2):
            if self._strength(members := np.flatnonzero(runs == run)) < CUT:
                cuts |= np.isin(pairs, members).all(axis=1)
        return components(pairs[cuts], self.best.k)

    @cached_property
    def _neighbours(self) -> Indices:
        """The pairs of classes that adjoin. Those that share the most rows, and so are likeliest a cut, come first."""
        memberships = self.best.memberships
        sizes = memberships.sum(axis=1)
        shared = np.triu(memberships @ memberships.T / np.minimum.outer(sizes, sizes), 1)
        pairs = np.argwhere(shared > NEIGHBOURING)
        return pairs[np.argsort(-shared[*pairs.T], kind="stable")]

    def _strength(self, classes: Indices) -> float:
        """By how much some classes beat traits among their own rows."""
        if (key := tuple(classes.tolist())) not in self._strengths:
            own = np.isin(self.best.labels, classes)
            answers = Answers(self.items.answers.chosen[own], self.items.answers.items)
            start = self.best.memberships[classes][:, own]
            fit = fit_classes(answers, start / start.sum(axis=0), REFITS)
            self._strengths[key] = advantage_over_traits(answers, fit)
        return self._strengths[key]
