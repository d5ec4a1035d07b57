"""From measurements to groups. The critical values that the evidence must reach are here.

It takes strong evidence to say that there are groups at all. Once that is settled, weaker evidence may count them.
"""

from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.core.arrays import Array, Indices
from untaught.core.errors import require_number
from untaught.core.messages import option
from untaught.findings.verdict import LEAST_ALPHA, MOST_ALPHA
from untaught.verdict.calibration import CAUTION
from untaught.verdict.evidence.components import FEW_PIECES, MOST_PIECES, gaussians_of, separations
from untaught.verdict.evidence.dip_test import Dip, Dips
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.evidence.saddle_test import MOSTLY, Regions, regions_between


@dataclass(frozen=True)
class CriticalValues:
    """What the evidence must reach, in standard errors."""

    valley: float  # for a pass in the neighbour graph
    dip: float  # for one dip between pieces
    strand: float  # for one between stretches of a curve
    slight: float  # for one between pieces that there is other reason to take for populations
    unimodal: float  # in nats, for a few pieces against one mode
    pooled: float  # for all of a region's dips together

    def times(self, factor: float) -> "CriticalValues":
        """Nats go with the square of standard errors."""
        scaled = CriticalValues(*(factor * value for value in astuple(self)))
        return replace(scaled, unimodal=factor * scaled.unimodal)

    def at_most(self, other: "CriticalValues") -> "CriticalValues":
        return CriticalValues(*map(min, astuple(self), astuple(other)))


PROOF = CriticalValues(valley=2.2, dip=3.4, strand=4.2, slight=2.5, unimodal=9.0, pooled=2.2)
DOUBT = CriticalValues(
    valley=2.7, dip=4.4, strand=6.5, slight=2.5, unimodal=9.0, pooled=3.2
)  # for proof, where a band fits
COUNT = CriticalValues(valley=2.0, dip=2.7, strand=3.0, slight=1.5, unimodal=3.0, pooled=1.2)
# Beside a decisive gap, a faint break in a curve is far likelier to be chance than one more group.
DECISIVE = 4.0
BESIDE_GAPS = replace(COUNT, valley=2.5, strand=5.0)
CLASSES = 1.5  # for latent classes against latent traits
HINT = 1.6  # where nothing is proven, a pass of this strength shapes the guess
A_DIMENSION = 0.07  # added to a dip's critical value: each dimension is one more way to find a dip by chance
CHANCE_DIP = 1.2  # pieces settle where rows happen to be dense, so even those that tile one shape have dips
STRAND = 2.2  # the elongation from which pieces are stretches of a curve, whose bends can pass for dips
# enough between pieces of one shape: a few that beat a single mode; many with pooled dips
SHOULDER = -1.5
FAINT_DIP = 0.3
CROSSING_GAIN = 0.3  # nats a row over one mode, for long pieces that cross


@dataclass(frozen=True)
class Grouping:
    """Groups in one view. `piece_groups` gives each piece's group, and `homes` each group's region."""

    measured: Measurements
    real: bool
    labels: Indices
    regions: Regions
    piece_groups: Indices
    homes: Indices
    gaussian: bool  # whether the survey's pieces alone reproduce the labels

    @classmethod
    def of_labels(cls, measured: Measurements, labels: Indices, n_groups: int) -> "Grouping":
        """Groups that were proven in another way, to have their borders measured in this view."""
        whole = Regions(np.full_like(labels, -1), np.zeros_like(labels), np.zeros(1), np.ones(1))
        return cls(measured, True, labels, whole, np.empty(0, np.int64), np.zeros(n_groups, np.int64), False)

    @property
    def n_groups(self) -> int:
        return len(self.homes)

    def valley(self, first: int, second: int) -> Dip:
        """The clearer of the graph's valley and the pieces' dip between two groups."""
        found = []
        sides = self.homes[[first, second]]
        if sides[0] != sides[1]:
            found.append(Dip(self.regions.strengths[sides].max(), self.regions.depths[sides].min(), np.inf))
        pairs = np.argwhere((self.piece_groups[:, None] == first) & (self.piece_groups == second))
        if len(pairs) and (self.gaussian or not found):
            dips = self.measured.dips
            found.append(dips.between(*pairs[separations(dips.mixture, *pairs.T).argmin()].tolist()))
        # Among many columns, the nearest pieces may be mere fringes.
        if not found or (self.measured.rows.shape[1] > 3 and len(pairs) > 1):
            found.append(self._between(first, second))
        return Dip(max(dip.strength for dip in found), min(dip.depth for dip in found), found[-1].separation)

    def _between(self, first: int, second: int) -> Dip:
        """With a Gaussian for each group. Among hundreds, only these two count."""
        if self.n_groups <= MOST_PIECES:
            return self._between_wholes.between(first, second)
        own = np.flatnonzero((self.labels == first) | (self.labels == second))
        rows = self.measured.rows[own]
        return Dips(rows, gaussians_of(rows, 1 * (self.labels[own] == second), 2)).between(0, 1)

    @cached_property
    def _between_wholes(self) -> Dips:
        return Dips(self.measured.rows, gaussians_of(self.measured.rows, self.labels, self.n_groups))

    def pieces(self) -> tuple[Mixture, Array]:
        """Gaussians that reproduce the labels, and the group of each."""
        return (self.measured.mixture, self.piece_groups) if self.gaussian else tiles(self.measured, self.labels)


def tiles(measured: Measurements, labels: Indices) -> tuple[Mixture, Array]:
    """A Gaussian for each part of a cell that lies in one group, and those groups."""
    n_cells = int(measured.cells.max()) + 1
    parts, part_of = np.unique(labels * n_cells + measured.cells, return_inverse=True)
    return gaussians_of(measured.rows, part_of, len(parts)), parts // n_cells


def caution_for(alpha: float) -> float:
    """The factor on the critical values of proof that holds false alarms under `alpha`."""
    alpha = require_number(option("alpha"), alpha, LEAST_ALPHA, MOST_ALPHA)
    return float(np.interp(np.log(alpha), np.log(list(CAUTION)), list(CAUTION.values())))


def find_groups(measured: Measurements, caution: float = 1.0) -> Grouping:
    """The groups that the evidence supports or, where it supports none, those that it hints at."""
    proof = (DOUBT if measured.could_be_one_band else PROOF).times(caution)
    count = COUNT.at_most(proof)
    if (strongest := max(each.strongest for each in measured.passes)) >= proof.valley:
        critical = BESIDE_GAPS if strongest >= DECISIVE else count
        return _group(measured, regions_between(measured.passes, critical.valley), critical, real=True)
    whole = regions_between(measured.passes, np.inf)
    if _group(measured, whole, proof, real=True).n_groups > 1:
        return _group(measured, whole, count, real=True)
    return _group(measured, regions_between(measured.passes, HINT), COUNT, real=False)


def _group(measured: Measurements, regions: Regions, critical: CriticalValues, *, real: bool) -> Grouping:
    """Split each region among the groups of pieces that lie in it."""
    dips = measured.dips
    n_regions = len(regions.strengths)
    table = np.zeros((len(dips.sizes), n_regions))
    np.add.at(table, (dips.piece_of, regions.labels), np.where(regions.cores >= 0, 1, 0.1))
    piece_homes = table.argmax(axis=1)
    pure = table.max(axis=1) >= MOSTLY * table.sum(axis=1)
    least = np.empty(len(table))
    for region in np.unique(piece_homes):
        pieces = np.flatnonzero(piece_homes == region)
        least[pieces] = _least_dip(measured, pieces, regions.labels == region, critical)
    piece_groups = dips.link(piece_homes, least)
    homes = piece_homes[np.unique(piece_groups, return_index=True)[1]]
    homes = np.r_[homes, np.setdiff1d(np.arange(n_regions), homes)]  # a region may be too small for a piece
    shares = measured.mixture.probabilities(measured.rows) @ np.eye(len(homes))[piece_groups]
    likeliest = shares.argmax(axis=1)
    trusted = pure[dips.piece_of] & np.isin(regions.labels, piece_homes)
    labels = np.where(trusted, likeliest, np.where(homes == regions.labels[:, None], shares, -1).argmax(axis=1))
    gaussian = piece_groups.max() + 1 == len(homes) and np.mean(labels == likeliest) > 0.995
    return Grouping(measured, real and len(homes) > 1, labels, regions, piece_groups, homes, bool(gaussian))


def _least_dip(measured: Measurements, pieces: Indices, inside: Array, critical: CriticalValues) -> float:
    """The dip that keeps two of a region's pieces apart. It is lower where the pieces are shown to be populations."""
    if len(pieces) < 2:
        return np.inf
    n_columns = measured.rows.shape[1]
    chance = A_DIMENSION * n_columns
    if measured.elongation(pieces) > STRAND:
        crossing = (
            measured.cross(pieces)
            and measured.gain_over_unimodal(inside) > CROSSING_GAIN * inside.sum() + critical.unimodal
        )
        return -np.inf if crossing else critical.strand + chance
    margin = critical.unimodal * max(n_columns / 2, 1)
    n_strays = len(measured.pieces.sizes) - len(measured.dips.sizes)  # many of them are a heavy tail
    if max(len(pieces), n_strays) <= FEW_PIECES and measured.gain_over_unimodal(inside) > margin:
        return SHOULDER if measured.alike else critical.slight
    strengths = np.array([dip.strength for dip in measured.dips.spanning(pieces)]) - chance
    if (np.minimum(strengths, PROOF.dip + 1) - CHANCE_DIP).sum() > critical.pooled * np.sqrt(len(strengths)):
        return FAINT_DIP if measured.alike else critical.slight
    if (
        measured.alike
        and len(measured.dips.sizes) <= FEW_PIECES
        and measured.gain_over_unimodal(np.ones_like(inside)) > margin
    ):
        return critical.slight
    return critical.dip + chance
