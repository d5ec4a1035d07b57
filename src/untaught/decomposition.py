"""Our classes, at the path that `sklearn.decomposition` has them."""

from untaught.estimators.incremental_pca import IncrementalPCA
from untaught.estimators.pca import PCA
from untaught.estimators.truncated_svd import TruncatedSVD

__all__ = ["PCA", "IncrementalPCA", "TruncatedSVD"]
