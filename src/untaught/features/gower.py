"""Gower's distance for mixed tables: the weighted mean, over columns, of a difference between 0 and 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import revealed
from untaught.core.errors import InputError, unknown_name
from untaught.features.block_coders import label_marks
from untaught.features.coders import is_compared, measurements
from untaught.features.encoding import checked_weights, nothing_to_use
from untaught.features.levels import MOST_LEVELS
from untaught.neighbors.metric import Metric, category_mask, fit_metric
from untaught.neighbors.space import make_space
from untaught.tables.formats.frames import from_frame
from untaught.tables.options import ReadOptions
from untaught.tables.parse.labels import as_strings
from untaught.tables.parse.saved import saved_spec
from untaught.tables.read import read_table, reread
from untaught.tables.table import Column, ColumnSpec, Role, Table

_UNSEEN_LEVEL = -1
N_SECTORS = 24  # of half a circle: distances are exact, but within one sector of the opposite point


@dataclass(frozen=True)
class GowerCoding:
    """Turns a table into the rows that `metric` measures: `make_space(coding.transform(table), coding.metric)`.

    `specs` are the columns used; a category's `levels` are those seen at fit.
    """

    specs: tuple[ColumnSpec, ...]
    metric: Metric

    def transform(self, table: Table) -> Matrix:
        """Numbers as they are, categories as codes, and NaN for a blank. Some roles take several columns."""
        return _rows(self.specs, table)

    def transform_frame(self, frame: Any) -> Matrix:
        """Likewise, for a frame with the columns of the one that this was fitted to."""
        return _rows(self.specs, _as_typed(frame, self.specs))


def fit_gower(table: Table, weights: Mapping[str, float] | None = None) -> GowerCoding:
    """Learn the ranges and levels of a table's columns, texts and pictures aside."""
    weight_of = checked_weights(table, weights or {})
    columns = [column for column in table.columns if is_compared(column) and weight_of.get(column.spec.name) != 0]
    if not columns:
        raise nothing_to_use(table)
    specs = tuple(saved_spec(Column(_with_levels(column), column.values)) for column in columns)
    params = {"weights": [weight_of.get(spec.name, 1.0) for spec in specs]}
    return GowerCoding(specs, _fit_metric(specs, _rows(specs, table), params))


def fit_gower_to_frame(frame: Any, params: Mapping[str, Any]) -> tuple[GowerCoding, Matrix]:
    """The coding and the rows of a frame, in which each column is what its dtype says. `params` are `metric_params`."""
    table = _as_typed(frame)
    specs = tuple(map(_with_levels, table.columns))
    rows = _rows(specs, table)
    return GowerCoding(specs, _fit_metric(specs, rows, params)), rows


def gower_distances(frame: Any, other: Any = None, *, weights: Any = None, categorical: Any = ()) -> Matrix:
    """Gower's distance, from 0 to 1, between the rows of a mixed table, or from its rows to those of `other`.

    Numbers and dates differ by their gap over the column's range, which spans both tables. Text, categories and
    booleans differ by 0 or 1. A missing number drops out of that pair's mean; a missing category is a level.
    An ordered categorical or an enum counts by its steps, a time of day goes round the clock, lists of labels differ
    by the labels that only one has, and lists of numbers by their mean gap over the widest range.

    Parameters
    ----------
    frame : DataFrame or 2-D array
        A pandas or Polars frame. Each column is what its dtype says, and all are used.
    other : DataFrame, 2-D array or None, default=None
        A table with the same columns, matched by name.
    weights : sequence, mapping or None, default=None
        A weight for each column, or a mapping from some of their names to weights; the rest weigh 1.
    categorical : sequence of str or int, default=()
        The names or positions of columns whose numbers are codes.

    Returns
    -------
    ndarray of shape (n_samples, n_others)
        The distance from each row of `frame` to each of `other`, or of itself.

    Examples
    --------
    >>> import polars as pl
    >>> from untaught import gower_distances
    >>> people = pl.DataFrame({"age": [20, 30, 60], "plan": ["free", "pro", "free"]})
    >>> gower_distances(people)
    array([[0.   , 0.625, 0.5  ],
           [0.625, 0.   , 0.875],
           [0.5  , 0.875, 0.   ]])
    >>> gower_distances(people[:1], people, weights={"plan": 3})
    array([[0.    , 0.8125, 0.25  ]])
    """
    params = {"weights": weights, "categorical": categorical}
    coding, rows = fit_gower_to_frame(frame, params)
    if other is None:
        return make_space(rows, coding.metric).matrix()
    other_rows = coding.transform_frame(other)
    metric = _fit_metric(coding.specs, np.vstack([rows, other_rows]), params)
    return make_space(other_rows, metric).keep().matrix(make_space(rows, metric))


def _with_levels(column: Column) -> ColumnSpec:
    spec = column.spec
    if spec.role == "category":
        return replace(spec, levels=tuple(sorted(column.label_counts())))
    return replace(spec, levels=spec.levels[:MOST_LEVELS]) if spec.role == "set" else spec


def _rows(specs: Sequence[ColumnSpec], table: Table) -> Matrix:
    return np.column_stack([_cells(spec, table.column(spec.name)) for spec in specs])


def _cells(spec: ColumnSpec, column: Column) -> Array:
    if spec.role == "cyclic":
        return _ramps(measurements(column) / spec.period)
    if spec.role == "set":
        return label_marks(column, revealed(spec.levels, column.label_counts())).T.astype(np.float64)
    if spec.role != "category":
        return measurements(column)
    levels = revealed(spec.levels, column.values.drop_nulls().unique())
    codes = column.values.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Float64)
    return np.where(column.values.is_null().to_numpy(), np.nan, codes.fill_null(_UNSEEN_LEVEL).to_numpy())


def _ramps(turns: Vector) -> Matrix:
    """Columns whose mean gap is the shorter way round. Each rises across one sector, and falls across the opposite."""
    past = (turns[:, None] * 2 * N_SECTORS - np.arange(N_SECTORS)) % (2 * N_SECTORS)
    return np.minimum(past, N_SECTORS + 1 - past).clip(0, 1)


def _width(spec: ColumnSpec) -> int:
    return {"cyclic": N_SECTORS, "set": len(spec.levels), "vector": spec.n_dimensions}.get(spec.role, 1)


def _fit_metric(specs: Sequence[ColumnSpec], rows: Matrix, params: Mapping[str, Any]) -> Metric:
    """`params` may name columns, where the metric itself knows only their positions."""
    place_of = {spec.name: place for place, spec in enumerate(specs)}

    def place(name: Any) -> int:
        if str(name) not in place_of:
            raise unknown_name("column", str(name), place_of)
        return place_of[str(name)]

    weights: Any = params.get("weights")
    if hasattr(weights, "items"):  # a mapping, or a pandas series
        by_place = {place(name): weight for name, weight in weights.items()}
        weights = [by_place.get(at, 1.0) for at in range(len(specs))]
    codes = params.get("categorical", ())
    codes = [place(each) if isinstance(each, str) else each for each in ([codes] if isinstance(codes, str) else codes)]
    declared = np.flatnonzero(category_mask(codes, len(specs)))
    categorical = [*declared, *(at for at, spec in enumerate(specs) if spec.role == "category")]
    params = {**params, "weights": weights, "categorical": categorical}
    if all(_width(spec) == 1 for spec in specs):
        return fit_metric(rows, "gower", params=params)
    return _with_blocks(fit_metric(np.zeros((1, len(specs))), "gower", params=params), specs, rows)


def _with_blocks(by_spec: Metric, specs: Sequence[ColumnSpec], rows: Matrix) -> Metric:
    """The columns of a block share its weight and its range. Two sets differ in at most twice the larger's labels."""
    widths = list(map(_width, specs))
    weights = []
    ranges = []
    for spec, weight, block in zip(
        specs, np.asarray(by_spec.weights), np.split(rows, np.cumsum(widths)[:-1], axis=1), strict=True
    ):
        n_parts = min(block.shape[1], 2 * block.sum(axis=1).max()) if spec.role == "set" else block.shape[1]
        weights.append(weight / max(n_parts, 1))
        widest = np.nan_to_num(np.fmax.reduce(block) - np.fmin.reduce(block)).max(initial=0)
        ranges.append(1.0 if spec.role in ("cyclic", "set") else widest)
    categorical = np.repeat(np.asarray(by_spec.categorical), widths)
    ranges = np.where(categorical, 0.0, np.repeat(ranges, widths))
    return Metric("gower", rows.shape[1], ranges, np.repeat(weights, widths), categorical)


def _as_typed(frame: Any, specs: Sequence[ColumnSpec] = ()) -> Table:
    """A frame with nothing guessed and nothing cleaned. Its columns take their roles from `specs`, or from dtypes."""
    records = from_frame(frame.convert_dtypes() if hasattr(frame, "convert_dtypes") else frame)
    cells = records.cells
    if specs and (not records.has_names or [spec.name for spec in specs] == [f"x{at}" for at in range(len(specs))]):
        if cells.width != len(specs):
            raise InputError(f"The table has {cells.width:,} columns, but the first one had {len(specs):,}.")
        cells = cells.rename(dict(zip(cells.columns, (spec.name for spec in specs), strict=True)))
    specs = specs or [_spec(column, records.has_names) for column in cells]
    for spec in specs:
        if spec.name not in cells.columns:
            raise unknown_name("column", spec.name, cells.columns)
    return Table(cells, tuple(_column(cells[spec.name], spec) for spec in specs))


def _spec(column: pl.Series, has_dtypes: bool) -> ColumnSpec:
    if isinstance(kind := column.dtype, pl.Enum):
        places = tuple(np.arange(len(kind.categories), dtype=np.float64).tolist())
        return ColumnSpec(column.name, "ordered", "", levels=tuple(kind.categories), places=places)
    is_listed = kind == pl.String and column.count() and column.str.contains(r"^\[.*\]$").all()
    if kind == pl.Time or kind.is_nested() or is_listed:
        options = ReadOptions(roles={column.name: "cyclic"}) if kind == pl.Time else ReadOptions(use=(column.name,))
        (spec,) = read_table(column.to_frame(), options).specs
        if spec.role in ("cyclic", "set", "vector"):
            return spec
    return ColumnSpec(column.name, _role(column, has_dtypes), "")


def _column(cells: pl.Series, spec: ColumnSpec) -> Column:
    if spec.role in ("cyclic", "set", "vector"):
        return reread(cells.to_frame(), [spec]).columns[0]
    return Column(spec, _values(cells, spec.written_as))


def _role(column: pl.Series, has_dtypes: bool) -> Role:
    if column.dtype in (pl.Date, pl.Datetime):
        return "date"
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        return "number"
    all_numerals = column.dtype == pl.String and column.cast(pl.Float64, strict=False).count() == column.count()
    return "number" if all_numerals and not has_dtypes else "category"  # an array of objects comes as text


def _values(column: pl.Series, role: Role) -> pl.Series:
    if role == "category":
        text = as_strings(column) if column.dtype.is_nested() else column.cast(pl.String)
        return text.str.to_titlecase() if column.dtype == pl.Boolean else text  # as Python spells them
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds()
    try:
        if role == "date" and column.dtype == pl.String:
            return column.str.to_datetime(time_unit="us")
        return column.cast(pl.Datetime("us") if role == "date" else pl.Float64)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f'Column "{column.name}" held {role}s in the first table, but holds something else here.'
        ) from error
