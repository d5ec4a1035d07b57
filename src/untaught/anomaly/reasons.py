"""Why a row is unusual, in its columns' own units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from untaught.anomaly.column_names import ColumnNames
from untaught.anomaly.detector import KINDS, Detector, measure
from untaught.anomaly.features import Cells, Fit
from untaught.anomaly.rarity import BLANK
from untaught.anomaly.relations import Relations
from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.progress import stage
from untaught.core.wording import clipped, counted, listed

N_NEAREST = 12  # rows
WORTH_SAYING = 0.5  # evidence; below it, a row's only distinction is its furthest cell
_BLOCK_ROWS = 512
_NUMBER_KINDS = ("clump", "extreme", "relation", "remote", "lone")  # the most telling first
_CATEGORY_KINDS = ("level", "pair")


@dataclass(frozen=True)
class Reason:
    """The test that a row fails most, the columns at fault, and the sentence."""

    kind: str
    columns: tuple[str, ...]
    text: str


def explain(detector: Detector, names: ColumnNames, cells: Cells) -> list[Reason]:
    """A reason for each row. For an ordinary row, that is what comes closest to being one."""
    names = replace(names, categories=cells.categories or names.categories)
    reasons: list[Reason] = []
    with serial_blas(), stage("Explaining", len(cells)) as advance:
        for start in range(0, len(cells), _BLOCK_ROWS):
            block = cells[start : start + _BLOCK_ROWS]
            reasons += map(_Explainer(detector, names, block).reason, range(len(block)))
            advance(len(block))
    return reasons


def telling_columns(detector: Detector, clump: int) -> Indices:
    """The numbers in which a clump lies furthest out."""
    return detector.views.placed[_leading(np.abs(detector.clumps.centres[clump]), 3)]


def _leading(sizes: Vector, most: int) -> Indices:
    order = np.argsort(-sizes, kind="stable")[:most]
    return order[sizes[order] >= sizes.max(initial=0) / 2]


class _Explainer:
    """The reasons of one block of rows."""

    def __init__(self, detector: Detector, names: ColumnNames, cells: Cells) -> None:
        self.detector = detector
        self.views = detector.views
        self.names = names
        self.cells = cells
        self.cell_features = self.views.look(cells)
        self.evidence, self.clumps = detector.evidence(measure(self.views, cells, self.cell_features))

    def reason(self, row: int) -> Reason:
        evidence = dict(zip(KINDS, self.evidence[:, row], strict=True))
        kinds = [
            next((kind for kind in family if evidence[kind] > 1), "") for family in (_NUMBER_KINDS, _CATEGORY_KINDS)
        ]
        kinds = sorted(filter(None, kinds), key=lambda kind: -evidence[kind])
        if not kinds and evidence[best := max(KINDS, key=evidence.__getitem__)] >= WORTH_SAYING:
            kinds = [best]
        found = [getattr(self, f"_{kind}")(row) for kind in kinds] or [self._furthest(row)]
        return Reason(found[0].kind, found[0].columns, ". Also, ".join(each.text for each in found))

    def _extreme(self, row: int) -> Reason:
        columns = np.flatnonzero(
            self.cell_features.cell_excess[row] >= min(self.cell_features.cell_excess[row].max(), 1)
        )
        columns = columns[_leading(self.cell_features.cell_excess[row, columns], 2)]
        texts = [
            self._against_similar(row, column)
            if self.views.relations.explained[column]
            and self.cell_features.even.excess[row, column] > 1
            and len(columns) == 1
            else self._against_most(row, column)
            for column in columns
        ]
        return Reason("extreme", self._sources(columns[:1]), ". Also, ".join(texts))

    def _relation(self, row: int) -> Reason:
        even = self.cell_features.even
        exact = self.cell_features.exact
        sums = self.views.exact
        if exact and sums and exact.excess[row].max() > min(even.excess[row].max(), 1):
            return self._broken_sum(row, exact, sums)
        # Either side of a relation could be the wrong one. Blame the cell whose expected value is the most ordinary.
        suspects = np.flatnonzero(even.excess[row] >= min(0.9 * even.excess[row].max(), 1))
        expected = even.filled[row, suspects] - even.errors[row, suspects]
        column = int(suspects[(expected**2 - even.filled[row, suspects] ** 2).argmin()])
        if self.views.relations.explained[column] or abs(even.filled[row, column]) < 3:
            return Reason("relation", self._sources([column]), self._against_similar(row, column))
        return Reason("extreme", self._sources([column]), self._against_most(row, column))

    def _broken_sum(self, row: int, fit: Fit, sums: Relations) -> Reason:
        """Any term could be the wrong one. Blame the one that needs the least change."""
        suspects = np.flatnonzero(fit.excess[row] >= min(fit.excess[row].max(), 1))
        column = int(suspects[np.abs(fit.errors[row, suspects]).argmin()])
        ends = sums.usual_range(column, fit.filled[row, column] - fit.errors[row, column])
        ends = self.views.straight_scales.invert(column, ends) + self._move(row, column)
        span = self.names.numbers[column].span(ends, estimated=False)
        terms = np.abs(sums.slopes(column))
        others = [self._cell(row, at) for at in np.argsort(-terms)[:3] if terms[at] > 0.02 * terms.max()]
        text = f"{self._cell(row, column)}; similar rows have {span}{_given(others)}"
        return Reason("relation", self._sources([column]), text)

    def _lone(self, row: int) -> Reason:
        place = self.cell_features.placed[row]
        anchors, margins = self._ordinary_anchors
        if len(self.views.placed) == 0:
            return self._furthest(row)
        squares = ((anchors - place) ** 2).sum(axis=1)
        if (others := squares > 1e-9).any():  # the row may be an anchor itself
            anchors = anchors[others]
            margins = margins[others]
            squares = squares[others]
        nearest = anchors[squares.argmin()]
        n_nearest = N_NEAREST if self.views.spacing.n_rows_held else -(-N_NEAREST // FEWEST_SHARING)
        around = np.argsort(((anchors - nearest) ** 2).sum(axis=1), kind="stable")[:n_nearest]
        lows = (anchors[around] - margins[around]).min(axis=0)
        highs = (anchors[around] + margins[around]).max(axis=0)
        leading = _leading(np.maximum(lows - place, place - highs).clip(min=0), 3)
        columns = self.views.placed[leading]
        fences = self.views.fences
        if ((place[leading] < fences.lows[columns]) | (place[leading] > fences.highs[columns])).all():
            # Other odd rows may lie between it and the nearest typical ones, so those are no fair measure.
            return Reason("lone", self._sources(np.sort(columns)), self._against_most(row, *columns))
        spans = [self._span(row, column, lows[at], highs[at]) for at, column in zip(leading, columns, strict=True)]
        text = (
            f"{listed([self._cell(row, column) for column in columns])}; the nearest typical rows have {listed(spans)}"
        )
        return Reason("lone", self._sources(np.sort(columns)), text)

    _remote = _lone

    def _clump(self, row: int) -> Reason:
        clump = self.clumps[row]
        columns = telling_columns(self.detector, clump)
        opening = f"one of a group of {self.detector.clumps.sizes[clump]:,} rows set apart from the rest"
        return Reason("clump", self._sources(columns), f"{opening}: {self._against_most(row, *columns)}")

    def _level(self, row: int) -> Reason:
        rarity = self.views.rarity
        cells = self.cells[row : row + 1]
        column = int(rarity.of_levels(cells.numbers, cells.codes)[1:].argmax())
        if (at := column - len(rarity.shortfalls)) >= 0:
            name = self.names.numbers[rarity.piled[at]]
            text = f"{self._cell(row, rarity.piled[at])}; nearly every row has {name.span(rarity.piles[[at, at]])}"
            return Reason("level", (name.source,), text)
        category = self.names.categories[column]
        code = self.cells.codes[row, column]
        counts = rarity.counts[column]
        if category.is_constant:
            text = f"{clipped(category.source)} is not {clipped(category.levels[0])}, as it was in every earlier row"
            return Reason("level", (category.source,), text)
        seen = (
            f"only {counts[code]:,} of {counted(counts.sum(), 'row')}"
            if code >= 0
            else f"none of {counted(counts.sum(), 'row')}"
        )
        return Reason("level", (category.source,), f"{category.cell(code)}; seen in {seen}")

    def _pair(self, row: int) -> Reason:
        rarity = self.views.rarity
        codes = self.cells.codes[row]
        categories = self.names.categories
        pair = rarity.pairs[int(rarity.of_pairs(codes[None])[1:].argmax())]
        first = categories[pair.first]
        seen = pair.counts[codes[pair.first], codes[pair.second]]
        n_first, n_second = (rarity.counts[at][codes[at]] for at in (pair.first, pair.second))
        expected = f"where chance would give {n_first * (n_second / rarity.counts[pair.first].sum()):,.0f}"
        if pair.second == len(categories):
            rows = f"{seen:,} of {counted(n_second, 'row')} of this {clipped(self.names.within or '')}"
            return Reason("habit", (first.source,), f"{first.cell(codes[pair.first])}; seen in {rows}, {expected}")
        second = categories[pair.second]
        cells = f"{first.cell(codes[pair.first])} with {second.cell(codes[pair.second])}"
        return Reason("pair", (first.source, second.source), f"{cells}; seen in {counted(seen, 'row')}, {expected}")

    def _furthest(self, row: int) -> Reason:
        sizes = (
            np.abs(self.cell_features.even.filled[row, : len(self.names.numbers)]) * ~self.cell_features.missing[row]
        )
        if sizes.any():
            columns = _leading(sizes, 2)
            return Reason("overall", self._sources(np.sort(columns)), self._against_most(row, *columns))
        categories = self.names.categories
        codes = self.cells.codes[row]
        counts = self.views.rarity.counts
        if filled := [at for at in range(len(categories)) if codes[at] != BLANK and not categories[at].is_constant]:
            column = min(filled, key=lambda at: counts[at][codes[at]] * (codes[at] >= 0))
            seen = counts[column][codes[column]] * (codes[column] >= 0)
            text = (
                f"{categories[column].cell(codes[column])}; seen in {seen:,} of {counted(counts[column].sum(), 'row')}"
            )
            return Reason("overall", (categories[column].source,), text)
        return Reason("overall", (), "no cell stands out")

    def _against_most(self, row: int, *columns: int) -> str:
        fences = self.views.fences
        spans = [self._span(row, column, fences.lows[column], fences.highs[column]) for column in columns]
        whose = f"most rows of this {clipped(self.names.within or '')}" if self._has_history(row) else "most rows"
        return f"{listed([self._cell(row, column) for column in columns])}; {whose} have {listed(spans)}"

    def _against_similar(self, row: int, column: int) -> str:
        relations = self.views.relations
        fit = self.cell_features.even
        expected = fit.filled[row, column] - fit.errors[row, column]
        n_numbers = len(self.names.numbers)
        span = self._span(row, column, *relations.usual_range(column, expected))
        # The cells that matter are those that the column depends on, and those that move this row's expectation.
        centred = fit.filled[row] - relations.gaussian.means
        pulls = np.abs(relations.slopes(column)) * np.hypot(centred, np.arange(len(centred)) < n_numbers)
        others = [self._cell(row, at) for at in _leading(pulls, 2) if pulls[at] > 0.1]
        return f"{self._cell(row, column)}; similar rows have {span}{_given(others)}"

    def _cell(self, row: int, column: int) -> str:
        """A number or, past the numbers, the category that an indicator stands for."""
        if (at := column - len(self.names.numbers)) >= 0:
            category = self.views.layout.indicators[at, 0]
            return self.names.categories[category].cell(self.cells.codes[row, category])
        name = self.names.numbers[column]
        value = float(self.cells.numbers[row, column]) + self._move(row, column)
        return f"no {clipped(name.source)}" if np.isnan(value) else name.cell(value)

    def _span(self, row: int, column: int, low: float, high: float) -> str:
        layout = self.views.layout
        ends = np.array([low, high], np.float64)
        if history := layout.history:
            place = history.places(self.cells.codes[row, -1])
            ends = history.centres[place, column] + ends * history.spreads[place, column]
        return self._printed(row, column, layout.scales.invert(column, ends))

    def _printed(self, row: int, column: int, ends: Vector) -> str:
        name = self.names.numbers[column]
        return name.span(ends.clip(name.least, name.most) + self._move(row, column), estimated=False)

    def _move(self, row: int, column: int) -> float:
        return 0.0 if self.cells.moves is None else float(self.cells.moves[row, column])

    def _has_history(self, row: int) -> bool:
        history = self.views.layout.history
        return history is not None and int(history.places(self.cells.codes[row, -1])) < len(history.centres) - 1

    def _sources(self, columns: Indices | list[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.names.numbers[column].source for column in columns))

    @cached_property
    def _ordinary_anchors(self) -> tuple[Matrix, Matrix]:
        """The anchors that have near neighbours, and the standard deviation of each one's rows in a column."""
        spacing = self.views.spacing
        spreads = np.zeros(len(spacing.anchors)) if spacing.spreads is None else spacing.spreads
        reaches = np.maximum(spacing.marks[:, 1], spreads[spacing.pick] * np.sqrt(2))
        ordinary = np.unique(spacing.pick[reaches <= np.quantile(reaches, 0.95)])
        return spacing.anchors[ordinary], spreads[ordinary, None] / np.sqrt(spacing.anchors.shape[1])


def _given(cells: list[str]) -> str:
    return f", given {listed(list(dict.fromkeys(cells)))}" if cells else ""
