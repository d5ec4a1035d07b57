"""Our classes, at the path that `sklearn.ensemble` has them."""

from untaught.estimators.isolation_forest import IsolationForest

__all__ = ["IsolationForest"]
