"""From a typed table to the cells that the detector judges."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import polars as pl

from untaught.anomaly.column_names import CategoryName, ColumnNames, NumberName, with_ranges
from untaught.anomaly.constants import constant_codes, find_constants
from untaught.anomaly.features import Cells
from untaught.anomaly.keys import digests
from untaught.anomaly.per_entity import SHORTEST
from untaught.anomaly.rarity import BLANK, COMMON_SHARE
from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import concealed
from untaught.core.errors import unknown_name
from untaught.features.block_coders import SetCoder, VectorCoder
from untaught.features.calendar import NO_DATES, Calendar, fit_calendar
from untaught.features.coders import Coder, ContentCoder, is_encoded, measurements
from untaught.features.familiarity import Familiarity, fit_familiarity
from untaught.features.levels import MISSING
from untaught.features.remoteness import Remoteness
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.ids import Ids, id_keys, read_ids
from untaught.tables.parse.saved import saved_spec
from untaught.tables.plain import quietest_place, unrolled
from untaught.tables.table import Column, Table

HOURS = 24


@dataclass(frozen=True)
class Owners:
    """The keys that have a history, longest first. A key is kept only as a salted hash."""

    salt: str
    digests: Array
    are_ids: bool = False  # version 1 files told apart all spellings of a key

    def codes(self, cells: pl.Series) -> Array:
        """Each row's owner, or -1 where it is blank or has no history."""
        ids = read_ids(cells) if self.are_ids else _version_1_keys(cells)
        known = {digest: code for code, digest in enumerate(self.digests.tolist())}
        pairs = zip(
            digests(ids.names, self.salt), digests(ids.keys if self.are_ids else ids.names, self.salt), strict=True
        )
        return np.array([*(known.get(exact, known.get(folded, -1)) for exact, folded in pairs), -1])[ids.codes]


@dataclass(frozen=True)
class Sources:
    """Which columns are judged, and as what."""

    names: ColumnNames
    owners: Owners | None = None
    contents: tuple[Familiarity | Remoteness, ...] = ()
    calendar: Calendar = NO_DATES

    @property
    def columns(self) -> list[str]:
        """The table's column behind each number, and then each category."""
        return [name.source for name in (*self.names.numbers, *self.names.categories)]

    def cells(self, table: Table) -> Cells:
        """The rows of `table`, matched by column name."""
        contents = {each.coder.source: each.unfamiliarity(table) for each in self.contents}
        moved = self.calendar.moved_back(table)
        numbers = self._numbers(moved, contents)
        moves = None if moved is table else np.nan_to_num(self._numbers(table, contents) - numbers).round()
        categories = tuple(
            name if name.is_constant else name.shown_by(_labels(table.column(name.source).values))
            for name in self.names.categories
        )
        codes = [
            constant_codes(table, name) if name.is_constant else _codes(table.column(name.source).values, name.levels)
            for name in categories
        ]
        if self.owners and (within := self.names.within):
            if within not in table.cells.columns:
                raise unknown_name("column", within, table.cells.columns)
            codes.append(self.owners.codes(table.cells[within]))
        return Cells(numbers, np.array(codes, np.int64).reshape(-1, table.n_rows).T, categories, moves)

    def _numbers(self, table: Table, contents: dict[str, Vector]) -> Matrix:
        numbers = [
            contents[name.source] if name.source in contents else _numbers(table.column(name.source), name)
            for name in self.names.numbers
        ]
        return np.array(numbers, np.float64).reshape(-1, table.n_rows).T


def fit_sources(
    table: Table,
    used: Collection[str],
    within: str | None = None,
    coders: Sequence[Coder] = (),
    reading: ReadOptions = NO_OPTIONS,
) -> Sources:
    """Name the `used` columns. A date that has a time gives two numbers: the moment, and the time of day.

    Texts, pictures, sets and vectors give one each, through their `coders`.
    """
    contents = tuple(fit_familiarity(coder, table) for coder in coders if isinstance(coder, ContentCoder))
    contents += tuple(Remoteness.fit(coder, table) for coder in coders if isinstance(coder, SetCoder | VectorCoder))
    numbers = []
    categories = []
    for column in (column for column in table.columns if column.spec.name in used and is_encoded(column)):
        spec = column.spec
        if spec.role == "category":
            # Common blanks are a level. A few are no anomaly, any more than a missing number is.
            is_level = column.values.null_count() >= COMMON_SHARE * table.n_rows
            labels = column.values.fill_null(MISSING) if is_level else column.values.drop_nulls()
            levels, counts = _by_count(labels)
            categories.append(CategoryName(spec.name, concealed(levels.to_list(), counts)))
            continue
        values = measurements(column)
        if spec.has_scale:
            cut = quietest_place(values, spec.period) if spec.period else 0.0
            numbers.append(NumberName(spec.name, "number", day_start=cut, scale=saved_spec(column)))
            continue
        numbers.append(NumberName(spec.name, "date" if spec.role == "date" else "number", unit=spec.unit))
        if spec.role == "date" and (day_start := _quietest_hour(values[~np.isnan(values)])) is not None:
            numbers.append(NumberName(spec.name, "time", day_start=day_start))
    numbers = list(with_ranges(numbers, [_numbers(table.column(name.source), name) for name in numbers]))
    numbers += [NumberName(each.coder.source, "content", 1.0, each.most, False) for each in contents]
    names = ColumnNames(tuple(numbers), (*categories, *find_constants(table, reading)), within)
    owners = None if within is None else _fit_owners(table.cells[within])
    return Sources(names, owners, contents, fit_calendar(table, used))


def _numbers(column: Column, name: NumberName) -> Vector:
    values = measurements(column)
    if column.spec.period:
        return unrolled(values, column.spec.period, name.day_start)
    return _hours(values, name.day_start) if name.kind == "time" else values


def _hours(days: Vector, day_start: float) -> Vector:
    return unrolled((days % 1 * HOURS).round(4), HOURS, day_start)


def _quietest_hour(days: Vector) -> float | None:
    """Where to cut the clock's circle; None where the time of day says nothing that the date does not."""
    hours = _hours(days, 0)
    if np.count_nonzero(np.bincount(hours.astype(int))) < 4 or np.ptp(days) < 3:
        return None
    return quietest_place(hours, HOURS)


def _labels(values: pl.Series) -> Iterator[str]:
    """Lazily, as only a category with rare levels asks."""
    yield from values.unique().fill_null(MISSING)


def _codes(values: pl.Series, levels: tuple[str, ...]) -> Array:
    places = values.fill_null(MISSING).cast(pl.Enum(levels), strict=False).to_physical()
    codes = places.cast(pl.Int64).fill_null(-1).to_numpy()
    return np.where((codes < 0) & values.is_null().to_numpy(), BLANK, codes)


def _by_count(values: pl.Series) -> pl.DataFrame:
    return values.rename("level").value_counts().sort("count", "level", descending=[True, False])


def _version_1_keys(cells: pl.Series) -> Ids:
    known = cells.fill_nan(None) if cells.dtype.is_float() else cells
    keys = known.cast(pl.String).str.strip_chars().str.replace(r"^(\d+)\.0+$", "$1").replace("", None)
    names = keys.drop_nulls().unique()
    return Ids(names, Ids(names, np.empty(0, np.int32)).places(keys))


def _fit_owners(cells: pl.Series) -> Owners:
    keys = _by_count(id_keys(cells).drop_nulls()).filter(pl.col("count") >= SHORTEST)
    # The salt comes from the histories' lengths, so that the same table always gives the same model.
    salt = blake2b(keys["count"].to_numpy().tobytes(), digest_size=8).hexdigest()
    return Owners(salt, np.array(digests(keys["level"], salt), np.uint64), are_ids=True)
