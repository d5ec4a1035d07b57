"""Labels of any type, as the cluster numbers that the scores work with."""

from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Labels
from untaught.core.errors import InputError


def as_labels(labels: Any, n_rows: int) -> Labels:
    """Clusters numbered from 0. The number -1 and a missing label (None or NaN) are noise, and become -1.

    Labels of only -1 and 1 are two clusters, as classifiers and detectors write them.
    """
    given = np.asarray(labels)
    if given.dtype.kind in "US" and not isinstance(labels, np.ndarray):
        given = np.asarray(labels, dtype=object)  # or NumPy would turn a -1 among names into text
    if given.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"There must be one label a row: got labels of shape {given.shape} for {n_rows:,} rows.")
    given = given.ravel()
    if given.dtype.kind in "if" and n_rows and given.max() == 1 and (np.abs(given) == 1).all() and given.min() == -1:
        return (given == 1).astype(np.int32)
    if given.dtype.kind == "O":
        numbers: dict[Any, int] = {}
        codes = [NOISE if _is_noise(label) else numbers.setdefault(label, len(numbers)) for label in given]
        return np.array(codes, np.int32)
    clustered = (given == given) & (given != NOISE if given.dtype.kind in "if" else True)
    codes = np.full(n_rows, NOISE, np.int32)
    codes[clustered] = np.unique(given[clustered], return_inverse=True)[1]
    return codes


def _is_noise(label: Any) -> bool:
    equals_itself = label == label  # False for NaN; pandas' NA gives NA
    return label is None or not (equals_itself is True or equals_itself is np.True_) or label == NOISE
