"""A simulated table with its truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from untaught.core.arrays import Array, Labels, Matrix

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Simulated:
    """Rows and the group that each was drawn from; -1 is background noise.

    Parameters
    ----------
    rows : ndarray of shape (n_samples, n_features)
        The numbers, then each category as one-hot columns.
    labels : ndarray of shape (n_samples,)
        Each row's group.
    categories : tuple of (int, int), default=()
        The first column and the number of levels of each category.

    Attributes
    ----------
    n_groups : int
        The number of true groups. The parameters are attributes too.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught.simulate import Simulated
    >>> Simulated(np.array([[0.0], [1.0], [9.0]]), np.array([0, 0, 1])).n_groups
    2
    """

    rows: Matrix
    labels: Labels
    categories: tuple[tuple[int, int], ...] = ()

    @property
    def n_groups(self) -> int:
        """The number of true groups: 1 for a structureless family."""
        return int(self.labels.max()) + 1

    def to_frame(self) -> pl.DataFrame:
        """A Polars frame: numbers `x1`, `x2`..., categories `c1`, `c2`... as text, and the truth in `truth`."""
        import polars as pl

        n_numbers = self.categories[0][0] if self.categories else self.rows.shape[1]
        columns: dict[str, Array] = {f"x{at + 1}": self.rows[:, at] for at in range(n_numbers)}
        for at, (first, n_levels) in enumerate(self.categories):
            columns[f"c{at + 1}"] = np.array(list("abcdefgh"))[self.rows[:, first : first + n_levels].argmax(axis=1)]
        return pl.DataFrame({**columns, "truth": self.labels})


def stacked(groups: Sequence[Array]) -> Simulated:
    """One table from the rows of each group."""
    return Simulated(np.vstack(groups), np.repeat(np.arange(len(groups), dtype=np.int32), [len(g) for g in groups]))


def with_categories(numbers: Array, codes: Sequence[Array], labels: Array) -> Simulated:
    """A table of `numbers` followed by one-hot columns for each array of level `codes`."""
    blocks = [np.eye(column.max() + 1)[column] for column in codes]
    widths = [block.shape[1] for block in blocks]
    firsts = (numbers.shape[1] + np.cumsum([0, *widths[:-1]])).tolist()
    return Simulated(np.hstack([numbers, *blocks]), labels.astype(np.int32), tuple(zip(firsts, widths, strict=True)))


def rotation(rng: np.random.Generator, n_columns: int) -> Matrix:
    """A random orthogonal matrix."""
    return np.linalg.qr(rng.normal(size=(n_columns, n_columns)))[0]
