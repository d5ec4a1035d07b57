"""Which columns of a log hold the amount, the counterparty and the place, going by what is in them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from untaught.core.errors import OptionError
from untaught.core.wording import clipped
from untaught.tables.hints import hint, words_of
from untaught.tables.orders import is_constant_within
from untaught.tables.roles.panel import is_plain
from untaught.tables.table import Column, Table

SAMPLED_ROWS = 30_000  # of whole histories
FEWEST_COUNTERPARTIES = 12  # fewer are the levels of a category
LEAST_STAYING = 0.75  # the share of a key's rows that are at the place of the row before
ITEMISED_SHARE = 0.2  # of rows, at the very time of their key's row before: such a log lists the lines of receipts
_LATITUDE = {"lat", "latitude"}
_LONGITUDE = {"lon", "lng", "long", "longitude"}
_MONEY = {"amount", "amt", "total", "value", "price", "cost", "sum"}


@dataclass(frozen=True)
class LogColumns:
    """`kind` is a category of counterparties. `place` is a label, or a latitude and a longitude, or nothing."""

    key: str
    time: str
    amount: str | None = None
    counterparty: str | None = None
    kind: str | None = None
    place: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        """How the log was read."""
        roles = {
            "time": self.time,
            "amount": self.amount,
            "counterparty": self.counterparty,
            "place": "/".join(self.place),
        }
        said = "; ".join(f"{role}: {clipped(name)}" for role, name in roles.items() if name)
        return f"Read as a log for each {clipped(self.key)} ({said})."


def find_columns(
    table: Table,
    key: str,
    time: str,
    left_out: Collection[str] = (),
    amount: str | None = None,
    counterparty: str | None = None,
    place: Sequence[str] = (),
) -> LogColumns:
    """Those that are given stay. The others are judged on the whole histories of some keys."""
    if len(place) > 2:
        raise OptionError("{place} takes one column of names, or a latitude and a longitude.")
    for name in (amount, *(place if len(place) == 2 else ())):
        if name and table.column(name).spec.role != "number":
            raise OptionError('Column "{name}" was not read as numbers. Pass {roles:{name}=number}.', name=name)
    taken = {key, time, amount, counterparty, *place, *left_out}
    free = [column for column in table.columns if column.spec.name not in taken and is_plain(column)]
    keys = table.cells[key]
    frame = pl.DataFrame(
        [keys, table.column(time).values.alias(time), *(each.values.alias(each.spec.name) for each in free)]
    )
    if counterparty:
        frame = frame.with_columns(table.cells[counterparty])
    frame = frame.filter(keys.is_in(_some_keys(keys).implode())).sort(key, time)
    numbers = [column for column in free if column.spec.role == "number" and frame[column.spec.name].count()]
    place = tuple(place) or _coordinates(frame, key, [column.spec.name for column in numbers])
    amount = amount or _amount(frame, key, [column for column in numbers if column.spec.name not in place])
    if _is_itemised(frame, key, time):  # what was bought is no party to a visit
        free = [each for each in free if is_constant_within(frame, [key, time], each.spec.name)]
        frame = frame.unique([key, time], maintain_order=True)
    labels = [each.spec.name for each in free if each.spec.name not in (amount, *place) and _is_label(frame, key, each)]
    labels.sort(key=lambda name: -frame[name].n_unique())
    staying = [name for name in labels if _is_place(frame, key, name)]
    moving = [name for name in labels if name not in staying and _moves(frame, key, name) > 0.01]
    if not counterparty:
        many = (name for name in (*moving, *staying[:-1]) if frame[name].n_unique() >= FEWEST_COUNTERPARTIES)
        counterparty = next(many, None)
    kinds = [name for name in moving if counterparty and name != counterparty and _follows(frame, counterparty, name)]
    place = place or tuple(name for name in staying if name != counterparty)[-1:]
    return LogColumns(key, time, amount, counterparty, kinds[0] if kinds else None, place)


def _some_keys(keys: pl.Series) -> pl.Series:
    distinct = keys.drop_nulls().unique().sort()
    return distinct.gather_every(max(min(len(keys) // SAMPLED_ROWS, len(distinct) // 50), 1))


def _is_itemised(frame: pl.DataFrame, key: str, time: str) -> bool:
    dated = frame.select(key, time).drop_nulls()
    return dated[time].dt.time().n_unique() > 1 and dated.n_unique() <= (1 - ITEMISED_SHARE) * len(dated)


def _restlessness(frame: pl.DataFrame, key: str, name: str) -> float:
    """How far a number moves from one of a key's rows to the next: 1 if as far as between any two rows."""
    known = frame.select(key, pl.col(name).rank()).drop_nulls()
    steps = known.select(pl.col(name).diff().over(key).abs().mean()).item()
    # Gini's mean difference: a third of the count if no ranks tie, and far less in a column that is mostly 0.
    ranks = np.sort(known[name].to_numpy())
    between_any = 2 * ranks @ (2 * np.arange(len(ranks)) - len(ranks) + 1) / max(len(ranks), 1) ** 2
    return (steps or 0) / max(between_any, 1)


def _coordinates(frame: pl.DataFrame, key: str, numbers: list[str]) -> tuple[str, ...]:
    """Two columns of degrees that are named so, or in which each key stays about where it was."""
    reach = {name: float(np.nanmax(np.abs(frame[name].to_numpy()))) for name in numbers}
    degrees = [name for name in numbers if reach[name] <= 180 and (frame[name] != frame[name].floor()).any()]
    degrees = [name for name in degrees if _moves(frame, key, name) > 0]  # a home address says nothing of a row
    named = [[name for name in degrees if words & set(words_of(name))] for words in (_LATITUDE, _LONGITUDE)]
    if all(named):
        return named[0][0], named[1][0]
    for pair in combinations([name for name in degrees if _restlessness(frame, key, name) < 0.5], 2):
        pair = pair[::-1] if reach[pair[0]] > 90 else pair
        if reach[pair[0]] <= 90 and frame[pair[0]].is_null().equals(frame[pair[1]].is_null()):
            return pair
    return ()


def _amount(frame: pl.DataFrame, key: str, numbers: list[Column]) -> str | None:
    """Money is mostly of one sign, spreads over multiples, and has cents. A balance follows on from the row before."""
    marks = {}
    for column in numbers:
        name = column.spec.name
        values = frame[name].drop_nulls().to_numpy()
        sizes = np.abs(values[values != 0])
        if len(np.unique(sizes)) < 10 or abs(np.sign(values).mean()) < 0.5:
            continue
        has_cents = np.allclose(sizes, sizes.round(2), rtol=0) and np.mean(sizes != sizes.round(1)) > 0.2
        is_named = bool(_MONEY & set(words_of(name))) or column.spec.unit in ("$", "£", "€", "¥")
        is_skewed = sizes.mean() > 1.1 * np.median(sizes)
        if has_cents or is_named or is_skewed:
            marks[name] = np.sum([has_cents, is_named, is_skewed]) + 2 * min(_restlessness(frame, key, name), 1)
            marks[name] += np.log(np.median(sizes)) / 100  # a total, rather than the tax on it
    return max(marks, key=marks.__getitem__, default=None)


def _moves(frame: pl.DataFrame, key: str, name: str) -> float:
    """The share of rows whose value is not that of their key's row before."""
    known = frame.select(key, name).drop_nulls()
    return (
        known.select((pl.col(name) != pl.col(name).shift()).filter(pl.col(key) == pl.col(key).shift()).mean()).item()
        or 0
    )


def _is_label(frame: pl.DataFrame, key: str, column: Column) -> bool:
    """Whether values name something that keys come back to: unlike an order's number, after being elsewhere."""
    name = column.spec.name
    values = frame[name].drop_nulls()
    if column.spec.role == "number" and (hint(name) == "measure" or (values != values.floor()).any()):
        return False
    known = frame.select(key, name).drop_nulls()
    n_visits = known.select(pl.struct(key, name).rle_id().n_unique()).item()
    n_pairs = known.n_unique()
    if column.spec.role == "number":  # codes, if a key's rows share them far more often than the log's rows do
        shared = known.group_by(key, name).len()["len"].cast(pl.Float64).to_numpy()
        lengths = known.group_by(key).len()["len"].cast(pl.Float64).to_numpy()
        chance = ((values.unique_counts().to_numpy() / len(values)) ** 2).sum()
        if (shared * (shared - 1)).sum() < 3 * chance * (lengths * (lengths - 1)).sum():
            return False
    return n_visits > 1.02 * n_pairs or (column.spec.role == "category" and n_visits > known[key].n_unique())


def _is_place(frame: pl.DataFrame, key: str, name: str) -> bool:
    """A key stays at a place, and keys differ in where that is."""
    homes = frame.drop_nulls(name).group_by(key).agg(pl.col(name).mode().min())[name]
    return homes.n_unique() > 2 and _moves(frame, key, name) <= 1 - LEAST_STAYING


def _follows(frame: pl.DataFrame, counterparty: str, name: str) -> bool:
    """Whether a counterparty has, all but always, one value of this column."""
    return frame.select(counterparty, name).n_unique() <= 1.1 * frame[counterparty].n_unique()
