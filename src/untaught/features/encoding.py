"""A table as a matrix in which every used column has the same say, unless a weight gives it more."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix, Vector
from untaught.core.errors import InputError, require_number
from untaught.core.limits import require_memory
from untaught.features.filling import MOST_FITTED_ROWS, Filling, fit_filling
from untaught.features.levels import Levels, fit_levels, indicator_height
from untaught.features.numbers import Scaling, fit_scaling, fit_shared_scalings
from untaught.features.origin import Origin
from untaught.tables.table import Column, ColumnSpec, Table

ROWS_AT_A_TIME = 2**15
MOST_WEIGHT = 1e6


@dataclass(frozen=True)
class NumberCoder:
    """A number or a date. A stand-in value gets a flag, which takes half of the column's say."""

    source: str
    weight: float
    scaling: Scaling
    flag_height: float = 0.0

    @property
    def origins(self) -> tuple[Origin, ...]:
        number = Origin(self.source, "number", self.source, self.weight)
        return (
            (number, Origin(self.source, "flag", f"{self.source} is a stand-in", self.weight))
            if self.flag_height
            else (number,)
        )

    @property
    def treatment(self) -> str:
        if self.scaling.shared:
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


Coder = NumberCoder | CategoryCoder


@dataclass(frozen=True)
class Encoding:
    """Everything about the encoding is frozen at fit, so a row's coordinates never depend on its batch."""

    coders: tuple[Coder, ...]
    filling: Filling

    @property
    def origins(self) -> tuple[Origin, ...]:
        """What each column of the matrix is."""
        return tuple(origin for coder in self.coders for origin in coder.origins)

    def transform(self, table: Table) -> Matrix:
        """The rows of `table` as a finite float64 matrix."""
        rows = _encode(self.coders, table)
        self.filling.fill(rows)
        return rows


def specs_for(encoding: Encoding, table: Table) -> tuple[ColumnSpec, ...]:
    """How to read new rows for `encoding`. An unused column keeps only its name and its place."""
    used = {coder.source for coder in encoding.coders}
    return tuple(spec if spec.name in used else ColumnSpec(spec.name, "ignored", "") for spec in table.specs)


def fit_encoding(table: Table, weights: Mapping[str, float] | None = None, *, pool_rare: bool = True) -> Encoding:
    """Learn the encoding of the table's numbers, dates and categories. A weight multiplies a column's coordinates."""
    weight_of = checked_weights(table, weights or {})
    columns = [column for column in table.columns if is_encoded(column) and weight_of.get(column.spec.name) != 0]
    observed = {column.spec.name: _observed(column) for column in columns if column.spec.role == "number"}
    names = list(observed)
    shared = {names[at]: scaling for at, scaling in fit_shared_scalings(list(observed.values())).items()}
    coders = tuple(
        _fit_coder(column, weight_of.get(column.spec.name, 1.0), shared.get(column.spec.name), pool_rare)
        for column in columns
    )
    if not any(coder.origins for coder in coders):
        raise nothing_to_use(table)
    return Encoding(coders, fit_filling(_encode(coders, table, every=-(-table.n_rows // MOST_FITTED_ROWS))))


def is_encoded(column: Column) -> bool:
    """Whether a column of this role gets coordinates."""
    return column.spec.role in ("number", "date", "category")


def measurements(column: Column) -> Vector:
    """A number column's values, or a date column's days since 1970, with NaN where missing or a stand-in."""
    if column.spec.role == "date":
        return column.values.dt.epoch("ms").cast(pl.Float64).to_numpy() / 86_400_000
    values = column.values.to_numpy()
    return values if column.spec.stand_in is None else np.where(stand_ins(column), np.nan, values)


def stand_ins(column: Column) -> np.ndarray:
    """Which rows of a number column hold its stand-in value."""
    return column.values.to_numpy() == column.spec.stand_in


def _observed(column: Column) -> Vector:
    values = measurements(column)
    return values[~np.isnan(values)]


def _fit_coder(column: Column, weight: float, shared: Scaling | None, pool_rare: bool) -> Coder:
    spec = column.spec
    if spec.role == "category":
        return CategoryCoder(spec.name, weight, fit_levels(column.values, pool_rare=pool_rare))
    scaling = shared or fit_scaling(_observed(column), may_log=spec.role == "number")
    if spec.stand_in is None:
        return NumberCoder(spec.name, weight, scaling)
    share = stand_ins(column).mean()
    return NumberCoder(spec.name, weight, scaling, np.sqrt(2) * indicator_height(np.array([share, 1 - share])))


def _encode(coders: tuple[Coder, ...], table: Table, every: int = 1) -> Matrix:
    """Coordinates for every so many rows, with NaN for missing numbers."""
    n_rows, width = -(-table.n_rows // every), sum(len(coder.origins) for coder in coders)
    require_memory(9 * n_rows * width, f"Encoding {n_rows:,} rows", "Pick fewer columns with --use, or fewer rows.")
    rows = np.empty((n_rows, width))
    columns = [table.column(coder.source) for coder in coders]
    for start in range(0, n_rows, ROWS_AT_A_TIME):
        part = slice(start * every, (start + ROWS_AT_A_TIME) * every, every)
        pieces = [
            coder.encode(Column(each.spec, each.values[part])) for coder, each in zip(coders, columns, strict=True)
        ]
        rows[start : start + ROWS_AT_A_TIME] = np.concatenate(pieces).T
    return rows


def checked_weights(table: Table, weights: Mapping[str, float]) -> dict[str, float]:
    checked = {}
    for name, weight in weights.items():
        column = table.column(str(name))
        checked[column.spec.name] = require_number(f'The weight of "{name}"', weight, 0, MOST_WEIGHT)
        if weight and not is_encoded(column):
            raise InputError(
                f'Column "{name}" has a weight, but is not used. {column.spec.note} '
                f"To use it, pass --as {name}=number or --as {name}=category."
            )
    return checked


def nothing_to_use(table: Table) -> InputError:
    reasons = " ".join(f'"{column.spec.name}": {column.spec.note}' for column in table.columns[:3])
    return InputError(
        f"No column holds numbers, dates or categories that vary. {reasons}\n"
        "To use a column anyway, pass --as COL=number or --as COL=category."
    )
