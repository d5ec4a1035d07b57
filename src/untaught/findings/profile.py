"""The profile table: every column by every segment."""

from dataclasses import dataclass, field
from typing import Literal

Statistic = Literal["mean", "median", "share"]


@dataclass(frozen=True)
class ProfileLine:
    """One figure of one column: in all rows, and in each slice in the order in which those are listed.

    Attributes:
        level: What a share is the share of.
        total: A date is given in years, so 2021.5 is the middle of 2021. NaN stands for no figure.
        marks: 1 where a slice is above the other rows beyond chance, -1 where it is below, and otherwise 0.
        texts: The total and then the values, as they are printed.
        effects: How far each slice is from all rows, in standard deviations.
        is_quantity: Whether the figures can be read as they are, which a date or a place on a circle cannot.
    """

    column: str
    level: str | None
    measure: Statistic
    total: float
    values: tuple[float, ...]
    marks: tuple[int, ...]
    texts: tuple[str, ...]
    effects: tuple[float, ...] = field(metadata={"summary": False})
    is_quantity: bool = field(default=True, metadata={"summary": False})


@dataclass(frozen=True)
class ProfileTable:
    """The outcomes' lines, and then the other columns'. `noun` says whether the slices are groups or segments."""

    noun: str
    lines: tuple[ProfileLine, ...]
    note: str
