"""`reduce` from Python."""

from typing import Any, Unpack

from untaught.commands.options import TableOptions, request_for
from untaught.commands.result import Result, result_of
from untaught.steps import components as reduction


def find_components(
    source: Any, *, n: float | None = None, columns: int | None = None, **options: Unpack[TableOptions]
) -> Result:
    """Reduce a table to its principal components, and say how many are real, as `untaught reduce` does.

    Args:
        source: A file, a pandas or Polars frame, or a 2-D array.
        n: How many components, or a share of the variation to keep. By default, those above chance; two if none is.
        columns: How many of the original columns to pick as carrying the most. By default 10.
        options: `use`, `ignore`, `transpose`, `map`, `seed` and the rest of `TableOptions`.

    >>> import numpy as np
    >>> size, *noise = np.random.default_rng(0).normal(size=(5, 300))
    >>> found = find_components(np.transpose(noise) + np.outer(size, [3, 2, 0, 0]))
    >>> found.reduction.n_real, sorted(found.reduction.components[0].name.split())
    (1, ['and', 'high', 'x0', 'x1'])
    >>> found.rows["component_1"].len()
    300
    """
    return result_of(
        reduction.find_components(request_for(source, options, streams=True), n=n, columns=columns), source
    )
