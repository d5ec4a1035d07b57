"""A table and its target, read apart, so that the target has no say even in which columns are used."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.core.errors import InputError, LimitError, OptionError
from untaught.core.messages import Message
from untaught.core.order import largest_first
from untaught.core.wording import counted
from untaught.dataset.options import Request
from untaught.supervised.folds import N_FOLDS
from untaught.supervised.target import Target
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.hints import match_names
from untaught.tables.logs.events import spellings
from untaught.tables.parse.words import quoted
from untaught.tables.plain import places_of
from untaught.tables.read import read_table
from untaught.tables.table import Column, ColumnSpec, Table

FEWEST_ROWS = 20
MOST_CLASSES = 50
LARGEST_TARGET = 1e100


@dataclass(frozen=True)
class Labelled:
    """The whole table, in which the target is ignored; the rows that have a target; and theirs."""

    table: Table
    column: Column
    known: np.ndarray
    target: Target


def read_labelled(request: Request, name: str, role: str | None) -> Labelled:
    """`role` is what the user's model takes the target for, if it says."""
    reading = request.reading
    records = read_records(request.source, reading, [name])
    name = spellings([name], records.cells.columns)[name]
    if records.cells.width == 1:
        raise InputError(f'The table has only the target "{name}", and no column to predict it from.')

    def is_target(given: str) -> bool:
        return match_names([given], records.cells.columns).get(given) == name

    if any(map(is_target, request.weights)):
        raise InputError(f'"{name}" is the target, so it has no say in the segments, and takes no weight.')
    asked = next((wish for given, wish in reading.roles.items() if is_target(given)), role)
    if role and asked != role:
        raise InputError(f'The model predicts a {role}, but the role of "{name}" is {asked}. Change one of the two.')
    if reading.use and all(map(is_target, reading.use)):
        raise OptionError('{use} names only the target "{name}". Name the columns to predict it from.', name=name)
    others = replace(
        reading,
        use=tuple(given for given in reading.use if not is_target(given)),
        ignore=(*reading.ignore, name),
        roles={given: wish for given, wish in reading.roles.items() if not is_target(given)},
        transpose=False,
    )
    table = replace(read_table(records, others), name=source_name(request.source))

    def typed(wish: str | None) -> Column:
        alone = replace(others, use=(name,), ignore=(), roles={name: wish} if wish else {})
        return read_table(records, alone).column(name)

    column = typed(asked)
    if column.spec.has_scale:  # its labels are classes, "Don't know" too, unless the steps were asked for
        steps = Column(
            ColumnSpec(name, "number", column.spec.note), pl.Series(name, places_of(column), nan_to_null=True)
        )
        column = steps if asked and column.spec.role == "ordered" else typed(column.spec.written_as)
    if not asked and column.spec.role == "number" and column.values.drop_nulls().n_unique() == 2:
        column = typed("category")
    known = np.flatnonzero(column.values.is_not_null().to_numpy())
    return Labelled(table, column, known, _target(column))


def _target(column: Column) -> Target:
    values = column.values.drop_nulls()
    name = column.spec.name
    if column.spec.role not in ("number", "category"):
        raise InputError(
            f'The target "{name}" must hold numbers or categories. '
            + column.spec.note
            + Message(" To use it anyway, pass {roles:{name}=number} or {roles:{name}=category}.", name=name)
        )
    if len(values) < FEWEST_ROWS:
        raise InputError(f'"{name}" has only {counted(len(values), "value")}. Comparing models takes {FEWEST_ROWS}.')
    if values.n_unique() < 2:
        raise InputError(f'The target "{name}" is the same in every row, so there is nothing to predict.')
    if column.spec.role == "number":
        numbers = values.to_numpy()
        if not 1 / LARGEST_TARGET < np.abs(numbers).max() < LARGEST_TARGET:
            raise InputError(f'The numbers in "{name}" are too large or too small to square. Change their unit.')
        return Target(numbers)
    classes = column.spec.levels
    if len(classes) > MOST_CLASSES:
        raise LimitError(
            f'The target "{name}" has {len(classes):,} classes; the limit is {MOST_CLASSES}. Merge some or, if they '
            + Message("are amounts, pass {roles:{name}=number}.", name=name)
        )
    codes = values.cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.int64)
    sizes = np.bincount(codes)
    if sizes[second := largest_first(sizes)[1]] < N_FOLDS:
        raise InputError(
            f'The second most common "{name}", {quoted(classes[second])}, has only {counted(sizes[second], "row")}. '
            f"Each of the {N_FOLDS} folds needs one."
        )
    return Target(codes, len(classes), classes)
