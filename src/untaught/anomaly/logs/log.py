"""A log in the order of its keys and times, with the figures that several tests use."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import polars as pl

from untaught.anomaly.episodes import DAY, HOUR, MINUTE, duration
from untaught.anomaly.grouping import codes_of, order_of, totals
from untaught.anomaly.keys import order_by
from untaught.anomaly.logs.columns import LogColumns
from untaught.anomaly.logs.ranks import Ranks
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.wording import clipped, counted

EARTH_KM = 6371
NEAR_KM = 100  # within this, two places may be one town, or one address badly located
LABEL_KM = 1000  # between places that have only names: about an hour by air
PRIOR_ROWS = 2  # a key's pace is blended with the usual one, as if that came from this many rows
QUICK = np.log(0.1)  # a pace


@dataclass(frozen=True)
class Events:
    """Rows of a log. Labels are salted hashes, with 0 for none, and numbers are NaN where there is none."""

    keys: Array
    seconds: Vector
    amounts: Vector
    counterparties: Array
    kinds: Array
    places: Array
    latitudes: Vector
    longitudes: Vector

    SHAPES = "keys:n seconds:n amounts:n counterparties:n kinds:n places:n latitudes:n longitudes:n"

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Array) -> "Events":
        return Events(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __add__(self, later: "Events") -> "Events":
        return Events(*(np.concatenate([getattr(self, each.name), getattr(later, each.name)]) for each in fields(self)))

    def order(self) -> Indices:
        """By key and time. Rows of one time go by their contents, so that the order of the file has no say."""
        return order_by(self.keys, self.seconds, self.counterparties, self.amounts, self.places, self.latitudes)


def medians(groups: Indices, values: Vector) -> Vector:
    """For each row, the median of its group's values that are not NaN."""
    frame = pl.DataFrame({"group": groups, "value": values}, nan_to_null=True)
    return frame.select(pl.col("value").median().over("group")).to_series().to_numpy()


@dataclass(frozen=True)
class Log:
    """`events` are in their `order`, and all have a key and a time. `noun` is what one is called."""

    events: Events
    columns: LogColumns
    noun: str = "row"

    def __len__(self) -> int:
        return len(self.events)

    @cached_property
    def firsts(self) -> Array:
        """Whether a row is its key's first."""
        return np.append(True, self.events.keys[1:] != self.events.keys[:-1])

    @cached_property
    def keys(self) -> Indices:
        """Numbered from 0."""
        return self.firsts.cumsum() - 1

    @cached_property
    def n_own(self) -> Indices:
        """How many rows the key has."""
        return totals(self.keys)

    @cached_property
    def counterparties(self) -> Indices:
        """Numbered from 0."""
        return codes_of(self.events.counterparties)

    @cached_property
    def kinds(self) -> Indices:
        """Numbered from 0."""
        return codes_of(self.events.kinds)

    @cached_property
    def pairs(self) -> Indices:
        """A number for each key's dealings with one counterparty."""
        return codes_of(self.keys * (self.counterparties.max() + 1) + self.counterparties)

    @cached_property
    def revisits(self) -> tuple[Indices, Vector]:
        """The rows in the order of their pair and time, and the seconds since the pair's row before, or infinity."""
        return self.waits(self.pairs)

    def waits(self, groups: Indices) -> tuple[Indices, Vector]:
        """`revisits`, for any `groups` of a key's rows."""
        order = order_of(groups)
        waits = np.diff(self.events.seconds[order], prepend=0)
        return order, np.where(np.diff(groups[order], prepend=-1) == 0, waits, np.inf)

    @cached_property
    def resolution(self) -> float:
        """How much two times that look alike may differ by."""
        counts = ((unit, self.events.seconds / unit) for unit in (DAY, HOUR, MINUTE))
        return next((float(unit) for unit, count in counts if (count == count.round()).all()), 1.0)

    @cached_property
    def gaps(self) -> Vector:
        """The seconds since the key's row before, or 0. A time for which the whole log is silent hardly counts."""
        moments = np.unique(self.events.seconds)
        steps = np.diff(moments, prepend=moments[0])
        longest = max(4 * DAY, 3 * np.quantile(steps, 0.9))
        is_silent = steps > longest
        closed = np.append(0, (steps[is_silent] - longest).cumsum())
        open_time = self.events.seconds - closed[moments[is_silent].searchsorted(self.events.seconds, "right")]
        return np.where(self.firsts, 0, np.diff(open_time, prepend=0))

    @cached_property
    def usual_gaps(self) -> Vector:
        """The key's mean gap, without the row's own."""
        pooled = self.gaps.sum() / max(np.count_nonzero(~self.firsts), 1) + self.resolution
        n_others = (self.n_own - 2).clip(min=0)
        return (totals(self.keys, self.gaps) - self.gaps + PRIOR_ROWS * pooled) / (n_others + PRIOR_ROWS)

    @cached_property
    def paces(self) -> Vector:
        """The log of a row's gap over the usual one."""
        return np.where(self.firsts, 0, np.log((self.gaps + self.resolution / 2) / self.usual_gaps))

    @cached_property
    def pace_ranks(self) -> Ranks:
        """Among keys that are as busy, and after a gap as quick: where errands come in runs, a run is no news."""
        marks = np.sort([QUICK, np.quantile(self.paces, 0.1)])
        earlier = np.append(2, marks.searchsorted(self.paces[:-1]))
        busyness = np.log2(self.usual_gaps / self.usual_gaps.min()).astype(np.int64)
        return Ranks.of(np.where(self.firsts, np.nan, self.paces), 3 * busyness + earlier)

    @cached_property
    def odd_hours(self) -> Vector:
        """Evidence that a row's hour is that of someone who keeps no hours, or other ones."""
        if self.resolution == DAY:
            return np.zeros(len(self))
        watches = np.floor(self.events.seconds / (3 * HOUR)).astype(np.int64) % 8
        pooled = totals(watches) / len(self)
        own = (totals(self.keys * 8 + watches) - 1 + 30 * pooled) / (self.n_own - 1 + 30)
        return np.log(0.5 + 0.5 / 8 / own)

    @cached_property
    def sizes(self) -> Vector:
        """The log of each amount, less the key's median."""
        sizes = np.log(np.abs(self.events.amounts) + 0.01)
        return sizes - medians(self.keys, sizes)

    @cached_property
    def size_ranks(self) -> Ranks:
        """From the largest amount for its key."""
        return Ranks.of(-self.sizes)

    @cached_property
    def largeness(self) -> Vector:
        """Evidence that an amount is that of someone who spends another's money."""
        return self.size_ranks.leaning(0.04, 0.2, anywhere=0.1)

    @cached_property
    def is_new(self) -> Array:
        """Whether the key has this counterparty within two days, and never before or after."""
        order, waits = self.revisits
        spans = totals(self.pairs[order], np.where(np.isinf(waits), 0, waits))
        is_new = np.empty(len(self), bool)
        is_new[order] = spans <= 2 * DAY
        return is_new & (self.events.counterparties != 0)

    @cached_property
    def curiosity(self) -> Vector:
        """The chance that a row's counterparty is new: for such a key, at home or away, and after a new one or not."""
        peers = np.log2(self.n_own).astype(np.int64)
        own = (totals(self.keys, self.is_new) + 10 * totals(peers, self.is_new) / totals(peers)) / (self.n_own + 10)
        is_away = self.from_home > NEAR_KM
        follows = np.append(False, self.is_new[:-1]) & ~self.firsts
        settings = (own * 10).astype(np.int64) * 4 + 2 * is_away + follows
        return (totals(settings, self.is_new) + 10 * own) / (totals(settings) + 10)

    @cached_property
    def points(self) -> Matrix:
        """Kilometres from the centre of the earth, a row for each axis."""
        north = np.radians(self.events.latitudes)
        east = np.radians(self.events.longitudes)
        return EARTH_KM * np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])

    @cached_property
    def from_home(self) -> Vector:
        """Kilometres from the key's usual place; NaN for a row with no place. Among names, a rare one is further."""
        if len(self.columns.place) == 2:
            return np.linalg.norm([axis - medians(self.keys, axis) for axis in self.points], axis=0)
        has_place = self.events.places != 0
        shares = totals(codes_of(self.keys, self.events.places)) / totals(self.keys, has_place).clip(min=1)
        return np.where(has_place, LABEL_KM * (1 - 2 * shares).clip(min=0), np.nan)

    @property
    def owner(self) -> str:
        """As in "this card"."""
        return f"this {clipped(self.columns.key)}"

    def lasting(self, rows: Indices) -> str:
        """As in "9 rows in 11 minutes"."""
        some = counted(len(rows), self.noun)
        if len(rows) == 1:
            return some
        seconds = float(np.ptp(self.events.seconds[rows]))
        if self.resolution == DAY:
            return f"{some} in {duration(seconds + DAY)}"
        return f"{some} in {duration(seconds)}" if seconds else f"{some} at one moment"

    def habit(self, row: int) -> str:
        """The key's usual pace."""
        if np.count_nonzero(self.events.keys[max(row - 5, 0) : row + 6] == self.events.keys[row]) < 6:
            return f"{self.owner} has few others"
        return f"{self.owner} usually has one every {duration(self.usual_gaps[row])}"
