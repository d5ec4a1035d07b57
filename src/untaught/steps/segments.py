"""Segments: slices to work with, cut inside the groups by k-means. They claim nothing about gaps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import NOISE, Indices, Labels, Matrix
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import OptionError, require_count
from untaught.core.messages import option
from untaught.core.order import rank_labels, unchanged_ranks
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.stored import is_within
from untaught.core.wording import counted
from untaught.findings.groups import SegmentBorders
from untaught.metrics.clusters import members_of
from untaught.steps.cutting import Cut, cut_segments, fitted_rows
from untaught.steps.draft import Draft
from untaught.tables.table import Table
from untaught.verdict.judge import verdict_on

FEWEST = 3
MOST = 8
MOST_ASKED = 100
DOMINANT_SHARE = 0.6  # of the rows: a group this large is too coarse to work with
USABLE_SHARE = 0.03  # of the rows: a smaller piece is not worth cutting off
MOST_REFITS = 5  # each sets some far rows aside; past that, the cut is given up


@dataclass(frozen=True)
class SegmentPart:
    """For each group, the centres of its segments, or None where it is one segment."""

    cuts: tuple[Centroids | None, ...]
    ranks: Labels
    noun = "segment"

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return {"segment": self.ranks[_pieces(self.cuts, rows, earlier["group"])]}

    def is_sound(self) -> bool:
        return is_within(self.ranks, len(self.ranks), -1)


def add_segments(draft: Draft, asked: int | None, *, may_cut: bool = True) -> Draft:
    """Cut `asked` segments in all. By default, 3 to 8 where one group holds most rows, and otherwise one a group."""
    dataset = draft.dataset
    groups = draft.findings.groups or ()
    labels = draft.placed["group"]
    most = max(MOST_ASKED, len(groups))
    if asked is not None and not len(groups) <= require_count(option("segments"), asked) <= most:
        raise OptionError(
            "Segments lie inside groups, and there are {n:,} of those, so {segments} must be from {n:,} to {most:,}. "
            "For fewer groups, pass {k}.",
            n=len(groups),
            most=most,
        )
    cuts: tuple[Centroids | None, ...] = (None,) * len(groups)
    if asked or (may_cut and len(groups) < MOST and any(group.share >= DOMINANT_SHARE for group in groups)):
        with stage("Cutting segments"):
            cuts = _choose_cuts(dataset.rows, members_of(labels), asked, dataset.request.seed)
    pieces = _pieces(cuts, dataset.rows, labels)
    if any(cuts):
        part = dataset.whole.by_size(draft.parts, SegmentPart(cuts, rank_labels(pieces)))
    else:
        part = SegmentPart(cuts, unchanged_ranks(len(groups)))
    segments = part.ranks[pieces]
    described = draft.profiler.describe(segments, within=labels) if any(cuts) else groups
    homes = [int(labels[members[0]]) for members in members_of(segments)]
    described = tuple(replace(segment, group=home) for segment, home in zip(described, homes, strict=True))
    drivers = draft.findings.drivers or draft.profiler.drivers(segments)
    borders = SegmentBorders.of(verdict_on(draft.evidence, segments).pairs) if draft.evidence and any(cuts) else None
    return draft.add(part, {"segment": segments}, segments=described, drivers=drivers, segment_borders=borders)


def _pieces(cuts: tuple[Centroids | None, ...], rows: Matrix, groups: Labels) -> Labels:
    """A number for each row's segment, counting on from one group to the next."""
    firsts = np.cumsum([0, *(len(cut.centres) if cut else 1 for cut in cuts)])
    pieces = np.where(groups == NOISE, NOISE, firsts[groups]).astype(np.int32)
    for cut, members in zip(cuts, members_of(groups), strict=False):
        if cut and len(members):
            pieces[members] += cut.predict(rows if len(members) == len(rows) else rows[members])
    return pieces


class _Cutter:
    """One group's present cut, and the next finer one."""

    def __init__(self, sample: Matrix, rows_each: float, fewest_rows: float, seed: int, *, is_asked: bool) -> None:
        self._sample = sample
        self._rows_each = rows_each
        self._fewest_rows = fewest_rows
        self._seed = seed
        self._smallest = 1 if is_asked else FEWEST_SHARING
        self.cut: Centroids | None = None
        self.inertia = float(sample.var(axis=0).sum()) * len(sample) * rows_each
        self._next = self._fit(2)

    @property
    def merit(self) -> tuple[bool, float]:
        """Whether the next cut's pieces are all usable, and the spread that it removes."""
        if self._next is None:
            return False, -np.inf
        usable = self._next.sizes.min() * self._rows_each >= self._fewest_rows
        return bool(usable), self.inertia - self._next.inertia * self._rows_each

    def advance(self) -> None:
        if finer := self._next:
            self.cut = finer.centroids
            self.inertia = finer.inertia * self._rows_each
            self._next = self._fit(len(finer.sizes) + 1)

    def _fit(self, k: int) -> Cut | None:
        """A centre of very few rows would give them away, so they are set aside, and later join their nearest."""
        sample = self._sample
        for _ in range(MOST_REFITS):
            if k * self._smallest > len(sample) or len((cut := cut_segments(sample, k, seed=self._seed)).sizes) < k:
                break
            is_large = cut.sizes >= self._smallest
            if is_large.all():
                self._sample = sample
                return cut
            sample = sample[is_large[cut.labels]]
        return None


def _choose_cuts(rows: Matrix, groups: list[Indices], asked: int | None, seed: int) -> tuple[Centroids | None, ...]:
    """Add one segment at a time where it removes the most spread, then stop at the elbow of that curve."""
    rng = generator(seed)
    fewest_rows = max(USABLE_SHARE * len(rows), 2)
    cutters = []
    for members in groups:
        some = fitted_rows(members, rng)
        cutters.append(_Cutter(rows[some], len(members) / len(some), fewest_rows, seed, is_asked=bool(asked)))
    plans = []
    spreads = []
    for total in range(len(groups), (asked or MOST + 2) + 1):
        plans.append(tuple(cutter.cut for cutter in cutters))
        spreads.append(sum(cutter.inertia for cutter in cutters))
        best = max(cutters, key=lambda cutter: cutter.merit)
        usable, gain = best.merit
        if total == asked or gain == -np.inf or not (usable or asked or total < FEWEST):
            break
        best.advance()
    totals = len(groups) + np.arange(len(plans))
    if asked and totals[-1] < asked:
        raise OptionError(
            "There are only {rows}, too few for {segments:{asked}}.",
            rows=counted(totals[-1], "distinct row"),
            asked=asked,
        )
    allowed = (totals >= max(FEWEST, len(groups) + 1)) & (totals <= MOST)
    if asked or not allowed.any():
        return plans[-1]
    below_chord = np.linspace(spreads[0], spreads[-1], len(spreads)) - spreads
    return plans[int(np.where(allowed, below_chord, -np.inf).argmax())]
