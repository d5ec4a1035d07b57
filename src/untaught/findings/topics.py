"""The fine topics inside themes, and texts that are all but the same."""

from dataclasses import dataclass
from typing import Literal

Trend = Literal["rising", "falling", ""]


@dataclass(frozen=True)
class Timeline:
    """Each topic's share of the rows of each period. `shares` and `trends` are in the order of the segments.

    `periods` are the first days of those that have rows, and a trend is one that chance does not explain.
    """

    column: str
    unit: str  # "month"
    periods: tuple[str, ...]
    sizes: tuple[int, ...]
    shares: tuple[tuple[float, ...], ...]
    trends: tuple[Trend, ...]


@dataclass(frozen=True)
class TopicSummary:
    """Says that the segments are topics, and the groups their themes."""

    sentence: str
    timeline: Timeline | None = None


@dataclass(frozen=True)
class CopySet:
    """Rows, counted from 1, whose texts are the same or nearly so, and how the first begins."""

    rows: tuple[int, ...]
    text: str


@dataclass(frozen=True)
class NearCopies:
    """`sets` has the largest first. It is empty where no row may be shown."""

    sentence: str
    column: str
    n_rows: int
    sets: tuple[CopySet, ...]
