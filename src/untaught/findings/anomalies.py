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
class EvidenceCurve:
    """How far out the rows lie at some ranks, by their worst test. 1 is where ordinary variation ends."""

    ranks: Indices
    evidence: Vector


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
    curve: EvidenceCurve | None = field(metadata={"summary": False})
