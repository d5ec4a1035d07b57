"""What turns one column into coordinates: the coders of numbers and categories, and what all coders read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix, Vector
from untaught.features.block_coders import BlockCoder, vectors_of
from untaught.features.documents import joined
from untaught.features.levels import Levels, indicator_height
from untaught.features.numbers import Scaling
from untaught.features.origin import Origin
from untaught.features.pictures import PictureCoder
from untaught.features.texts import TextCoder
from untaught.tables.plain import places_of
from untaught.tables.table import Column, Table


@dataclass(frozen=True)
class NumberCoder:
    """A number, a date or the steps of a scale. A stand-in value gets a flag, which takes half of the column's say."""

    source: str
    weight: float
    scaling: Scaling
    flag_height: float = 0.0
    is_date: bool = False
    in_embedding: bool = False

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        if self.in_embedding:
            return (Origin(self.source, "coordinate", self.source, self.weight, in_embedding=True),)
        number = Origin(self.source, "number", self.source, self.weight, is_date=self.is_date)
        return (
            (number, Origin(self.source, "flag", f"{self.source} is a stand-in", self.weight))
            if self.flag_height
            else (number,)
        )

    @property
    def treatment(self) -> str:
        if self.in_embedding:
            return "Part of an embedding, as each row has a length of 1 in these columns."
        if self.scaling.shared or self.scaling.common_spread:
            return "Scaled together with the other columns in its unit."
        return "Logged, as it is skewed, then scaled." if self.scaling.log_knee else "Scaled."

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        scaled = self.scaling.apply(measurements(column))
        if not self.flag_height:
            return (scaled * self.weight)[None]
        flagged = stand_ins(column)
        return np.array([np.where(flagged, 0.0, scaled), flagged * self.flag_height]) * (self.weight / np.sqrt(2))


@dataclass(frozen=True)
class CategoryCoder:
    """A category."""

    source: str
    weight: float
    levels: Levels

    @property
    def origins(self) -> tuple[Origin, ...]:
        return tuple(
            Origin(self.source, "level", f"{self.source}={level}", self.weight) for level in self.levels.coded_names
        )

    @property
    def treatment(self) -> str:
        return f"Its {self.levels.n_pooled:,} rarest levels are pooled." if self.levels.n_pooled else ""

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return (self.levels.coordinates().T * self.weight).take(self.levels.codes(column.values), axis=1)


ContentCoder = TextCoder | PictureCoder
Coder = NumberCoder | CategoryCoder | BlockCoder | ContentCoder


def sources_of(coder: Coder) -> tuple[str, ...]:
    """The columns that a coder reads."""
    return coder.sources if isinstance(coder, TextCoder) else (coder.source,)


def column_for(coder: Coder, table: Table) -> Column:
    """What `coder` encodes: its column or, for several text columns, their texts joined."""
    column = table.column(coder.source)
    if isinstance(coder, TextCoder):
        return joined([table.column(name) for name in coder.sources], column)
    return column


def is_encoded(column: Column) -> bool:
    """Whether a column is compared, and each cell holds one value."""
    return is_compared(column) and not column.values.dtype.is_nested()


def is_compared(column: Column) -> bool:
    """Whether a column of this role gets coordinates straight from its cells, as texts and pictures do not."""
    return column.spec.role not in ("text", "image", "ignored")


def measurements(column: Column) -> Vector:
    """Numbers, days since 1970, places on a scale or whole vectors, with NaN where missing or a stand-in."""
    if column.spec.has_scale:
        return places_of(column)
    if column.spec.role == "vector":
        return vectors_of(column)
    if column.spec.role == "date":
        return column.values.dt.epoch("ms").cast(pl.Float64).to_numpy() / 86_400_000
    return column.numbers if column.spec.stand_in is None else np.where(stand_ins(column), np.nan, column.numbers)


def stand_ins(column: Column) -> np.ndarray:
    """Which rows of a number column hold its stand-in value."""
    return column.numbers == column.spec.stand_in


def flag_height(share: float) -> float:
    """The height of the flag for a stand-in value that this share of the rows hold."""
    return float(np.sqrt(2) * indicator_height(np.array([share, 1 - share])))
