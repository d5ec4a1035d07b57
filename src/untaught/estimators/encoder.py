"""TableEncoder."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from untaught.core.arrays import Array, Matrix, is_dask
from untaught.estimators.base import Estimator
from untaught.features.encoding import Encoding, encode_table, specs_for
from untaught.features.pretrained import MediaOptions
from untaught.stream.encoding import fit_encoding_in_parts
from untaught.stream.parts import dask_module
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table, reread
from untaught.tables.table import ColumnSpec


class TableEncoder(TransformerMixin, Estimator):
    """Turn a pandas or Polars frame into a matrix in which distance means something.

    IDs, names, constants and copies are left out. Skewed amounts are logged, numbers are scaled, and a category weighs
    as much as one number. Missing cells never drop a row. Later frames are matched by column name.
    It takes Dask frames too, and then returns a lazy Dask array.

    Parameters
    ----------
    weights : mapping or None, default=None
        By column name, a factor on that column's coordinates. 0 leaves the column out.
    use : sequence of str, default=()
        The only columns to use; empty for all.
    ignore : sequence of str, default=()
        Columns to leave out.
    roles : mapping or None, default=None
        By column name, where the guess is wrong: "number", "category", "ordered", "cyclic", "set", "vector", "date",
        "text" or "ignored". An order, a period or a delimiter may follow: "ordered:S,M,L", "cyclic:24", "set:/".
    pool_rare : bool, default=True
        Pool a category's rare levels. That suits clustering; a search for anomalies needs them kept.
    text : {"auto", "words", "model"}, default="auto"
        Compare free text by word counts, or by a sentence model. "auto" takes the model for short English texts, where
        the text extra is installed and the model can be had.
    text_model : str or None, default=None
        Another sentence model: its name on Hugging Face, or its folder.

    Attributes
    ----------
    columns_ : dict
        By column name, its `role`, and a `note` that says why.

    Examples
    --------
    >>> import polars as pl
    >>> from untaught import TableEncoder
    >>> frame = pl.DataFrame({"age": [31.5, 45.0, None, 52.5], "plan": ["basic", "plus", "basic", "plus"]})
    >>> encoder = TableEncoder(weights={"plan": 2}).fit(frame)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'plan=plus']
    >>> encoder.transform(frame)[:, 1].round(1).tolist()
    [0.0, 4.0, 0.0, 4.0]
    """

    _takes_nan = _takes_text = True

    def __init__(
        self,
        weights: Mapping[str, float] | None = None,
        *,
        use: tuple[str, ...] = (),
        ignore: tuple[str, ...] = (),
        roles: Mapping[str, str] | None = None,
        pool_rare: bool = True,
        text: str = "auto",
        text_model: str | None = None,
    ) -> None:
        self.weights = weights
        self.use = use
        self.ignore = ignore
        self.roles = roles
        self.pool_rare = pool_rare
        self.text = text
        self.text_model = text_model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's role and scale."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, **_: Any) -> Matrix:
        """Fit, and encode the same rows."""
        rows = self._fit(X)
        return self.transform(X) if rows is None else rows

    def transform(self, X: Any) -> Matrix:
        """Encode rows as at fit. Unseen categories are fine; a missing column is an error."""
        check_is_fitted(self)
        encode = partial(_encoded, self._encoding, self._specs)
        if not is_dask(X):
            return encode(self._table(X, fitting=False))
        self._check_columns(X, fitting=False)
        return dask_module().lazily(X, encode, np.empty((0, len(self._encoding.origins))))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The name of each column of the matrix."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return np.array([origin.name for origin in self._encoding.origins], dtype=object)

    def _fit(self, X: Any) -> Matrix | None:
        """Returns the encoded rows, if they are in memory."""
        options = ReadOptions(use=self.use, ignore=self.ignore, roles=self.roles or {})
        media = MediaOptions(self.text, self.text_model)
        rows = None
        if is_dask(X):
            self._check_columns(X, fitting=True)
            with dask_module().dask_parts(X).kept() as frames:
                found = fit_encoding_in_parts(frames, options, self.weights, pool_rare=self.pool_rare, media=media)
            self._encoding, table = found
        else:
            table = read_table(self._table(X, fitting=True), options)
            self._encoding, rows = encode_table(
                table, self.weights, pool_rare=self.pool_rare, fewest_rows=1, media=media
            )
        self._specs = specs_for(self._encoding, table)
        self.columns_ = {spec.name: {"role": spec.role, "note": spec.note} for spec in table.specs}
        return rows

    def _check_columns(self, X: Any, *, fitting: bool) -> None:
        columns = dask_module().no_rows(X)
        if fitting or not hasattr(X, "columns"):
            validate_data(self, columns, reset=fitting, skip_check_array=True)


def _encoded(encoding: Encoding, specs: tuple[ColumnSpec, ...], source: Any) -> Matrix:
    return encoding.transform(reread(source, specs))
