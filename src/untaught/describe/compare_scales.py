"""What sets some rows apart in a scale, a circle or a set: the answers of which they have the most in excess."""

from functools import cache

import numpy as np

from untaught.core.arrays import Array, Indices, Vector
from untaught.core.wording import clipped, listed, percent
from untaught.describe.compare_columns import SLIGHT_EXCESS, SLIGHT_SHIFT, Backdrop, Trait, share_trait, trait_of_share
from untaught.features.block_coders import CircleCoder, SetCoder, label_marks
from untaught.features.coders import NumberCoder
from untaught.findings.groups import Difference
from untaught.tables.plain import N_SECTORS, place_name, places_of
from untaught.tables.table import Column

N_LABELS = 3
PER_SECTOR = 0.004  # of the rows: the excess that a sector must add to be part of an arc


class _Counter:
    """Counts rows by code; -1 is a blank."""

    def __init__(self, codes: Indices, n_codes: int) -> None:
        self._codes = codes + 1
        self._n_codes = n_codes
        self.usual = cache(lambda backdrop: self.among(backdrop.rows))

    def among(self, rows: Indices | slice) -> Indices:
        return np.bincount(self._codes[rows], minlength=self._n_codes + 1)[1:]


class StepComparer:
    """Compares the share from some step up, or down."""

    def __init__(self, coder: NumberCoder, column: Column) -> None:
        self._spec = column.spec
        self._weight = coder.weight
        self._steps = np.unique(column.spec.places)
        places = places_of(column)
        self._counter = _Counter(np.where(np.isnan(places), -1, self._steps.searchsorted(places)), len(self._steps))

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """The same call as for a number."""
        is_high = shift[0] > 0
        inwards = slice(None, None, -1 if is_high else 1)
        here = self._counter.among(members)[inwards].cumsum()
        usual = self._counter.usual(backdrop)[inwards].cumsum()
        if abs(shift[0]) < SLIGHT_SHIFT * self._weight or not (here[-1] and usual[-1]):
            return None
        here = here / here[-1]
        usual = usual / usual[-1]
        at = int((here - usual).argmax())
        if here[at] <= usual[at]:
            return None
        name = clipped(self._spec.name)
        step = place_name(self._spec, self._steps[inwards][at])
        step += "" if not at else " or above" if is_high else " or below"
        text = f"{name} is {step} in {percent(here[at])}, against {percent(usual[at])} {backdrop.words}"
        label = f"{name} = {step}" if len(self._steps) == 2 else f"{'high' if is_high else 'low'} {name}"
        return trait_of_share(Difference(self._spec.name, label, text), here[at], self._spec.name, step)


class ArcComparer:
    """Compares the share in a stretch of the circle."""

    def __init__(self, coder: CircleCoder, column: Column) -> None:
        self._spec = spec = column.spec
        places = places_of(column)
        self._has_steps = spec.period <= N_SECTORS and spec.period % 1 == 0 and not (places % 1 > 0).any()
        self._n_sectors = int(spec.period) if self._has_steps else N_SECTORS
        sectors = np.floor(places * self._n_sectors / spec.period + 1e-9) % self._n_sectors
        self._counter = _Counter(np.nan_to_num(sectors, nan=-1).astype(np.int64), self._n_sectors)
        ahead = (np.arange(self._n_sectors) - np.arange(self._n_sectors)[:, None]) % self._n_sectors
        # By first sector and length, the sectors of each arc.
        self._arcs: Array = ahead[:, None, :] <= np.arange(self._n_sectors)[:, None]

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """The same call as for a number."""
        here = self._counter.among(members)
        usual = self._counter.usual(backdrop)
        excess = here / max(here.sum(), 1) - usual / max(usual.sum(), 1)
        first, n_more = np.unravel_index((self._arcs @ (excess - PER_SECTOR)).argmax(), self._arcs.shape[:2])
        arc = self._arcs[first, n_more]
        if excess @ arc < SLIGHT_EXCESS or not usual.any():
            return None
        ends = np.array([first, first + n_more + (not self._has_steps)]) * self._spec.period / self._n_sectors
        span = " to ".join(dict.fromkeys(place_name(self._spec, float(end)) for end in ends))
        label = f"{clipped(self._spec.name)} {span}"
        return share_trait(self._spec.name, label, (here @ arc, here.sum()), (usual @ arc, usual.sum()), backdrop)


class SetComparer:
    """Compares the shares of the labels."""

    def __init__(self, coder: SetCoder, column: Column) -> None:
        self._coder = coder
        self._marks = label_marks(column, coder.labels).T
        self._usual = cache(lambda backdrop: self._marks[backdrop.rows].mean(axis=0))

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """The same call as for a number. What the members have says more than what they lack."""
        here = self._marks[members].mean(axis=0)
        usual = self._usual(backdrop)
        has = (here - usual).max() >= max(SLIGHT_EXCESS, (usual - here).max() / 2)
        gaps = here - usual if has else usual - here
        best = np.argsort(-gaps, kind="stable")[:N_LABELS]
        if not len(best := best[gaps[best] >= max(SLIGHT_EXCESS, gaps.max() / 2)]):
            return None
        source = self._coder.source
        first, *others = (clipped(self._coder.labels[at], 30) for at in best)
        shares = (here[best[0]], usual[best[0]]) if has else (1 - here[best[0]], 1 - usual[best[0]])
        label = f"{clipped(source)} {'has' if has else 'lacks'} {first}"
        text = f"{label} in {percent(shares[0])}, against {percent(shares[1])} {backdrop.words}"
        text += f"; also {listed(others)}" if others else ""
        return trait_of_share(Difference(source, label, text), shares[0], source, percent(shares[0]))
