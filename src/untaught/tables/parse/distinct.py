"""A column as its distinct cells and a code for each row, so that slow work is done once for each spelling."""

import polars as pl

from untaught.core.arrays import Array


def factorise(cells: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct cells in the order in which they first appear, null among them, and each row's place there.

    >>> distinct, codes = factorise(pl.Series(["b", None, "a", "b"]))
    >>> distinct.to_list(), codes.tolist()
    (['b', None, 'a'], [0, 1, 2, 0])
    """
    distinct = cells.unique(maintain_order=True)
    places = pl.int_range(len(distinct), dtype=pl.Int32, eager=True)
    return distinct, (places if len(distinct) == len(cells) else cells.replace_strict(distinct, places)).to_numpy()
