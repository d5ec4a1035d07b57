"""The unusual rows of a table."""

from dataclasses import dataclass, field

from untaught.core.arrays import Indices, Vector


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
class ScoreCurve:
    """The score at some ranks, from the strangest row down."""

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
    rows: tuple[UnusualRow, ...]  # the strangest outside clumps
    curve: ScoreCurve | None = field(metadata={"summary": False})
