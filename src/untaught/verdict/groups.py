"""From a survey to groups. Every threshold that decides whether groups exist is here.

It takes strong evidence to say that there are groups at all. Once that is settled, weaker evidence may count them.
"""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.core.arrays import Array, Indices
from untaught.verdict.dips import Dip
from untaught.verdict.pieces import gaussians_of, separations
from untaught.verdict.survey import Survey
from untaught.verdict.valleys import MOSTLY, Regions, regions_between


@dataclass(frozen=True)
class Bars:
    """What the evidence must reach, in standard errors."""

    valley: float  # for a pass in the neighbour graph
    dip: float  # for one dip between pieces
    unlike: float  # for a dip between pieces of unlike shapes that are shown to be populations
    pooled: float  # for all of a region's dips together


PROOF, COUNT, HINT = Bars(2.6, 3.4, 2.5, 2.2), Bars(2.3, 2.7, 1.5, 1.2), Bars(1.9, 2.7, 1.5, 1.2)
A_DIMENSION = 0.07  # added to a dip's bar: each dimension is one more way to find a dip by chance
CHANCE_DIP = 1.2  # pieces settle where rows happen to be dense, so even those that tile one shape have dips
STRAND = 2.2  # the elongation from which pieces are stretches of a curve, where a straight tube means nothing
FEW_PIECES, LUMP_MARGIN = 5, 9.0  # so many pieces that beat one lump by so many nats are populations that blend


@dataclass(frozen=True)
class Grouping:
    """Groups in one view. `piece_groups` gives each piece's group, and `homes` each group's region."""

    survey: Survey
    real: bool
    labels: Indices
    regions: Regions
    piece_groups: Indices
    homes: Indices
    gaussian: bool  # whether the survey's pieces alone reproduce the labels

    @property
    def n_groups(self) -> int:
        return len(self.homes)

    def valley(self, first: int, second: int) -> Dip:
        """The clearer of the graph's valley and the pieces' dip between two groups."""
        found, dips, sides = [], self.survey.dips, self.homes[[first, second]]
        if sides[0] != sides[1]:
            found.append(Dip(self.regions.strengths[sides].max(), self.regions.depths[sides].min(), np.inf))
        pairs = np.argwhere((self.piece_groups[:, None] == first) & (self.piece_groups == second))
        if len(pairs) and (self.gaussian or not found):
            found.append(dips.between(*pairs[separations(dips.mixture, *pairs.T).argmin()].tolist()))
        return Dip(max(dip.strength for dip in found), min(dip.depth for dip in found), found[-1].separation)

    def pieces(self) -> tuple[Mixture, Array]:
        """Gaussians that reproduce the labels, and the group of each."""
        return (self.survey.mixture, self.piece_groups) if self.gaussian else tiles(self.survey, self.labels)


def tiles(survey: Survey, labels: Indices) -> tuple[Mixture, Array]:
    """A Gaussian for each part of a cell that lies in one group, and those groups."""
    n_cells = int(survey.cells.max()) + 1
    parts, part_of = np.unique(labels * n_cells + survey.cells, return_inverse=True)
    return gaussians_of(survey.rows, part_of), parts // n_cells


def find_groups(survey: Survey) -> Grouping:
    """The groups that the evidence supports or, where it supports none, those that it hints at."""
    if max(each.strongest for each in survey.passes) >= PROOF.valley:
        return _group(survey, regions_between(survey.passes, COUNT.valley), COUNT, real=True)
    whole = regions_between(survey.passes, np.inf)
    if _group(survey, whole, PROOF, real=True).n_groups > 1:
        return _group(survey, whole, COUNT, real=True)
    return _group(survey, regions_between(survey.passes, HINT.valley), HINT, real=False)


def _group(survey: Survey, regions: Regions, bars: Bars, *, real: bool) -> Grouping:
    """Split each region among the groups of pieces that lie in it."""
    dips, n_regions = survey.dips, len(regions.strengths)
    table = np.zeros((len(dips.sizes), n_regions))
    np.add.at(table, (dips.piece_of, regions.labels), np.where(regions.cores >= 0, 1, 0.1))
    piece_homes, pure = table.argmax(axis=1), table.max(axis=1) >= MOSTLY * table.sum(axis=1)
    least = np.empty(len(table))
    for region in np.unique(piece_homes):
        pieces = np.flatnonzero(piece_homes == region)
        least[pieces] = _least_dip(survey, pieces, regions.labels == region, bars)
    piece_groups = dips.link(piece_homes, least)
    homes = piece_homes[np.unique(piece_groups, return_index=True)[1]]
    homes = np.r_[homes, np.setdiff1d(np.arange(n_regions), homes)]  # a region may be too small for a piece
    shares = survey.mixture.probabilities(survey.rows) @ np.eye(len(homes))[piece_groups]
    likeliest = shares.argmax(axis=1)
    trusted = pure[dips.piece_of] & np.isin(regions.labels, piece_homes)
    labels = np.where(trusted, likeliest, np.where(homes == regions.labels[:, None], shares, -1).argmax(axis=1))
    gaussian = piece_groups.max() + 1 == len(homes) and np.mean(labels == likeliest) > 0.995
    return Grouping(survey, real and len(homes) > 1, labels, regions, piece_groups, homes, bool(gaussian))


def _least_dip(survey: Survey, pieces: Indices, inside: Array, bars: Bars) -> float:
    """The dip that keeps two of a region's pieces apart. It is lower where the pieces are shown to be populations."""
    if len(pieces) < 2 or survey.elongation(pieces) > STRAND:
        return np.inf
    chance = A_DIMENSION * survey.rows.shape[1]
    if len(pieces) <= FEW_PIECES and survey.gain_over_lump(inside) > LUMP_MARGIN:
        return -1.5 if survey.alike else bars.unlike
    strengths = np.array([dip.strength for dip in survey.dips.spanning(pieces)]) - chance
    if (np.minimum(strengths, PROOF.dip + 1) - CHANCE_DIP).sum() > bars.pooled * np.sqrt(len(strengths)):
        return 0.3 if survey.alike else bars.unlike
    return bars.dip + chance
