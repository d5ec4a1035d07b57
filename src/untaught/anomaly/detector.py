"""One score from views with different blind spots.

Seven tests each look for one kind of anomaly, and give evidence that passes 1 where ordinary rows end. A row is
flagged if any does. Four broad views, averaged, order the rows that the tests do not tell apart.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from untaught.anomaly.features import CellFeatures, Cells, Views, fit_views
from untaught.anomaly.micro_clusters import LEAST_RATIO, NO_CLUMPS, Clumps, find_clumps
from untaught.anomaly.novelty import with_limit
from untaught.anomaly.ranking import ScoreBlend, fit_blend
from untaught.anomaly.rarity import RARE_SHARE, RARE_SHARE_IN_LOG, TIMES_RARER, RareScale, fit_rare_scale
from untaught.anomaly.threshold import TailRule
from untaught.core.arrays import Array, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.pool import run_blocks, run_rows, run_tasks
from untaught.core.seeds import Seed, generator
from untaught.core.sorted_columns import sorted_median

KINDS = ("extreme", "relation", "lone", "remote", "level", "pair", "clump")
THRESHOLD = 1.0
HINT = 0.6  # evidence below this is what ordinary rows show
HINT_WORTH = 3.0  # what evidence of 1 adds, in standard deviations of the broad views
FEWEST_ROWS = 10  # with fewer, nothing can be called unusual
# groups of 8, 64 and 256 anchors
_COARSE = 0
_MIDDLE = 3
_FINE = 5


@dataclass(frozen=True)
class Measures:
    """Raw figures for some rows, a column for each row."""

    tests: Matrix  # for the first six of KINDS
    broad: Matrix
    reach: Matrix  # the coarse and the fine distance to other rows
    placed: Matrix
    complete: Array  # whether the row has every number that distances use

    def __getitem__(self, rows: slice) -> "Measures":
        return Measures(*(figures[..., rows] for figures in vars(self).values()))


@dataclass(frozen=True)
class Detector:
    """Everything is frozen at fit, so a row's score never depends on its batch."""

    views: Views
    usual: Vector  # by test that has a tail: the typical figure, and the highest ordinary one
    limits: Vector
    rare_levels: RareScale
    rare_pairs: RareScale
    clumps: Clumps
    blend: ScoreBlend

    @property
    def trusted(self) -> Array:
        """The tests whose near misses count in the ranking: those by cell only where the cells' tails are a bell's."""
        return np.array([*(self.limits[:2] <= 1.05), False, False, True, True, True])

    def score(self, cells: Cells) -> Vector:
        """Higher for a stranger row, and above `THRESHOLD` for one to flag."""

        def work(start: int, stop: int, _: int) -> Vector:
            block = cells[start:stop]
            return self.weigh(measure(self.views, block, self.views.look(block)))[0]

        with serial_blas():
            return np.concatenate(run_rows(work, len(cells), self.views.block_rows, "Scoring rows"))

    def evidence(self, measures: Measures) -> tuple[Matrix, Labels]:
        """A row for each of `KINDS`, and each row's clump."""
        tails = (measures.tests[:4] - self.usual[:, None]) / (self.limits - self.usual)[:, None]
        if self.views.novelty:
            tails[3] = np.maximum(tails[3], measures.broad[-2] / self.views.novelty.limit)
        tails[2:] *= measures.complete  # a filled cell may put its row where no real one lies
        members = np.where(measures.complete, self.clumps.members(measures.placed.T), -1)
        apart = np.append(1.5 + np.log(self.clumps.ratios / LEAST_RATIO), 0)[members]
        rare = self.rare_levels.evidence(measures.tests[4]), self.rare_pairs.evidence(measures.tests[5])
        return np.vstack([tails, *rare, apart]), members

    def weigh(self, measures: Measures) -> tuple[Vector, Labels]:
        """The scores of measured rows, and their clumps."""
        by_kind, members = self.evidence(measures)
        evidence = by_kind.max(axis=0)
        hint = by_kind[self.trusted].max(axis=0)
        hinted = HINT_WORTH * ((hint - HINT) / (1 - HINT)).clip(0, 1) + np.log(evidence.clip(min=1))
        strangeness = self.blend.strangeness(measures.broad) + hinted
        shifted = (strangeness - 3) / 3
        rising = shifted + np.sqrt(shifted * shifted + 1)  # exp(arcsinh): above 0, and in the same order
        return np.where(evidence > 1, THRESHOLD + rising / 4, THRESHOLD * rising / (1 + rising)), members


@dataclass(frozen=True)
class Detection:
    """For each training row, its score and its clump or -1; and the model."""

    scores: Vector
    clumps: Labels
    model: Detector


def detect(
    cells: Cells,
    *,
    keyed: bool = False,
    clock: int | None = None,
    weights: Vector | None = None,
    timed: Array | None = None,
    clean: bool = False,
    seed: Seed = None,
    n_rows: int | None = None,
) -> Detection:
    """Fit every view and score the same rows.

    With `keyed`, the last column of codes says whose row it is, and the number `clock` is its date in days. `weights`,
    for the numbers and then the categories, count in the broad views' distances: they move rows in the ranking.
    Numbers that are `timed` follow time, so no level of theirs is odd. Rows that are `clean` are known to be good.
    Where `cells` are a sample, `n_rows` are those of the whole table, which reach further by chance.
    """
    random = generator(seed)
    n_rows = n_rows or len(cells)
    with serial_blas():
        views = fit_views(
            cells, random, keyed=keyed, clock=clock, weights=weights, timed=timed, clean=clean, n_scored=n_rows
        )
        measures = _measure_all(views, cells)
    tests, broad, reach, placed, complete = vars(measures).values()
    whole = slice(None) if complete.all() else complete
    is_log = keyed and clock is not None
    rare_share = np.clip(2 * FEWEST_SHARING / len(cells), RARE_SHARE_IN_LOG, RARE_SHARE) if is_log else RARE_SHARE
    is_timed = timed is not None and timed.any()
    grain = _grain(views)

    def fit_clumps() -> Clumps:
        if clean or is_timed:
            return NO_CLUMPS
        return find_clumps(placed[:, whole].T, reach[0, whole], reach[1, whole], grain, random)

    (usual, limits), clumps, rare_levels, rare_pairs, blend = run_tasks(
        [
            partial(_calibrate, [tests[0], tests[1], tests[2, whole], tests[3, whole]], n_rows, len(placed), grain),
            fit_clumps,
            partial(fit_rare_scale, tests[4], rare_share),
            partial(fit_rare_scale, tests[5], rare_share),
            partial(fit_blend, broad),
        ]
    )
    if is_timed:  # a row of another time is far from the rest, and so are those around it
        limits[2:] = np.inf
    detector = Detector(views, usual, limits, rare_levels, rare_pairs, clumps, blend)
    if clean:
        detector = _vouched_for(detector, tests, broad)
    weighed = run_rows(lambda start, stop, _: detector.weigh(measures[start:stop]), len(cells), views.block_rows)
    scores, members = (np.concatenate(each) for each in zip(*weighed, strict=True))
    return Detection(scores, members, detector)


def _measure_all(views: Views, cells: Cells) -> Measures:
    """Each block writes its own part, so that no figure is held twice."""
    first = measure(views, cells[:1], views.look(cells[:1]))
    whole = [np.empty((*figures.shape[:-1], len(cells)), figures.dtype) for figures in vars(first).values()]

    def work(start: int, stop: int, _: int) -> None:
        block = cells[start:stop]
        for target, figures in zip(whole, vars(measure(views, block, views.look(block))).values(), strict=True):
            target[..., start:stop] = figures

    run_rows(work, len(cells), views.block_rows, "Looking for unusual rows")
    return Measures(*whole)


def _vouched_for(detector: Detector, tests: Matrix, broad: Matrix) -> Detector:
    """With every limit past the figures of these rows, which are known to be good."""
    highest = 1.001 * tests.max(axis=1)
    levels, pairs = (
        replace(scale, common=max(scale.common, float(most - np.log(TIMES_RARER))))
        for scale, most in zip((detector.rare_levels, detector.rare_pairs), highest[4:], strict=True)
    )
    novelty = detector.views.novelty
    return replace(
        detector,
        views=replace(detector.views, novelty=novelty and with_limit(novelty, broad[-2])),
        limits=np.maximum(detector.limits, highest[:4]),
        rare_levels=levels,
        rare_pairs=pairs,
    )


def measure(views: Views, cells: Cells, cell_features: CellFeatures) -> Measures:
    """Take every figure of one block of rows."""
    gaps = views.spacing.gaps(cell_features.placed)
    # Among counts, or copies of a few rows, the nearest row is usually at 0 and one step from it is nothing.
    cushion = _grain(views) + 0.05
    tests = [
        cell_features.cell_excess.max(axis=1, initial=0),
        np.max([fit.excess.max(axis=1, initial=0) for fit in (cell_features.even, cell_features.exact) if fit], axis=0),
        (gaps.by_size[:, _FINE] + cushion) / (gaps.around + cushion),
        gaps.by_size[:, _MIDDLE],
        views.rarity.of_levels(cells.numbers, cells.codes).max(axis=0),
        views.rarity.of_pairs(cells.codes).max(axis=0),
    ]
    indicators = cell_features.even.filled[:, cells.numbers.shape[1] :]
    broad = views.broad.figures(cell_features.straight, indicators)
    if views.novelty:
        broad = np.vstack([broad, views.novelty.distances(np.hstack([cell_features.straight, indicators]))])
    return Measures(
        np.array(tests),
        broad,
        gaps.by_size.T[[_COARSE, _FINE]].astype(np.float32),
        cell_features.placed.T.astype(np.float32),
        np.logical_not(cell_features.missing.T[views.placed].any(axis=0)),
    )


def _grain(views: Views) -> float:
    return float(views.layout.grains[views.placed].max(initial=0))


def _calibrate(figures: list[Vector], n_rows: int, n_columns: int, grain: float) -> tuple[Vector, Vector]:
    """The typical and the highest ordinary figure of the four tests that have a tail."""
    ordered = run_blocks(lambda test, _: np.sort(figures[test]), len(figures))
    usual = np.array([sorted_median(each) if len(each) else 0.0 for each in ordered])
    steps = 6 + max(np.log(n_rows / 2000), 0) / 2  # more rows reach further by chance
    by_row = TailRule(steps - 2, steps + 2, curved=True, floor_slack=0.25)
    by_cell = replace(by_row, certain=steps, ordinary_share=0.94)  # more rows than that, far out, are a segment
    # Distances vary less in more columns.
    lone = (3 + 4 / n_columns**2) * max(usual[2], 1)
    remote = usual[3] + max(2.2 * usual[3] / np.sqrt(n_columns), 3 * grain, 2.2 / n_columns**2)
    floors = 1.0, 1.0, lone, remote
    rules = by_cell, by_cell, by_row, by_row
    limits = [
        rule.threshold_of_sorted(each, floor) if len(each) >= FEWEST_ROWS else np.inf
        for rule, each, floor in zip(rules, ordered, floors, strict=True)
    ]
    return usual, np.maximum(limits, 1.1 * usual)
