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
    if given.dtype.kind == "O":
        numbers: dict[Any, int] = {}
        codes = np.array([NOISE if _is_missing(each) else numbers.setdefault(each, len(numbers)) for each in given])
        names = list(numbers)
    else:
        is_known = given == given
        distinct, known_codes = np.unique(given[is_known], return_inverse=True)
        codes = np.full(n_rows, NOISE)
        codes[is_known] = known_codes
        names = distinct.tolist()
    if NOISE in names and set(names) != {NOISE, 1}:
        noise = names.index(NOISE)
        codes = np.where(codes == noise, NOISE, codes - (codes > noise))
    return codes.astype(np.int32)


def _is_missing(label: Any) -> bool:
    equals_itself = label == label  # False for NaN; pandas' NA gives NA
    return label is None or not (equals_itself is True or equals_itself is np.True_)
