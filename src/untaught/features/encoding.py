"""A table as a matrix in which every used column has the same say, unless a weight gives it more."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from untaught.core import messages
from untaught.core.arrays import Matrix
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import InputError, OptionError, require_number
from untaught.features.block_coders import CircleCoder, SetCoder, VectorCoder
from untaught.features.coders import (
    CategoryCoder,
    Coder,
    ContentCoder,
    NumberCoder,
    flag_height,
    is_compared,
    measurements,
    sources_of,
    stand_ins,
)
from untaught.features.filling import Filling, fit_filling
from untaught.features.levels import fit_levels
from untaught.features.matrix import encode_columns
from untaught.features.numbers import Scaling, fit_scalings, fit_shared_scalings
from untaught.features.origin import Origin
from untaught.features.pictures import fit_pictures
from untaught.features.pretrained import NO_MEDIA_OPTIONS, MediaOptions
from untaught.features.proportions import in_proportion
from untaught.features.texts import fit_text
from untaught.tables.hints import column_named
from untaught.tables.roles.advice import better_questions
from untaught.tables.table import Column, ColumnSpec, Table

MOST_WEIGHT = 1e6
# The widths of the vectors that language and picture models give.
FEWEST_IN_EMBEDDING = 32
MOST_IN_EMBEDDING = 4096
ROUNDED_LENGTH = 0.01  # how far from 1 a length is once its coordinates have three decimals, with room to spare
ROWS_FOR_LENGTHS = 100


@dataclass(frozen=True)
class Encoding:
    """Everything about the encoding is frozen at fit, so a row's coordinates never depend on its batch."""

    coders: tuple[Coder, ...]
    filling: Filling

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        """What each column of the matrix is."""
        return tuple(origin for coder in self.coders for origin in coder.origins)

    @property
    def embedding(self) -> set[str]:
        """The columns that are one vector together, and mean nothing one by one."""
        return {origin.source for origin in self.origins if origin.in_embedding}

    @property
    def notes(self) -> tuple[str, ...]:
        """How texts and pictures were compared."""
        return tuple(coder.note for coder in self.coders if isinstance(coder, ContentCoder))

    def transform(self, table: Table) -> Matrix:
        """The rows of `table` as a finite float64 matrix."""
        rows = encode_columns(self.coders, table, {})
        self.filling.fill(rows)
        return rows

    def is_sound(self) -> bool:
        return sum(len(coder.origins) for coder in self.coders) == len(self.filling.means)


def specs_for(encoding: Encoding, table: Table) -> tuple[ColumnSpec, ...]:
    """How to read new rows for `encoding`. An unused column keeps only its name and its place."""
    used = {name for coder in encoding.coders for name in sources_of(coder)}
    return tuple(spec if spec.name in used else ColumnSpec(spec.name, "ignored", "") for spec in table.specs)


def encode_table(
    table: Table,
    weights: Mapping[str, float] | None = None,
    *,
    pool_rare: bool = True,
    fewest_rows: int = FEWEST_SHARING,
    media: MediaOptions = NO_MEDIA_OPTIONS,
    refit: Callable[[tuple[Coder, ...]], tuple[Coder, ...]] | None = None,
) -> tuple[Encoding, Matrix]:
    """The encoding of the table's used columns, and its matrix. A weight multiplies a column's coordinates.

    Where the table is a sample, `refit` gives its coders the figures of all rows. With `pool_rare`, a level needs
    `fewest_rows` to have a coordinate, unless that would leave the table with none.
    """
    weight_of = dict.fromkeys((spec.name for spec in table.specs), 1.0)
    weight_of |= checked_weights(table, weights or {}, lambda column: column.spec.role != "ignored")
    columns = [column for column in table.columns if weight_of[column.spec.name]]
    scalings = _fit_scalings([column for column in columns if column.spec.role in ("number", "ordered", "date")])
    contents = list(_fit_contents(columns, weight_of, media))
    coders = (
        *(
            _fit_coder(column, weight_of[column.spec.name], scalings.get(column.spec.name), pool_rare, fewest_rows)
            for column in filter(is_compared, columns)
        ),
        *(coder for coder, _ in contents),
    )
    if not any(coder.origins for coder in coders):
        raise InputError(contents[0][0].note) if contents else nothing_to_use(table)
    coders = _with_embedding(_in_proportion(coders, table), table)
    coders = refit(coders) if refit else coders
    if pool_rare and table.n_rows >= fewest_rows:
        coders = _without_rare_levels(coders, (fewest_rows - 0.5) / table.n_rows)
    rows = encode_columns(coders, table, {coder.source: coordinates for coder, coordinates in contents})
    filling = fit_filling(rows)
    filling.fill(rows)
    return Encoding(coders, filling), rows


def _in_proportion(coders: tuple[Coder, ...], table: Table) -> tuple[Coder, ...]:
    scalings = {
        coder.source: coder.scaling
        for coder in coders
        if isinstance(coder, NumberCoder) and not (coder.is_date or coder.scaling.shared)
    }
    columns = [table.column(name) for name in scalings]
    found = in_proportion([each.spec for each in columns], lambda name: measurements(table.column(name)), scalings)
    return tuple(replace(coder, scaling=found[coder.source]) if coder.source in found else coder for coder in coders)


def _with_embedding(coders: tuple[Coder, ...], table: Table) -> tuple[Coder, ...]:
    """Columns of one unit in which every row has a length of 1 are one vector, which may hold topics."""
    numbers = (each for each in coders if isinstance(each, NumberCoder))
    names = {each.source for each in numbers if each.scaling.shared and not each.flag_height}
    if not FEWEST_IN_EMBEDDING <= len(names) <= MOST_IN_EMBEDDING:
        return coders
    top = np.array([table.column(name).values.head(ROWS_FOR_LENGTHS).to_numpy() for name in names])
    if np.mean(np.abs(np.linalg.norm(top, axis=0) - 1) < ROUNDED_LENGTH) < 0.9:  # a few may be blank
        return coders
    return tuple(replace(each, in_embedding=True) if each.source in names else each for each in coders)


def _without_rare_levels(coders: tuple[Coder, ...], fewest_share: float) -> tuple[Coder, ...]:
    pooled = tuple(
        replace(coder, levels=coder.levels.shared_by(fewest_share)) if isinstance(coder, CategoryCoder) else coder
        for coder in coders
    )
    return pooled if any(coder.origins for coder in pooled) else coders


def _fit_scalings(columns: list[Column]) -> dict[str, Scaling]:
    values = {column.spec.name: measurements(column) for column in columns}
    undated = [column.spec.name for column in columns if column.spec.role != "date"]
    shared = {undated[at]: scaling for at, scaling in fit_shared_scalings([values[name] for name in undated]).items()}
    alone = {column.spec.name: column.spec.role == "number" for column in columns if column.spec.name not in shared}
    return shared | dict(zip(alone, fit_scalings([values[name] for name in alone], [*alone.values()]), strict=True))


def _fit_coder(column: Column, weight: float, scaling: Scaling | None, pool_rare: bool, fewest_rows: int) -> Coder:
    spec = column.spec
    if spec.role == "cyclic":
        return CircleCoder.fit(column, weight)
    if spec.role == "set":
        return SetCoder.fit(column, weight, fewest_rows if len(column.values) >= 2 * fewest_rows else 1)
    if spec.role == "vector":
        return VectorCoder.fit(column, weight)
    if scaling is None:
        return CategoryCoder(spec.name, weight, fit_levels(column.values, pool_rare=pool_rare))
    if spec.stand_in is None:
        return NumberCoder(spec.name, weight, scaling, is_date=spec.role == "date")
    return NumberCoder(spec.name, weight, scaling, flag_height(float(stand_ins(column).mean())))


def _fit_contents(
    columns: list[Column], weight_of: Mapping[str, float], media: MediaOptions
) -> Iterator[tuple[ContentCoder, Matrix]]:
    """Text columns of one weight make one document: a title alone has too few words to place its row."""
    texts: dict[float, list[Column]] = {}
    for column in columns:
        if column.spec.role == "text":
            texts.setdefault(weight_of[column.spec.name], []).append(column)
        elif column.spec.role == "image":
            yield fit_pictures(column, weight_of[column.spec.name], media)
    for weight, alike in texts.items():
        yield fit_text(alike, weight, media)


def checked_weights(
    table: Table, weights: Mapping[str, float], is_used: Callable[[Column], bool] = is_compared
) -> dict[str, float]:
    checked = {}
    names = dict.fromkeys(spec.name for spec in table.specs)
    for name, weight in weights.items():
        column = table.column(str(name) if str(name) in names else column_named(str(name), list(names)))
        checked[column.spec.name] = require_number(f'The weight of "{name}"', weight, 0, MOST_WEIGHT)
        if weight and not is_used(column):
            raise OptionError(
                'Column "{name}" has a weight, but is not used. {note} '
                "To use it, pass {roles:{name}=number} or {roles:{name}=category}.",
                name=name,
                note=column.spec.note,
            )
    return checked


def nothing_to_use(table: Table) -> InputError:
    """The reasons that the user did not give come first."""
    if any(map(is_compared, table.columns)):
        return InputError("No column is left to use: each one is ignored, never varies, or has a weight of 0.")
    if (advice := better_questions(table)) and advice[0].command:
        return InputError(f"No column measures anything. {advice[0].sentence}\n{advice[0].command}")
    specs = sorted(table.specs, key=lambda spec: "as you asked" in spec.note)
    reasons = messages.joined(f'"{spec.name}": ' + spec.note for spec in specs[:3])
    return OptionError(
        "No column holds numbers, dates or categories that vary. {reasons}\n"
        "To use a column anyway, pass {roles:COL=number} or {roles:COL=category}.",
        reasons=reasons,
    )
