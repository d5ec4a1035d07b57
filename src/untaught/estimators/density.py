"""What the scikit-learn classes of the density models share."""

from sklearn.base import ClusterMixin

from untaught.core.errors import require_choice, require_count
from untaught.estimators.measured import MeasuredClusterer


class DensityEstimator(ClusterMixin, MeasuredClusterer):
    """A clusterer that leaves noise out, and places new rows by their nearest training row."""

    _takes_sparse = True
    algorithm: str
    leaf_size: int

    def _check_search(self) -> None:
        """Every choice of search is exact and gives the same result, so ours serves for all of them."""
        require_choice("algorithm", self.algorithm, ("auto", "ball_tree", "kd_tree", "brute"))
        require_count("leaf_size", self.leaf_size)
