"""What the scikit-learn classes share: reading rows as scikit-learn does, and checking its parameters."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from untaught.core.arrays import Array, Labels, as_matrix, as_rows, refuse_dask
from untaught.core.errors import require_choice, require_count, require_number
from untaught.core.wording import counted


class Estimator(BaseEstimator):
    """The base of every untaught estimator. Subclasses say what they take beyond dense, finite numbers."""

    _takes_sparse = False
    _takes_nan = False
    _takes_text = False
    n_features_in_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_sparse
        tags.input_tags.allow_nan = self._takes_nan
        tags.input_tags.string = self._takes_text
        return tags

    def _rows(self, X: Any, *, fitting: bool, check_finite: bool = True) -> Any:
        """Pass `X` through the array gate; record its columns when fitting, and hold it to them afterwards."""
        if not fitting:
            check_is_fitted(self)
        X = _collected(X)
        rows = (as_rows if self._takes_sparse else as_matrix)(X, check_finite=check_finite)
        validate_data(self, X if hasattr(X, "columns") else rows, reset=fitting, skip_check_array=True)
        return rows

    def _table(self, X: Any, *, fitting: bool) -> Any:
        """Frames are matched by name, in any order; arrays by position."""
        refuse_dask(X)
        X = _collected(X)
        if not hasattr(X, "columns"):
            return validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
        return validate_data(self, X, skip_check_array=True) if fitting else X


class WeightedClusterMixin(ClusterMixin):
    """A clusterer whose `fit` takes weights."""

    def fit_predict(self: Any, X: Any, y: Any = None, sample_weight: Any = None) -> Labels:  # ty: ignore[incompatible-method-override]
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_


class KeepsPrecisionMixin(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    """A transformer whose columns are named after its class, and are float32 where the rows were."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _collected(X: Any) -> Any:
    """A LazyFrame or Arrow's rows as a frame. Arrays must not cost the import of Polars."""
    if not type(X).__module__.startswith(("polars", "pyarrow")):
        return X
    from untaught.tables.formats.frames import collected

    return collected(X)


def fitted_or_edited(fitted: Array, shown: Any) -> Array:
    """A fit's own array, unless the caller has changed the attribute that shows it, which may be rounded to float32."""
    shown = np.asarray(shown)
    is_same = shown.dtype.kind == "f" and np.array_equal(fitted.astype(shown.dtype), shown)
    return fitted if is_same else shown.astype(fitted.dtype)


def require_solver_options(tol: float, normalizer: str) -> None:
    """These only let scikit-learn's solvers be rougher. Ours meet any `tol`, and stay orthonormal."""
    require_number("tol", tol)
    require_choice("power_iteration_normalizer", normalizer, ("auto", "QR", "LU", "none"))


def require_search_options(algorithm: str, leaf_size: int) -> None:
    """Each of scikit-learn's searches is exact and gives the same result, so ours serves for all of them."""
    require_choice("algorithm", algorithm, ("auto", "ball_tree", "kd_tree", "brute"))
    require_count("leaf_size", leaf_size)


def tell(verbose: int, lines: Iterable[str]) -> None:
    """Print how a fit went, if `verbose` asks for that."""
    if verbose is True or (verbose is not False and require_count("verbose", verbose, 0)):
        for line in lines:
            print(line)


def warn_of_few_rows(n_found: int, n_clusters: int | None) -> None:
    """Warn, as scikit-learn does, where there were too few distinct rows to fill the clusters."""
    if n_found < (n_clusters or 0):
        message = f"The data has only {counted(n_found, 'distinct row')}, for n_clusters={n_clusters:,}."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
