"""What the training rows were like, as a few counts for each column, and the same counts for new rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING, shared_in
from untaught.core.pool import run_blocks
from untaught.core.sorted_columns import SortedColumns, by_columns
from untaught.core.stored import are_finite, is_within
from untaught.features.block_coders import VectorCoder
from untaught.features.coders import measurements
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
        columns = [table.column(name) for name in self.columns]
        numbered = _numbered(columns)
        edges = self.edges[numbered].T

        def figures(ordered: SortedColumns, own: slice) -> Array:
            return np.vstack([_count_numbers(ordered, edges[:, own]), _quantiles(ordered, SKETCH_SHARES)])

        values = [_values(columns[at], self.centres[at] if self.centres else NO_CENTRE) for at in numbered]
        if numbered:
            counts[numbered], sketches[numbered] = np.hsplit(by_columns(figures, values).T, [counts.shape[1]])

        def count(at: int, _: int) -> dict[str, int]:
            if not (column := columns[at]).spec.has_labels:
                return {}
            found = column.label_counts()
            unseen = {level: found[level] for level in found.keys() - column.spec.levels}
            counts[at] = _count_levels(column, found, self.levels[at], sum(unseen.values()))
            return _commonest(unseen)

        unseen = tuple(run_blocks(count, len(counts)))
        return BinCounts(table.n_rows, _with_blanks(counts, columns, numbered), sketches, unseen)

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
            found = column.label_counts(FEWEST_SHARING)
            shared = sorted((-count, level) for level, count in found.items())
            common = tuple(level for _, level in shared[:N_MARKS])
            counts[at] = _count_levels(column, found, common, int((column.tally["count"] == 1).sum()))
        levels.append(common)
    if numbered := _numbered(columns):
        figures = by_columns(_marked, [_values(columns[at], centres[at], are_own=True) for at in numbered])
        edges[numbered], landmarks[numbered], counts[numbered] = np.hsplit(figures.T, [N_MARKS, -counts.shape[1]])
    counts = _with_blanks(counts, columns, numbered)
    names = tuple(column.spec.name for column in columns)
    kept = tuple(centres) if any(map(len, centres)) else ()
    return Baseline(names, edges, tuple(levels), table.n_rows, counts, landmarks, centres=kept)


def _numbered(columns: Sequence[Column]) -> list[int]:
    return [at for at, column in enumerate(columns) if not column.spec.has_labels]


def _values(column: Column, centre: Vector, *, are_own: bool = False) -> Vector:
    """A number or NaN for each row."""
    if column.spec.role == "vector":
        n_filled = column.values.count()
        # Rows lie nearer to their own mean than new ones will.
        stretch = np.sqrt((n_filled + 1) / max(n_filled - 1, 1)) if are_own else 1.0
        distances = np.linalg.norm(np.nan_to_num(measurements(column) - centre), axis=1) * stretch
        return np.where(column.values.is_null().to_numpy(), np.nan, distances)
    if column.spec.role == "text":
        return column.values.str.len_chars().cast(pl.Float64).to_numpy()
    return measurements(column)


def _marked(ordered: SortedColumns, _: slice) -> Array:
    """The edges, the landmarks and the counts of training columns."""
    inner = _quantiles(ordered, EDGE_SHARES)
    lowest, highest = shared_in(ordered, np.array([[0], [1]]) * (ordered.counts - 1).clip(min=0))
    margins = inner[-1] / 4 - inner[0] / 4
    edges = np.vstack([np.nextafter(lowest - margins, -np.inf), inner, highest + margins]) * (ordered.counts > 0)
    return np.vstack([edges, _quantiles(ordered, SKETCH_SHARES[LANDMARKS]), _count_numbers(ordered, edges)])


def _quantiles(ordered: SortedColumns, shares: Vector) -> Matrix:
    return shared_in(ordered, (shares[:, None] * ordered.counts).astype(np.int64))


def _count_numbers(ordered: SortedColumns, edges: Matrix) -> Indices:
    """All cells without a number count as odd, until `_with_blanks` has told the blank ones from them."""
    n_odd = ordered.n_rows - ordered.counts
    return np.vstack([np.zeros_like(n_odd), n_odd, ordered.n_below(edges, or_equal=True)])


def _with_blanks(counts: Indices, columns: Sequence[Column], numbered: list[int]) -> Indices:
    counts[numbered, BLANK] = [columns[at].values.null_count() for at in numbered]
    counts[numbered, ODD] -= counts[numbered, BLANK]
    return counts


def _count_levels(column: Column, found: dict[str, int], levels: Sequence[str], n_odd: int) -> list[int]:
    marks = [found.get(level, 0) for level in levels]
    return [column.values.null_count(), min(n_odd, len(column.values)), *marks, *[0] * (N_MARKS - len(levels))]


def _commonest(counts: Mapping[str, int]) -> dict[str, int]:
    """Ties go by name, so that the order does not depend on the batches."""
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:MOST_UNSEEN])
