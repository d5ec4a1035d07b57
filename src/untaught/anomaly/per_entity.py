"""Each card's or user's own normal, so that a row is compared with its owner's other rows."""

from dataclasses import dataclass

import numpy as np

from untaught.anomaly.grouping import codes_of, order_of
from untaught.core.arrays import Array, Matrix, Vector

SHORTEST = 6  # rows; an owner with fewer is compared with everyone
PRIOR_ROWS = 10  # an owner's spread is blended with the usual one, as if that came from this many rows


@dataclass(frozen=True)
class EntityHistory:
    """By owner and column, on the even scale. The longest history comes first, and the last row is everyone."""

    centres: Matrix
    spreads: Matrix
    grains: Vector

    def places(self, owners: Array) -> Array:
        """The row of each owner."""
        return np.where(owners < 0, len(self.centres) - 1, owners).clip(max=len(self.centres) - 1)

    def relative(self, even: Matrix, owners: Array) -> Matrix:
        """`even` in standard deviations of each row's owner."""
        places = self.places(owners)
        return np.asfortranarray((even - self.centres[places]) / self.spreads[places])


def fit_history(even: Matrix, owners: Array, grains: Vector) -> EntityHistory:
    """Fit on every row. An owner's anomalies barely move its centre or its spread."""
    n_owners = np.count_nonzero(np.bincount(owners[owners >= 0]) >= SHORTEST)
    centres = np.zeros((n_owners + 1, len(grains)))
    spreads = np.ones((n_owners + 1, len(grains)))
    new_grains = grains.copy()
    for column, values in enumerate(even.T):
        known = (owners >= 0) & (owners < n_owners) & ~np.isnan(values)
        who = owners[known]
        values = values[known]
        counts = np.bincount(who, minlength=n_owners)
        if not (long := counts >= SHORTEST).any():
            continue
        middles = _medians(values, who, counts)
        gaps = values - middles[who]
        least = max(grains[column], 0.01)
        usual = max(1.5 * float(np.median(np.abs(gaps))), least)
        limits = 3 * np.maximum(1.5 * _medians(np.abs(gaps), who, counts), usual)[who]
        inside = np.abs(gaps) <= limits
        held = np.bincount(who, inside, n_owners).clip(min=1)
        shifts = np.bincount(who, gaps * inside, n_owners) / held
        squares = np.bincount(who, (gaps - shifts[who]) ** 2 * inside, n_owners)
        pooled = float(np.median((squares / (held - 1).clip(min=1))[long]))
        own = np.sqrt((squares + PRIOR_ROWS * pooled) / (held - 1 + PRIOR_ROWS)).clip(min=least)
        centres[:-1, column] = np.where(long, middles + shifts, 0)
        spreads[:-1, column] = np.where(long, own, 1)
        new_grains[column] /= np.median(own[long])
    return EntityHistory(centres, spreads, new_grains)


def without_bursts(owners: Array, days: Array, random: np.random.Generator) -> Array:
    """`owners`, with -1 for most rows of a day on which an owner was unusually busy: a burst is not its habit."""
    shuffled = random.permutation(len(owners))
    sessions = codes_of(owners, np.nan_to_num(np.floor(days)))
    order = shuffled[order_of(sessions[shuffled])]
    sizes = np.bincount(sessions)
    starts = sizes.cumsum() - sizes
    places = np.arange(len(order)) - starts.repeat(sizes)
    calm = owners.copy()
    calm[order[places >= max(SHORTEST, 3 * np.median(sizes))]] = -1
    return calm


def _medians(values: Vector, owners: Array, counts: Array) -> Vector:
    import polars as pl  # detectors of arrays, which have no owners, do without it

    found = pl.DataFrame({"owner": owners, "value": values}).group_by("owner").median()
    medians = np.zeros(len(counts))
    medians[found["owner"].to_numpy()] = found["value"].to_numpy()
    return medians
