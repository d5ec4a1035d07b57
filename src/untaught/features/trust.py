"""Which rows may be evidence of groups, where some cells were filled in.

Filled cells lie on lines and planes that no real row follows, and those would pass for groups.
"""

import numpy as np

from untaught.core.arrays import Array, Matrix
from untaught.neighbors.nearest import NeighbourIndex, nearest_neighbours
from untaught.neighbors.space import make_space

HARMLESS_SHARE = 0.1  # of a row's numbers
ENOUGH_KNOWN = 15  # numbers: a plane of that many dimensions fills any view
FEWEST_TRUSTED = 100
MOST_PATTERNS = 8
MOST_COMPARED_ROWS = 3000
N_NEIGHBOURS = 8
APART_SHARE = 0.4


def trusted_rows(rows: Matrix, places: Array, blank: Array) -> Array:
    """A mask of the rows with few blanks, and of those for which no such row can stand.

    `blank` marks the filled cells among the columns `places` of `rows`.
    """
    shares = blank.mean(axis=1)
    fewest = min(FEWEST_TRUSTED, len(rows)) - 1
    full = shares <= max(HARMLESS_SHARE, np.partition(shares, fewest)[fewest])
    full |= (~blank).sum(axis=1) >= ENOUGH_KNOWN
    if full.all():
        return full
    trusted = full.copy()
    every = -(-len(rows) // MOST_COMPARED_ROWS)
    some = rows[::every]
    some_blank = blank[::every]
    some_full = full[::every]
    patterns, counts = np.unique(some_blank[~some_full], axis=0, return_counts=True)
    for pattern in patterns[np.argsort(-counts, kind="stable")[:MOST_PATTERNS]]:
        known = np.delete(some, places[pattern], axis=1)
        if _stand_apart(known[(some_blank == pattern).all(axis=1)], known[some_full]):
            trusted |= (blank == pattern).all(axis=1)
    return trusted


def _stand_apart(own: Matrix, full: Matrix) -> bool:
    """Whether many of the `own` rows have no full row near them, as where a column does not apply to a whole group."""
    if len(own) <= N_NEIGHBOURS or not own.shape[1]:
        return False
    among_own = nearest_neighbours(make_space(own), N_NEIGHBOURS).distances[:, -1]
    to_full = NeighbourIndex(make_space(full).keep()).nearest(own).distances[:, 0] if len(full) else np.inf
    return bool(np.mean(to_full > among_own) > APART_SHARE)
