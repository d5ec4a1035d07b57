"""Tables of counts in which the rows differ mostly by how much was counted, as samples do by sequencing depth."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from untaught.core.arrays import Matrix
from untaught.tables.hints import hint, words_of
from untaught.tables.table import Column

FEWEST_COLUMNS = 5
MANY_COLUMNS = 20  # so many are of one kind, unless their names say what else they measure
FEWEST_ROWS = 6
MOST_ROWS = 1000
MOST_COLUMNS = 1000
MOST_RATING = 10
MOST_SCORE = 255  # marks and pixels reach a ceiling that is no higher
UNEVEN = 1.5  # the ratio of a high total to a low one, from which totals differ
NEARLY_ALL = 0.8
FOLLOWS = 0.9  # the correlation of the totals with the first principal component


def totals_drive(columns: Sequence[Column]) -> bool:
    """Whether the number `columns` are counts of one kind, and most of what they share is their row's total."""
    if len(columns) < FEWEST_COLUMNS or len(columns[0].values) < FEWEST_ROWS:
        return False
    some = columns[:: -(-len(columns) // MOST_COLUMNS)]
    counts = []
    for column in some:
        values = column.values.gather_every(-(-len(column.values) // MOST_ROWS)).fill_null(0).to_numpy()
        if column.spec.unit or values.min() < 0 or (values % 1).any():
            return False
        counts.append(values)
    cells = np.column_stack(counts)
    return _are_one_kind([column.spec.name for column in some]) and not _are_capped(cells) and _follow_totals(cells)


def _are_one_kind(names: Sequence[str]) -> bool:
    words = Counter(word for name in names for word in set(words_of(name)))
    if any(words[word] >= NEARLY_ALL * len(names) for word in ("n", "num", "count", "counts", "reads", "gene", "otu")):
        return True
    return len(names) >= MANY_COLUMNS and sum(hint(name) == "measure" for name in names) < len(names) / 4


def _are_capped(cells: Matrix) -> bool:
    """Ratings, marks and pixels are whole too, but their level is what they measure."""
    top = cells.max()
    return bool(top <= MOST_RATING or (top <= MOST_SCORE and np.mean(cells.max(axis=0) >= 0.8 * top) > 0.5))


def _follow_totals(cells: Matrix) -> bool:
    cells = cells[cells.any(axis=1)]
    totals = np.log(cells.sum(axis=1))
    if np.ptp(np.quantile(totals, [0.1, 0.9])) < np.log(UNEVEN):
        return False
    logged = np.log1p(cells[:, np.ptp(cells, axis=0) > 0])
    logged -= logged.mean(axis=0)
    logged /= np.linalg.norm(logged, axis=0)
    totals -= totals.mean()
    if np.mean(totals @ logged > 0) < NEARLY_ALL:
        return False
    first = totals
    for _ in range(10):  # power iteration
        first = logged @ (first @ logged)
        first /= np.linalg.norm(first)
    return bool(first @ totals > FOLLOWS * np.linalg.norm(totals))
