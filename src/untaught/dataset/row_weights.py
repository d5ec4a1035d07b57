"""Weights of rows: how many others each stands for. They move averages, and are never evidence."""

from functools import partial

import numpy as np

from untaught.core.arrays import LARGEST, Array, Indices, Vector
from untaught.core.errors import OptionError
from untaught.core.wording import counted
from untaught.stream.visiting import Parts
from untaught.tables.table import Table

FEWEST_COPIES = 200_000  # in all: rounding each row's number of them then moves no printed digit
COPIES_A_ROW = 2


def weights_in(name: str, table: Table) -> Vector:
    """The column `name` as it is, even where a value looks like a stand-in."""
    return table.column(name).values.to_numpy()


def checked_weights_note(name: str, tables: Parts[Table]) -> str:
    """What the weights count in. Every row needs a number from 0 up, and two rows need more than 0."""
    n_unread, n_negative, n_huge, n_positive = sum(tables.map(partial(_tally, name), small=True), np.zeros(4, int))
    faults = {
        f"is blank or no number in {counted(n_unread, 'row')}. Fill those in, with 0 for a row with no say": n_unread,
        f"is negative in {counted(n_negative, 'row')}. A weight is 0 or more": n_negative,
        f"goes beyond {LARGEST:g}. Rescale it": n_huge,
        "is above 0 in fewer than two rows, so there is nothing to compare": n_positive < 2,
    }
    for fault, is_found in faults.items():
        if is_found:
            raise OptionError('Column "{name}", the {row_weight}, {fault}.', name=name, fault=fault)
    return (
        f'Rows are weighted by "{name}" in shares, profiles, intervals, components, segments, k-means and mixtures. '
        "Sizes, rules, the other methods and the evidence of what is real count each row once."
    )


def _tally(name: str, table: Table) -> Array:
    if not table.column(name).values.dtype.is_numeric():
        raise OptionError('Column "{name}" cannot hold both labels and the {row_weight}.', name=name)
    weights = weights_in(name, table)
    return np.count_nonzero([np.isnan(weights), weights < 0, weights > LARGEST, weights > 0], axis=1)


def effective_size(weights: Vector) -> float:
    """How many equal rows would give a mean as precise (Kish, 1965).

    >>> effective_size(np.array([5.0, 5.0, 0.0]))
    2.0
    """
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def copies_by_weight(weights: Vector) -> Indices:
    """How often to repeat each row, so that plain means, medians and shares of the copies are the weighted ones."""
    reached = weights.cumsum() * (max(FEWEST_COPIES, COPIES_A_ROW * len(weights)) / weights.sum())
    return np.diff(reached.round().astype(np.int64), prepend=0)
