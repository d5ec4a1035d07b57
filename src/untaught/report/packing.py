"""Many numbers in a page, short and quick to write. The page's `unpacked` reads them."""

import numpy as np
import polars as pl

from untaught.core.arrays import Array

DIGITS = 7


def packed(values: Array | pl.Series) -> str:
    """Commas part the numbers, and a missing one is empty. No whole digit is rounded away.

    >>> packed(np.array([1 / 3, np.nan, 2, 123456789.25]))
    '0.3333333,,2,123456789'
    """
    number = pl.first()
    rounded = pl.when(number.abs() < 10**DIGITS).then(number.round_sig_figs(DIGITS)).otherwise(number.round())
    texts = rounded.cast(pl.String).str.strip_suffix(".0").fill_null("")
    return pl.Series(np.asarray(values, np.float64), nan_to_null=True).to_frame().select(texts.str.join(",")).item()
