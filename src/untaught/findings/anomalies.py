"""The unusual rows of a table."""

from dataclasses import dataclass, field

from untaught.core.arrays import Array, Indices, Matrix, Vector


@dataclass(frozen=True)
class UnusualRow:
    """One row, counted from 1. `cells` are those that the user asked to show."""

    row: int
    score: float
    flagged: bool
    reason: str
    cells: dict[str, str]


@dataclass(frozen=True)
class Clump:
    """A small group that lies apart from the rest: one finding, however many rows it has. `rows` are its first."""

    size: int
    sentence: str
    rows: tuple[int, ...]


@dataclass(frozen=True)
class Pattern:
    """Flagged rows, outside clumps, that are unusual in the same way and the same columns."""

    kind: str
    columns: tuple[str, ...]
    n_rows: int
    text: str


@dataclass(frozen=True)
class Episode:
    """Rows of a log or a series that are unusual together. `rows` are its first, and `total` the sum of its amounts."""

    kind: str
    size: int
    sentence: str
    rows: tuple[int, ...]
    score: float
    total: float | None
    cells: dict[str, str]


@dataclass(frozen=True)
class Band:
    """Points of a series, in days since 1970. `expected` has three rows: the lowest ordinary value to the highest."""

    column: str
    whose: str
    days: Vector
    values: Vector
    expected: Matrix
    flagged: Array


@dataclass(frozen=True)
class ScoreCurve:
    """The scores at some ranks. 1 is where ordinary variation ends."""

    ranks: Indices
    scores: Vector


@dataclass(frozen=True)
class Anomalies:
    """`n_beyond` rows lie beyond ordinary variation. Those above `threshold` are flagged: by default, the same."""

    headline: str
    sentence: str
    threshold: float
    n_beyond: int
    within: str | None
    clumps: tuple[Clump, ...]
    patterns: tuple[Pattern, ...]
    rows: tuple[UnusualRow, ...]  # the strangest outside clumps, and of a long list only a few of each pattern
    curve: ScoreCurve | None = field(repr=False, metadata={"summary": False})
    n_worth_a_look: int = 0
    reading: str | None = None  # how a log or a series was read
    n_episodes: int = 0
    episodes: tuple[Episode, ...] = ()
    bands: tuple[Band, ...] = field(default=(), repr=False, metadata={"summary": False})
