"""Segments: slices to work with, cut inside the groups. They claim nothing about gaps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.cluster.latent_classes import LatentClasses
from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import OptionError, require_count
from untaught.core.messages import option
from untaught.core.order import rank_labels, unchanged_ranks
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.stored import is_within
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.findings.groups import Group, SegmentBorders
from untaught.metrics.clusters import members_of, sample_of_each
from untaught.model.table_model import TableModel
from untaught.neighbors.distinct import dictionary_order
from untaught.steps.consensus import Agreed, Cutter, agreed_cut, continued_cut, n_pieces
from untaught.steps.cutting import MOST_FITTED_ROWS, Cut, cut_segments, fitted_rows
from untaught.steps.draft import Draft
from untaught.steps.like import Placement
from untaught.steps.stability import FIXED_SEED
from untaught.tables.table import Table
from untaught.verdict.judge import verdict_on

FEWEST = 3
MOST = 8
MOST_ASKED = 100
DOMINANT_SHARE = 0.6  # of the rows: a group this large is too coarse to work with
USABLE_SHARE = 0.03  # of the rows: a smaller piece is not worth cutting off
LEAST_WEIGHT = 1e-9  # of the mean, so that a resample of weightless rows can still be cut
MOST_REFITS = 5  # each sets some far rows aside; past that, the cut is given up


@dataclass(frozen=True)
class SegmentPart:
    """For each group, what cuts it into segments, or None where it is one segment."""

    cuts: tuple[Centroids | LatentClasses | None, ...]
    ranks: Labels
    noun = "segment"

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return {"segment": self.ranks[_pieces(self.cuts, rows, earlier["group"])]}

    def is_sound(self) -> bool:
        return is_within(self.ranks, len(self.ranks), -1)


def add_segments(draft: Draft, asked: int | None, like: TableModel | None = None, *, may_cut: bool = True) -> Draft:
    """Cut `asked` segments in all. By default, 3 to 8 where one group holds most rows, and otherwise one a group.

    The segments of the model that this is `like` are kept where they are still there.
    """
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
    if like and any(was.noun == "segment" for was in like.label_maps):
        draft = replace(draft, earlier=Placement.of(like, dataset.request))
    with stage("Cutting segments"), serial_blas():
        agreed = _agreed_cuts(draft, asked, may_cut)
    cuts = tuple(each.cutter if each else None for each in agreed)
    pieces = _pieces(cuts, dataset.rows, labels)
    if any(cuts):
        part = dataset.whole.by_size(draft.parts, SegmentPart(cuts, rank_labels(pieces)))
    else:
        part = SegmentPart(cuts, unchanged_ranks(len(groups)))
    segments = part.ranks[pieces]
    described = draft.profiler.describe(segments, within=labels) if any(cuts) else groups
    homes = [int(labels[members[0]]) for members in members_of(segments)]
    stability = dict(zip(part.ranks.tolist(), _stabilities(groups, agreed), strict=False))
    described = tuple(
        replace(segment, group=home, stability=stability[segment.id])
        for segment, home in zip(described, homes, strict=True)
    )
    drivers = draft.findings.drivers or draft.profiler.drivers(segments)
    borders = SegmentBorders.of(verdict_on(draft.evidence, segments).pairs) if draft.evidence and any(cuts) else None
    return draft.add(part, {"segment": segments}, segments=described, drivers=drivers, segment_borders=borders)


def _agreed_cuts(draft: Draft, asked: int | None, may_cut: bool) -> list[Agreed | None]:
    """For each group. Rows go in the order of their values, so that the file's order has no say."""
    dataset = draft.dataset
    groups = draft.findings.groups or ()
    labels = draft.placed["group"]
    is_coarse = len(groups) < MOST and any(group.share >= DOMINANT_SHARE for group in groups)
    if not (asked or (may_cut and (is_coarse or draft.earlier))):
        return [None] * len(groups)
    rows = draft.sliced.rows if draft.sliced else dataset.rows
    origins = draft.sliced.origins if draft.sliced else dataset.encoding.origins
    in_order = dictionary_order(rows)[0]
    members = [in_order[own] for own in members_of(labels[in_order])]
    rng = generator(FIXED_SEED)
    samples = [fitted_rows(own, rng) for own in members]
    kept: list[Agreed | None] = [None] * len(groups)
    if draft.earlier:
        kept = [_kept(dataset, draft.earlier, own, rng) for own in members]
        if any(kept) and asked in (None, sum(len(each.stability) if each else 1 for each in kept)):
            return kept
    if not (asked or is_coarse):
        return kept
    drafts = _choose_cuts([rows[some] for some in samples], [len(own) for own in members], asked)
    return [
        agreed_cut(rows[some], origins, cut, USABLE_SHARE * len(rows) / len(own), _weights(dataset, some))
        if cut
        else None
        for cut, some, own in zip(drafts, samples, members, strict=True)
    ]


def _weights(dataset: Dataset, members: Indices) -> Vector | None:
    weights = dataset.row_weights
    return None if weights is None else np.maximum(weights[members], LEAST_WEIGHT * weights.mean())


def _kept(dataset: Dataset, earlier: Placement, members: Indices, rng: np.random.Generator) -> Agreed | None:
    """The earlier segments in a group, if there are several. They may rest on any column."""
    members, pieces = earlier.pieces(members)
    if not pieces.any():
        return None
    some = sample_of_each(pieces, MOST_FITTED_ROWS, rng)
    pieces = np.unique(pieces[some], return_inverse=True)[1].astype(np.int32)
    return continued_cut(dataset.rows[members[some]], dataset.encoding.origins, pieces)


def _stabilities(groups: Sequence[Group], cuts: Sequence[Agreed | None]) -> Iterator[float | None]:
    """For each piece. None is steadier than its group."""
    for group, cut in zip(groups, cuts, strict=True):
        if cut:
            yield from cut.stability.clip(0, group.stability).round(3).tolist()
        else:
            yield group.stability


def _pieces(cuts: tuple[Cutter | None, ...], rows: Matrix, groups: Labels) -> Labels:
    """A number for each row's segment, counting on from one group to the next."""
    firsts = np.cumsum([0, *map(n_pieces, cuts)])
    pieces = np.where(groups == NOISE, NOISE, firsts[groups]).astype(np.int32)
    for cut, members in zip(cuts, members_of(groups), strict=False):
        if cut and len(members):
            pieces[members] += cut.predict(rows if len(members) == len(rows) else rows[members])
    return pieces


class _Refiner:
    """One group's present cut, and the next finer one."""

    def __init__(self, sample: Matrix, rows_each: float, fewest_rows: float, *, is_asked: bool) -> None:
        self._sample = sample
        self._rows_each = rows_each
        self._fewest_rows = fewest_rows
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
            if k * self._smallest > len(sample) or len((cut := cut_segments(sample, k, seed=FIXED_SEED)).sizes) < k:
                break
            is_large = cut.sizes >= self._smallest
            if is_large.all():
                self._sample = sample
                return cut
            sample = sample[is_large[cut.labels]]
        return None


def _choose_cuts(samples: list[Matrix], sizes: list[int], asked: int | None) -> tuple[Centroids | None, ...]:
    """Add one segment at a time where it removes the most spread, then stop at the elbow of that curve."""
    fewest_rows = max(USABLE_SHARE * sum(sizes), 2)
    refiners = [
        _Refiner(sample, size / len(sample), fewest_rows, is_asked=bool(asked))
        for sample, size in zip(samples, sizes, strict=True)
    ]
    plans = []
    spreads = []
    for total in range(len(sizes), (asked or MOST + 2) + 1):
        plans.append(tuple(refiner.cut for refiner in refiners))
        spreads.append(sum(refiner.inertia for refiner in refiners))
        best = max(refiners, key=lambda refiner: refiner.merit)
        usable, gain = best.merit
        if total == asked or gain == -np.inf or not (usable or asked or total < FEWEST):
            break
        best.advance()
    totals = len(sizes) + np.arange(len(plans))
    if asked and totals[-1] < asked:
        raise OptionError(
            "There are only {rows}, too few for {segments:{asked}}.",
            rows=counted(totals[-1], "distinct row"),
            asked=asked,
        )
    allowed = (totals >= max(FEWEST, len(sizes) + 1)) & (totals <= MOST)
    if asked or not allowed.any():
        return plans[-1]
    below_chord = np.linspace(spreads[0], spreads[-1], len(spreads)) - spreads
    return plans[int(np.where(allowed, below_chord, -np.inf).argmax())]
