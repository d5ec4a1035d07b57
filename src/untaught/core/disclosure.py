"""Disclosure control: what a model keeps in place of a row, of one row's number, and of a rare name."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.sorted_columns import SortedColumns, by_columns

FEWEST_SHARING = 5  # rows behind anything that a model keeps: the usual threshold in official statistics
_ROWS_TO_SEE_A_PILE = 64  # spares most columns a count over all rows
_HASHED = "hashed:"
_MOST_GROUPS_A_LEAF = 32  # larger leaves gave no better anomaly scores, and cost their square


def shared_at(ordered: Vector, places: Any) -> Any:
    """`ordered[places]` where five rows share that value, and otherwise the mean of the run of five that it lies in.

    >>> shared_at(np.array([0.0, 0, 0, 0, 0, 1, 2, 4, 8, 100]), [0, -1])
    array([ 0., 23.])
    """
    column = SortedColumns(np.append(ordered, np.nan)[None], np.array([len(ordered)]))
    return shared_in(column, np.asarray(places)[..., None] % len(ordered))[..., 0][()]


def shared_in(columns: SortedColumns, places: Any) -> Array:
    """`shared_at` in every column, at places from 0 up. A column with no number gives 0."""
    counts = columns.counts
    values = columns.at(places)
    width = counts.clip(1, FEWEST_SHARING)
    starts = np.minimum(places - places % width, counts - width)
    steps = np.arange(1 - FEWEST_SHARING, FEWEST_SHARING).reshape(-1, *[1] * values.ndim)
    is_shared = (columns.at((places + steps).clip(-1, counts)) == values).sum(axis=0) >= FEWEST_SHARING
    run = steps[FEWEST_SHARING - 1 :]
    means = (columns.at(np.minimum(starts + run, counts)) / width).sum(axis=0, where=run < counts)
    return np.where(is_shared, values, means)


def shared_quantiles(rows: Matrix, shares: Sequence[float]) -> Matrix:
    """A row for each share: every column's quantile, as `shared_at` gives it. No cell may be NaN."""
    places = (np.array(shares) * (len(rows) - 1)).round().astype(np.int64)
    return by_columns(lambda columns, _: shared_in(columns, places[:, None]), rows.T)


def near_groups(rows: Matrix, random: np.random.Generator) -> Indices:
    """Groups of five rows that lie close together, to be averaged (microaggregation). A few rows are left over.

    No row is in two groups, as overlapping averages could be solved for their rows. The rows are halved along their
    main axis until the parts are small. In each part, one row after another then takes its four nearest.
    """
    if len(rows) < FEWEST_SHARING:
        return np.arange(len(rows))[None]
    depth = (len(rows) // FEWEST_SHARING // _MOST_GROUPS_A_LEAF).bit_length()
    n_groups = len(rows) // FEWEST_SHARING >> depth
    members = random.permutation(len(rows))[None, : n_groups * FEWEST_SHARING << depth]
    points = np.ascontiguousarray(rows, np.float32)
    for _ in range(depth):
        order = _along_main_axis(_centred(points[members])).argsort(axis=1, kind="stable")
        members = np.take_along_axis(members, order, axis=1).reshape(2 * len(members), -1)
    members = random.permuted(members, axis=1)
    leaves = _centred(points[members])
    # Squared distances, less a constant for each row.
    distances = np.einsum("lrc,lrc->lr", leaves, leaves)[:, None] - 2 * leaves @ leaves.transpose(0, 2, 1)
    each = np.arange(len(members))[:, None]
    taken = np.zeros(members.shape, bool)
    groups = []
    for _ in range(n_groups):
        from_first = np.where(taken, np.inf, distances[each[:, 0], taken.argmin(axis=1)])
        nearest = from_first.argsort(axis=1, kind="stable")[:, :FEWEST_SHARING]
        taken[each, nearest] = True
        groups.append(members[each, nearest])
    return np.concatenate(groups)


def _centred(parts: Matrix) -> Matrix:
    parts -= parts.mean(axis=1, keepdims=True)
    return parts


def _along_main_axis(parts: Matrix) -> Matrix:
    """Each row's place in its part, after two steps of the power method from the part's first row."""
    places = parts @ parts[:, 0, :, None]
    for _ in range(2):
        places = parts @ (parts.transpose(0, 2, 1) @ np.sign(places))
    return places[:, :, 0]


def concealed(names: Sequence[str], counts: Iterable[int]) -> tuple[str, ...]:
    """`names`, with a salted hash for each that fewer than five rows have. The same names give the same salt."""
    salt = blake2b("\n".join(names).encode(), digest_size=8).hexdigest()
    return tuple(
        name if count >= FEWEST_SHARING else _hashed(name, salt) for name, count in zip(names, counts, strict=True)
    )


def revealed(names: Sequence[str], candidates: Iterable[str]) -> tuple[str, ...]:
    """What `concealed` gave, with each of `candidates` back in the place of its hash."""
    last = next((name for name in reversed(names) if is_hashed(name)), None)
    if last is None:
        return tuple(names)
    salt = last.split(":")[1]
    by_hash = {_hashed(candidate, salt): candidate for candidate in set(candidates).difference(names)}
    return tuple(by_hash.get(name, name) for name in names)


def is_hashed(name: str) -> bool:
    """Whether `concealed` gave this in the place of a name."""
    return name.startswith(_HASHED)


def _hashed(name: str, salt: str) -> str:
    return f"{_HASHED}{salt}:{blake2b((salt + name).encode(), digest_size=8).hexdigest()}"


def discreet_covariance(centred: Matrix, rows: Matrix) -> Matrix:
    """The covariances of `centred`, without those of a column in which under five `rows` differ from the rest.

    Those few rows' other cells could be read from them. `rows` may hold NaN.
    """
    covariance = centred.T @ centred / len(centred)
    top = np.sort(rows[:_ROWS_TO_SEE_A_PILE], axis=0)
    piles = top[np.count_nonzero(~np.isnan(top), axis=0) // 2, np.arange(top.shape[1])]
    for column in np.flatnonzero((np.abs(top - piles) > 0).sum(axis=0) < FEWEST_SHARING):
        values = rows[:, column]
        if np.count_nonzero(values[~np.isnan(values)] != piles[column]) < FEWEST_SHARING:
            variance = covariance[column, column]
            covariance[column] = covariance[:, column] = 0
            covariance[column, column] = variance
    return covariance
