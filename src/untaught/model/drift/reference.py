"""What the training rows were like, as a few counts for each column, and the same counts for new rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING, shared_at
from untaught.core.pool import run_blocks
from untaught.core.stored import are_finite, is_within
from untaught.features.block_coders import VectorCoder
from untaught.features.encoding import measurements
from untaught.tables.table import Column, ColumnSpec, Table

# the places of a column's counts
BLANK = 0
ODD = 1
FIRST_MARK = 2
EDGE_SHARES = np.array([0.01, *np.linspace(0.05, 0.95, 19), 0.99])
N_MARKS = len(EDGE_SHARES) + 2  # and a fence beyond each end
SKETCH_SHARES = (np.arange(50) + 0.5) / 50
LANDMARKS = [2, 12, 25, 37, 47]  # of a sketch: about 5%, 25%, 50%, 75% and 95%
MOST_UNSEEN = 1000  # levels of a column that are counted by name
NO_CENTRE = np.empty(0)


@dataclass(frozen=True)
class BinCounts:
    """A row for each column. Those of two batches add up, and the counts are then exactly those of the whole.

    Attributes:
        counts: The blank cells; the odd ones, which are stand-ins or unseen levels; and then, for each mark, the
            numbers up to that edge or the cells of that level.
        sketches: Quantiles of the numbers. They only put a change into words, and are approximate once added.
        unseen: The cells of each unseen level, the commonest first.
    """

    n_rows: int
    counts: Indices
    sketches: Matrix
    unseen: tuple[dict[str, int], ...]

    @property
    def n_numbers(self) -> Indices:
        """For a column of numbers, how many cells hold one."""
        return self.n_rows - self.counts[:, BLANK] - self.counts[:, ODD]

    def __add__(self, other: "BinCounts") -> "BinCounts":
        values = np.hstack([self.sketches, other.sketches])
        weights = np.repeat(np.column_stack([self.n_numbers, other.n_numbers]), len(SKETCH_SHARES), axis=1)
        order = np.argsort(values, axis=1)
        reached = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
        places = [np.searchsorted(own, SKETCH_SHARES * own[-1]) for own in reached]
        sketches = np.array([own[ranks[at]] for own, ranks, at in zip(values, order, places, strict=True)])
        unseen = tuple(
            _commonest(Counter(own) + Counter(more)) for own, more in zip(self.unseen, other.unseen, strict=True)
        )
        return BinCounts(
            self.n_rows + other.n_rows, self.counts + other.counts, sketches.reshape(self.sketches.shape), unseen
        )


@dataclass(frozen=True)
class Baseline:
    """The marks of each used column, and the training rows' counts. A text counts by its length, and a vector
    by its distance from its column's row of `centres`.

    The odd cells of a category are here those whose level came only once, which is how often a new row will have an
    unseen one (Good and Turing's estimate).
    """

    columns: tuple[str, ...]
    edges: Matrix
    levels: tuple[tuple[str, ...], ...]
    n_rows: int
    counts: Indices
    landmarks: Matrix
    n_flagged: int = 0
    centres: tuple[Vector, ...] = ()

    SHAPES = "columns:c edges:cm levels:c counts:cn landmarks:cl"

    def census(self, table: Table) -> BinCounts:
        """The counts for new rows."""
        counts = np.zeros_like(self.counts)
        sketches = np.zeros((len(counts), len(SKETCH_SHARES)))

        def count(at: int, _: int) -> dict[str, int]:
            if not (column := table.column(self.columns[at])).spec.has_labels:
                ordered = _ordered(column, self.centres[at] if self.centres else NO_CENTRE)
                counts[at], sketches[at] = _count_numbers(column, ordered, self.edges[at])
                return {}
            found = column.label_counts()
            unseen = {level: found[level] for level in found.keys() - column.spec.levels}
            counts[at] = _count_levels(column, found, self.levels[at], sum(unseen.values()))
            return _commonest(unseen)

        return BinCounts(table.n_rows, counts, sketches, tuple(run_blocks(count, len(counts))))

    def is_sound(self) -> bool:
        has_centres = len(self.centres) in (0, len(self.columns))
        return (
            has_centres and self.n_rows > 0 and is_within(self.counts, self.n_rows + 1) and are_finite(self.landmarks)
        )


def baseline_of(table: Table, specs: Sequence[ColumnSpec]) -> Baseline:
    """For the columns that `specs` use."""
    columns = [table.column(spec.name) for spec in specs if spec.role not in ("ignored", "image")]
    edges = np.zeros((len(columns), N_MARKS))
    counts = np.zeros((len(columns), FIRST_MARK + N_MARKS), np.int64)
    landmarks = np.zeros((len(columns), len(LANDMARKS)))
    levels = []
    centres = [VectorCoder.fit(each, 1.0).centre if each.spec.role == "vector" else NO_CENTRE for each in columns]
    for at, column in enumerate(columns):
        common = ()
        if column.spec.has_labels:
            found = column.label_counts()
            shared = sorted((-count, level) for level, count in found.items() if count >= FEWEST_SHARING)
            common = tuple(level for _, level in shared[:N_MARKS])
            counts[at] = _count_levels(column, found, common, sum(count == 1 for count in found.values()))
        elif len(ordered := _ordered(column, centres[at], are_own=True)):
            inner = _quantiles(ordered, EDGE_SHARES)
            lowest, highest = shared_at(ordered, [0, -1])
            margin = inner[-1] / 4 - inner[0] / 4
            edges[at] = np.nextafter(lowest - margin, -np.inf), *inner, highest + margin
            counts[at], sketch = _count_numbers(column, ordered, edges[at])
            landmarks[at] = sketch[LANDMARKS]
        else:
            counts[at] = _count_numbers(column, ordered, edges[at])[0]
        levels.append(common)
    names = tuple(column.spec.name for column in columns)
    kept = tuple(centres) if any(map(len, centres)) else ()
    return Baseline(names, edges, tuple(levels), table.n_rows, counts, landmarks, centres=kept)


def _ordered(column: Column, centre: Vector, *, are_own: bool = False) -> Vector:
    if column.spec.role == "vector":
        offsets = np.nan_to_num(measurements(column)[column.values.is_not_null().to_numpy()] - centre)
        # Rows lie nearer to their own mean than new ones will.
        stretch = np.sqrt((len(offsets) + 1) / max(len(offsets) - 1, 1)) if are_own else 1.0
        return np.sort(np.linalg.norm(offsets, axis=1)) * stretch
    if column.spec.role == "text":
        return np.sort(column.values.str.len_chars().drop_nulls().cast(pl.Float64).to_numpy())
    ordered = np.sort(measurements(column))
    return ordered[: np.searchsorted(ordered, np.nan)]


def _quantiles(ordered: Vector, shares: Vector) -> Vector:
    return shared_at(ordered, (shares * len(ordered)).astype(np.int64)) if len(ordered) else np.zeros(len(shares))


def _count_numbers(column: Column, ordered: Vector, edges: Vector) -> tuple[Indices, Vector]:
    n_blank = column.values.null_count()
    odd = [n_blank, len(column.values) - n_blank - len(ordered)]
    return np.concatenate([odd, np.searchsorted(ordered, edges, "right")]), _quantiles(ordered, SKETCH_SHARES)


def _count_levels(column: Column, found: dict[str, int], levels: Sequence[str], n_odd: int) -> list[int]:
    marks = [found.get(level, 0) for level in levels]
    return [column.values.null_count(), min(n_odd, len(column.values)), *marks, *[0] * (N_MARKS - len(levels))]


def _commonest(counts: Mapping[str, int]) -> dict[str, int]:
    """Ties go by name, so that the order does not depend on the batches."""
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:MOST_UNSEEN])
