"""Segments: slices to work with, cut inside the groups. They claim nothing about gaps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import InputError, OptionError, require_count
from untaught.core.messages import option
from untaught.core.order import rank_labels, unchanged_ranks
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.stored import is_within
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.features.origin import Origin
from untaught.findings.groups import Group, SegmentBorders
from untaught.metrics.clusters import members_of, sample_of_each
from untaught.model.table_model import TableModel
from untaught.neighbors.distinct import dictionary_order
from untaught.steps.consensus import Agreed, Cutter, agreed_cut, continued_cut, n_pieces
from untaught.steps.cutting import MOST_FITTED_ROWS, fitted_rows
from untaught.steps.draft import Draft
from untaught.steps.like import Placement, is_edited
from untaught.steps.refining import MOST, USABLE_SHARE, Refiner, choose_cuts
from untaught.steps.stability import FIXED_SEED, group_stability
from untaught.tables.table import Table
from untaught.verdict.auto import auto_cluster
from untaught.verdict.judge import verdict_on

MOST_ASKED = 100
DOMINANT_SHARE = 0.6  # of the rows: a group this large is too coarse to work with
LEAST_WEIGHT = 1e-9  # of the mean, so that a resample of weightless rows can still be cut


@dataclass(frozen=True)
class SegmentPart:
    """For each group, what cuts it into segments, or None where it is one segment."""

    cuts: tuple[Cutter | None, ...]
    ranks: Labels
    noun = "segment"

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return {"segment": self.ranks[pieces_of(self.cuts, rows, earlier["group"])]}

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
        asked = None if is_edited(like) and asked == len(like.label_maps[-1].numbers) else asked
    with stage("Cutting segments"), serial_blas():
        agreed = _agreed_cuts(draft, asked, may_cut)
    cuts = tuple(each.cutter if each else None for each in agreed)
    pieces = pieces_of(cuts, dataset.rows, labels)
    if any(cuts):
        part = dataset.whole.by_size(draft.parts, SegmentPart(cuts, rank_labels(pieces)))
    else:
        part = SegmentPart(cuts, unchanged_ranks(len(groups)))
    stability = dict(zip(part.ranks.tolist(), _stabilities(groups, agreed), strict=False))
    return describe_segments(draft.add(part, {"segment": part.ranks[pieces]}), stability)


def describe_segments(draft: Draft, stability: Mapping[int, float | None]) -> Draft:
    """The profiles and the borders of the segments that the draft has placed, given each label's `stability`."""
    groups = draft.findings.groups or ()
    labels = draft.placed["group"]
    segments = draft.placed["segment"]
    homes = [int(labels[members[0]]) for members in members_of(segments)]
    is_cut = len(homes) > len(groups)
    described = draft.profiler.describe(segments, within=labels) if is_cut else [groups[home] for home in homes]
    described = tuple(
        replace(segment, id=label, group=home, stability=stability[label])
        for label, (segment, home) in enumerate(zip(described, homes, strict=True))
    )
    drivers = draft.findings.drivers or draft.profiler.drivers(segments)
    borders = SegmentBorders.of(verdict_on(draft.evidence, segments).pairs) if draft.evidence and is_cut else None
    return draft.add(segments=described, drivers=drivers, segment_borders=borders)


def cut_further(draft: Draft, members: Indices, k: int | None, title: str) -> Agreed:
    """These rows in `k` pieces: the real groups among them, if there are so many, or else a cut, by default in two."""
    dataset = draft.dataset
    rows = (draft.sliced.rows if draft.sliced else dataset.rows)[members]
    origins = draft.sliced.origins if draft.sliced else dataset.encoding.origins
    some = fitted_rows(dictionary_order(rows)[0], generator(FIXED_SEED))
    sample = rows[some]
    wanted = require_count(option("k"), k, 2, MOST_ASKED) if k is not None else 2
    if len(sample) >= wanted * FEWEST_SHARING:
        if draft.evidence and (real := _real_groups(dataset, members[some], sample, origins, k)):
            return real
        refiner = Refiner(sample, 1, 0, is_asked=False)
        for _ in range(wanted - 1):
            refiner.advance()
        if refiner.cut and len(refiner.cut.centres) == wanted:
            return agreed_cut(sample, origins, refiner.cut, USABLE_SHARE, _weights(dataset, members[some]))
    raise InputError(
        f"{title} is too small or too alike to split in {wanted}: it has {counted(len(members), 'row')}"
        f"{'' if dataset.share_at_hand == 1 else ' in the sample'}, and each piece takes {FEWEST_SHARING} or more."
    )


def _real_groups(
    dataset: Dataset, members: Indices, rows: Matrix, origins: Sequence[Origin], k: int | None
) -> Agreed | None:
    """Those among `members`, if there are `k` of them or else a few, and each is worth working with."""
    trusted = None if dataset.trusted is None or not dataset.trusted[members].any() else dataset.trusted[members]
    fit = auto_cluster(rows, seed=FIXED_SEED, origins=origins, trusted=trusted, alpha=dataset.request.alpha)
    sizes = np.bincount(fit.labels, minlength=n_pieces(fit.model))
    is_wanted = len(sizes) == k if k else 1 < len(sizes) <= MOST
    if not is_wanted or sizes.min() < max(USABLE_SHARE * len(rows), FEWEST_SHARING):
        return None
    return Agreed(fit.model, group_stability(fit, origins))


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
        kept = [earlier_cut(dataset, draft.earlier.unedited_segments, own, rng) for own in members]
        if any(kept) and asked in (None, sum(len(each.stability) if each else 1 for each in kept)):
            return kept
    if not (asked or is_coarse):
        return kept
    drafts = choose_cuts([rows[some] for some in samples], [len(own) for own in members], asked)
    return [
        agreed_cut(rows[some], origins, cut, USABLE_SHARE * len(rows) / len(own), _weights(dataset, some))
        if cut
        else None
        for cut, some, own in zip(drafts, samples, members, strict=True)
    ]


def _weights(dataset: Dataset, members: Indices) -> Vector | None:
    weights = dataset.row_weights
    return None if weights is None else np.maximum(weights[members], LEAST_WEIGHT * weights.mean())


def earlier_cut(dataset: Dataset, earlier: Labels, members: Indices, rng: np.random.Generator) -> Agreed | None:
    """The `earlier` slices that still lie among `members`, if there are several. They may rest on any column."""
    totals = np.bincount(earlier + 1)
    here = np.bincount(earlier[members] + 1, minlength=len(totals))
    remain = np.flatnonzero(((here >= FEWEST_SHARING) & (2 * here > totals))[1:])
    members = members[np.isin(earlier[members], remain)]
    pieces = np.searchsorted(remain, earlier[members]).astype(np.int32)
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


def pieces_of(cuts: tuple[Cutter | None, ...], rows: Matrix, groups: Labels) -> Labels:
    """A number for each row's segment, counting on from one group to the next."""
    firsts = np.cumsum([0, *map(n_pieces, cuts)])
    pieces = np.where(groups == NOISE, NOISE, firsts[groups]).astype(np.int32)
    for cut, members in zip(cuts, members_of(groups), strict=False):
        if cut and len(members):
            pieces[members] += cut.predict(rows if len(members) == len(rows) else rows[members])
    return pieces
