"""Groups put to work: their rules, their classes, how they follow an earlier fit, and how new rows compare."""

from dataclasses import dataclass, field
from typing import Literal

from untaught.findings.groups import Estimate

ChangeKind = Literal["units", "shift", "spread", "range", "blanks", "new levels", "levels", "shares", "outsiders"]


@dataclass(frozen=True)
class SliceRules:
    """The rules of all groups or all segments together. `accuracy` is the share of rows that they number rightly."""

    noun: str
    accuracy: float
    sentence: str
    sql: str | None = field(default=None, metadata={"summary": False})


@dataclass(frozen=True)
class Vanished:
    """A group or a segment of the earlier model that none continues."""

    id: int
    name: str


@dataclass(frozen=True)
class Continuity:
    """How a refit's groups or segments follow the earlier ones. `n_kept` rows have one number under both models."""

    noun: str
    n_kept: int
    share_kept: float
    new: tuple[int, ...]
    vanished: tuple[Vanished, ...]
    sentence: str


@dataclass(frozen=True)
class ClassScore:
    """A class, and the share of its labelled rows that were given it while they were held back."""

    name: str
    n_labelled: int
    recall: float | None


@dataclass(frozen=True)
class Classes:
    """What was learnt from a column of labels. `commonest` is the accuracy of always saying the commonest one."""

    column: str
    way: str  # by "group", by "segment", "linear" or by "neighbours"
    n_labelled: int
    accuracy: Estimate | None
    commonest: float | None
    scores: tuple[ClassScore, ...]
    unlabelled_groups: tuple[int, ...]
    sentence: str


@dataclass(frozen=True)
class Change:
    """One way in which new rows differ from the old. `size` is about the share of rows that would have to change."""

    column: str | None
    kind: ChangeKind
    text: str
    size: float


@dataclass(frozen=True)
class ColumnComparison:
    """A column's usual values at the fit, and now."""

    column: str
    before: str
    now: str
    changed: bool


@dataclass(frozen=True)
class Drift:
    """Whether new rows have `drifted` from those that the model was fitted on."""

    drifted: bool
    sentence: str
    advice: str | None
    n_rows_before: int
    changes: tuple[Change, ...]
    columns: tuple[ColumnComparison, ...]
