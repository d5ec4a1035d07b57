"""Customers from a sales log: their segments, and whether such segments told who would come back."""

from dataclasses import dataclass, field

from untaught.core.arrays import Labels, Vector
from untaught.findings.groups import Estimate, Group


@dataclass(frozen=True)
class Spread:
    """A figure's median, and the quartiles around it."""

    low: float
    median: float
    high: float


@dataclass(frozen=True, kw_only=True)
class CustomerSegment(Group):
    """A segment of customers. Its `differences` are those of its people, where they are beyond chance."""

    revenue: float
    revenue_share: float | None  # None where the net total is not above zero
    recency_days: Spread
    frequency: Spread
    amount: Spread
    average_amount: Spread
    profile: str
    top_customers: tuple[dict[str, str], ...] | None = None  # only with `show`


@dataclass(frozen=True)
class Comeback:
    """A segment as it was at the cut. `segment` is the number of today's counterpart, and `name` its own then."""

    segment: int | None
    name: str
    size: int
    n_back: int
    came_back: Estimate
    revenue_share: float | None  # of what these customers spent after the cut


@dataclass(frozen=True)
class BackTest:
    """The same steps on the log up to `cut`, set against the `days` after it. `passed` is None if none was made.

    `ranking` is the chance that, of one who came back and one who did not, the first is in the segment with the better
    return. `ranking_by_recency` is that chance for the more recent of the two.
    """

    passed: bool | None
    sentence: str
    notes: tuple[str, ...] = ()
    cut: str | None = None
    days: int | None = None
    came_back: Estimate | None = None
    segments: tuple[Comeback, ...] = ()
    ranking: float | None = None
    ranking_by_recency: float | None = None


@dataclass(frozen=True)
class CustomerCloud:
    """Some customers, to be drawn. `places` are those of their segments among the findings'."""

    recency_days: Vector
    frequency: Vector
    amount: Vector
    places: Labels


@dataclass(frozen=True)
class LineCounts:
    """What became of the log's lines. Each line that is left out is counted once."""

    n_used: int
    n_no_customer: int
    n_no_date: int
    n_outside_period: int
    n_repeated: int
    n_returns: int
    n_no_amount: int
    n_returns_only_customers: int
    n_skipped: int = 0  # cancelled orders, guests and the like


@dataclass(frozen=True)
class Customers:
    """The customers of the period from `since` to `as_of`, both included."""

    n_customers: int
    since: str
    as_of: str
    revenue: float
    unit: str
    sentence: str
    lines: LineCounts
    remarks: tuple[str, ...]
    glossary: dict[str, str]
    back_test: BackTest
    people: str | None = None  # what the people's columns say of the segments
    cloud: CustomerCloud | None = field(default=None, metadata={"summary": False})
