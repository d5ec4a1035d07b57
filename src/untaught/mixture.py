"""Our classes, at the path that `sklearn.mixture` has them."""

from untaught.estimators.gaussian_mixture import GaussianMixture

__all__ = ["GaussianMixture"]
