"""AutoAnomaly."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from untaught.anomaly.column_names import ColumnNames, NumberName, with_ranges
from untaught.anomaly.detector import THRESHOLD, detect
from untaught.anomaly.features import Cells
from untaught.anomaly.reasons import explain
from untaught.core.arrays import Vector
from untaught.core.pool import threads
from untaught.core.seeds import Seed
from untaught.estimators.detector import OutlierEstimator, TrainingScores


class AutoAnomaly(OutlierEstimator):
    """Rank rows from ordinary to strange, flag those beyond ordinary variation, and say why. There is nothing to tune.

    It looks for an extreme cell, a broken relation between columns, a lone row, a small clump, and a rare category or
    pair of categories. It takes an array of numbers, or a pandas or Polars frame of mixed columns, in which it leaves
    out IDs and free text. Cells may be missing. Time and memory are linear in the rows.

    Parameters
    ----------
    contamination : "auto" or float, default="auto"
        The share of rows to flag. "auto" reads the threshold from the tail of the scores, so clean data has next to
        none flagged.
    novelty : bool, default=False
        The training rows are known to be good. None is flagged, and new rows are ranked mostly by their distance to
        the nearest ones, of which the detector keeps up to 4,096.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the samples.

    Attributes
    ----------
    anomaly_scores_ : ndarray of shape (n_samples,)
        For each training row; higher is stranger, and above 1 is beyond ordinary variation.
    clump_labels_ : ndarray of shape (n_samples,)
        For each training row, the small group apart from the rest that it is in, or -1.
    offset_ : float
        The value of `score_samples` below which a row is flagged.

    Examples
    --------
    >>> import numpy as np
    >>> import polars as pl
    >>> from untaught import AutoAnomaly
    >>> random = np.random.default_rng(0)
    >>> income = random.uniform(20_000, 80_000, 1000).round()
    >>> refund = (0.03 * income + random.normal(0, 200, 1000)).round()
    >>> refund[5] = 48_200
    >>> returns = pl.DataFrame({"income": income, "refund": refund})
    >>> detector = AutoAnomaly(random_state=0).fit(returns)
    >>> np.flatnonzero(detector.predict(returns) == -1)
    array([5])
    >>> detector.explain(returns[5])  # doctest: +ELLIPSIS
    ['refund 48,200; similar rows have 1,8... to 2,..., given income 74,765']
    """

    _takes_nan = True

    def __init__(
        self,
        *,
        contamination: str | float = "auto",
        novelty: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.contamination = contamination
        self.novelty = novelty
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what is ordinary, and score the same rows."""
        self._require_contamination()
        with threads(self.n_jobs):
            cells = self._fit_frame(X) if hasattr(X, "columns") else self._fit_array(X)
            found = detect(cells, clean=bool(self.novelty), seed=self.random_state)
            self._training = TrainingScores((cells.numbers, cells.codes), found.scores)
        self._detector = found.model
        self.clump_labels_ = found.clumps
        self._settle(found.scores, lambda _: THRESHOLD)
        return self

    def score_samples(self, X: Any) -> Vector:
        """The opposite of each row's anomaly score: lower is stranger, as in scikit-learn."""
        cells = self._cells(X)
        with threads(self.n_jobs):
            return -self._training.of((cells.numbers, cells.codes), lambda: self._detector.score(cells))

    def explain(self, X: Any) -> list[str]:
        """A sentence for each row, in its columns' own units. An array's columns are called x0, x1 and so on.

        For a row that is not flagged, the sentence starts with "not flagged", and gives what is least usual about it.
        """
        cells = self._cells(X)
        with threads(self.n_jobs):
            flagged = self._detector.score(cells) > -self.offset_
            reasons = explain(self._detector, self._names, cells)
        return [("" if flag else "not flagged: ") + reason.text for flag, reason in zip(flagged, reasons, strict=True)]

    def _fit_array(self, X: Any) -> Cells:
        self._sources = None
        cells = self._array_cells(X, fitting=True)
        names = [NumberName(f"x{at}", "number") for at in range(cells.numbers.shape[1])]
        self._names = ColumnNames(with_ranges(names, cells.numbers.T))
        return cells

    def _fit_frame(self, X: Any) -> Cells:
        from untaught.anomaly.inputs import fit_sources  # only frames need Polars
        from untaught.features.block_coders import SetCoder, VectorCoder
        from untaught.features.coders import is_encoded
        from untaught.features.encoding import nothing_to_use
        from untaught.features.pretrained import NO_MEDIA_OPTIONS
        from untaught.features.texts import fit_text
        from untaught.tables.read import read_table

        table = read_table(self._table(X, fitting=True))
        used = {column.spec.name for column in table.columns if is_encoded(column)}
        texts = [fit_text([each], 1.0, NO_MEDIA_OPTIONS)[0] for each in table.columns if each.spec.role == "text"]
        lists = {"set": SetCoder, "vector": VectorCoder}
        blocks = [lists[each.spec.role].fit(each, 1.0) for each in table.columns if each.spec.role in lists]
        coders = [coder for coder in (*texts, *blocks) if coder.origins]
        if not (used or coders) and any(cells.n_unique() > 1 for cells in table.cells):
            raise nothing_to_use(table)
        self._specs = table.specs
        self._sources = fit_sources(table, used, coders=coders)
        self._names = self._sources.names
        return self._sources.cells(table)

    def _cells(self, X: Any) -> Cells:
        check_is_fitted(self)
        if self._sources is None:
            return self._array_cells(X, fitting=False)
        from untaught.tables.read import reread

        return self._sources.cells(reread(X, self._specs))

    def _array_cells(self, X: Any, *, fitting: bool) -> Cells:
        numbers = self._rows_with_gaps(X, fitting=fitting)
        return Cells(numbers, np.empty((len(numbers), 0), np.int64))
