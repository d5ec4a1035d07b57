"""Every way of looking at a row, fitted on a sample and applied a block of rows at a time."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.anomaly.column_names import CategoryName
from untaught.anomaly.fences import Fences, fit_fences
from untaught.anomaly.novelty import Novelty, fit_novelty
from untaught.anomaly.per_entity import EntityHistory, fit_history, without_bursts
from untaught.anomaly.power_transform import Scales, fit_scales
from untaught.anomaly.ranking import BroadViews, Effort, fit_broad_views
from untaught.anomaly.rarity import Rarity, fit_rarity
from untaught.anomaly.relations import Relations, fit_relations
from untaught.anomaly.sampled_knn import FARTHEST, Spacing, fit_local_spacing
from untaught.core.arrays import Array, Indices, Matrix, Vector, as_slice
from untaught.core.disclosure import FEWEST_SHARING

SAMPLE_ROWS = 8192
SAMPLE_CELLS = 2**20
# By the fewest cells of a table. On the public sets, the least effort costs 0.002 of ROC-AUC against the middle one.
EFFORTS = {0: Effort(240, 9, 7), 2**19: Effort(80, 3, 5), 2**21: Effort(32, 1, 2)}
MOST_INDICATORS = 12  # for one category
MOST_MISSING = 0.3  # a column with more has no say in distances
EXACT_WITHIN = 0.1  # standard deviations


@dataclass(frozen=True)
class Cells:
    """Rows to judge.

    Attributes:
        numbers: NaN where missing.
        codes: A column for each category: 0 for its most common level, and -1 for one never seen. Where rows are
            compared within an owner, the owner is the last column.
        categories: Their names, where the model has only a hash for some level that these rows show.
        moves: By row and number, the days by which a later date was moved back. Reasons give the true one.
    """

    numbers: Matrix
    codes: Array
    categories: tuple[CategoryName, ...] = ()
    moves: Matrix | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | Indices) -> "Cells":
        moves = None if self.moves is None else self.moves[rows]
        return Cells(self.numbers[rows], self.codes[rows], self.categories, moves)


@dataclass(frozen=True)
class CellCoding:
    """How cells become coordinates."""

    scales: Scales
    history: EntityHistory | None
    indicators: Array  # a row for each: the column of codes, and the level

    @property
    def grains(self) -> Vector:
        """By number, the least difference that means anything."""
        return (self.history or self.scales).grains

    def even(self, cells: Cells) -> Matrix:
        """The numbers in standard deviations, with NaN where missing, and then the indicators."""
        even = self.scales.apply(cells.numbers)
        if self.history:
            even = self.history.relative(even, cells.codes[:, -1])
        if len(self.indicators) == 0:
            return even
        return np.concatenate([even.T, cells.codes.T[self.indicators[:, 0]] == self.indicators[:, 1:]]).T

    def straight(self, cells: Cells, filled: Matrix, missing: Array) -> Matrix:
        """The numbers with their skew left in, and with the values that `filled` has for missing ones."""
        if self.history:
            return filled[:, : missing.shape[1]]
        numbers = np.array(cells.numbers, np.float64, order="F")
        for column in np.flatnonzero(missing.any(axis=0)):
            numbers[missing[:, column], column] = self.scales.invert(
                column, filled[missing[:, column], column].clip(-6, 6)
            )
        return numbers


@dataclass(frozen=True)
class Fit:
    """How some rows fit a set of relations."""

    filled: Matrix  # the numbers, with missing ones filled, and then the indicators
    errors: Matrix
    excess: Matrix  # of each error over its fence


@dataclass(frozen=True)
class CellFeatures:
    """What the views that go cell by cell see of some rows."""

    missing: Array
    cell_excess: Matrix
    even: Fit
    exact: Fit | None
    straight: Matrix  # the numbers, scaled and filled, with their skew left in
    placed: Matrix  # the even numbers that have a say in distances


@dataclass(frozen=True)
class Views:
    """The fitted views. `exact` holds sums, such as net + tax = total, which the evening of skewed columns bends."""

    layout: CellCoding
    fences: Fences
    relations: Relations
    straight_scales: Scales
    exact: Relations | None
    rarity: Rarity
    placed: Indices
    spacing: Spacing
    broad: BroadViews
    novelty: Novelty | None = None

    @property
    def block_rows(self) -> int:
        """How many rows to look at in one go."""
        return min(self.spacing.block_rows, self.broad.ranged.block_rows, SAMPLE_ROWS)

    @property
    def n_rows_held(self) -> int:
        """The rows that are part of an owner's history, which says what that one card or user is like."""
        return int(self.rarity.counts[-1].sum()) if self.layout.history else 0

    def look(self, cells: Cells) -> CellFeatures:
        """Look at a block of rows."""
        n_numbers = cells.numbers.shape[1]
        cells = replace(cells, numbers=np.asfortranarray(cells.numbers))
        even = self.layout.even(cells)
        missing = np.isnan(even[:, :n_numbers])
        cell_excess = self.fences.excess(even[:, :n_numbers])
        fit = _fit_to(self.relations, even, missing)
        exact = None
        straight = self.straight_scales.apply(self.layout.straight(cells, even, missing))
        if self.exact:
            exact = _fit_to(self.exact, np.where(missing, np.nan, straight), missing)
            # Larger amounts are off by more.
            size = np.abs(exact.filled).max(axis=1, keepdims=True)
            exact.excess[:] *= _is_exact(self.exact) / np.hypot(1, size / 2)
        return CellFeatures(missing, cell_excess, fit, exact, straight, _placed(even, self.placed))


def fit_views(
    cells: Cells,
    random: np.random.Generator,
    *,
    keyed: bool,
    clock: int | None,
    weights: Vector | None,
    timed: Array | None,
    clean: bool,
    n_scored: int,
) -> Views:
    """Counts and histories come from every row, and the rest from a sample. Fences allow for `n_scored` rows."""
    n_rows, n_numbers = cells.numbers.shape
    sample_size = max(min(SAMPLE_ROWS, SAMPLE_CELLS // max(n_numbers, 1)), 2048)
    sample = cells[np.sort(random.choice(n_rows, min(n_rows, sample_size), replace=False))]
    scales = fit_scales(sample.numbers)
    rarity = fit_rarity(cells.numbers, cells.codes, keyed=keyed)
    history = None
    if keyed:
        owners = cells.codes[:, -1]
        owners = owners if clock is None else without_bursts(owners, cells.numbers[:, clock], random)
        even = scales.apply(cells.numbers)
        if clock is not None:
            even[:, clock] = np.nan  # an owner has no usual date
        history = fit_history(even, owners, scales.grains)
    layout = CellCoding(scales, history, _indicators(rarity))
    even = layout.even(sample)
    missing = np.isnan(even[:, :n_numbers])
    fences = fit_fences(even[:, :n_numbers], layout.grains, n_scored)
    relations = fit_relations(even, layout.grains, n_scored)
    timed = np.zeros(n_numbers, bool) if timed is None else timed
    fences = fences.widened(np.where(timed, np.inf, 1))
    if timed.any():  # a line between evened columns does not hold once a trend has left their range
        relations = replace(relations, fences=relations.fences.widened(np.inf))
    relations.fill(even)
    numbers = layout.straight(sample, even, missing)
    straight_scales = fit_scales(numbers, may_bend=False)
    straight = straight_scales.apply(numbers)
    del numbers, sample  # in a wide table, each is as large as the table
    exact = None
    if not keyed and (((scales.powers != 1) | timed) & relations.explained).any():
        found = fit_relations(np.where(missing, np.nan, straight), np.zeros(n_numbers), n_scored)
        exact = found if _is_exact(found).any() else None
    placed = np.flatnonzero(missing.mean(axis=0) <= MOST_MISSING)
    sources = np.append(np.arange(n_numbers), n_numbers + layout.indicators[:, 0])
    says = np.ones(len(sources)) if weights is None else weights[sources]
    effort = EFFORTS[max(fewest for fewest in EFFORTS if fewest <= n_scored * len(sources))]
    spacing = fit_local_spacing(_placed(even, placed), effort.n_local_runs, random)
    broad = fit_broad_views(straight, even[:, n_numbers:], straight_scales.grains, says, effort, random)
    novelty = None
    if clean and not timed.any():
        novelty = fit_novelty(np.hstack([straight, even[:, n_numbers:]]), random)
    return Views(layout, fences, relations, straight_scales, exact, rarity, placed, spacing, broad, novelty)


def _fit_to(relations: Relations, rows: Matrix, missing: Array) -> Fit:
    """Fills `rows` in place."""
    if missing.any():
        relations.fill(rows)
    errors = relations.errors(rows)
    return Fit(rows, errors, relations.fences.excess(np.where(missing, np.nan, errors) if missing.any() else errors))


def _is_exact(relations: Relations) -> Array:
    """Which columns the others all but fix. A column that hardly varies is not one of them."""
    width = relations.fences.highs - relations.fences.lows
    return (width < EXACT_WITHIN) & relations.explained


def _indicators(rarity: Rarity) -> Array:
    """For the common levels of each category. Of two levels one says it all, and a single one says nothing."""
    found = [
        (column, level)
        for column, counts in enumerate(rarity.counts[: len(rarity.shortfalls)])
        for level in range(len(counts) <= 2, min(len(counts), MOST_INDICATORS))
        if counts[level] >= FEWEST_SHARING
    ]
    return np.array(found, np.int64).reshape(-1, 2)


def _placed(filled: Matrix, columns: Indices) -> Matrix:
    return filled.T[as_slice(columns)].T.clip(-FARTHEST, FARTHEST) if len(columns) else np.zeros((len(filled), 1))
