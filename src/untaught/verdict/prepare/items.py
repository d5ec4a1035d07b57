"""A table as the items of a survey, for latent classes: categories as they are, and numbers in a few bins."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from untaught.cluster.latent_classes import Answers, ClassFit, LatentClasses
from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.features.origin import Origin
from untaught.verdict.prepare.dither import column_kinds

N_BINS = 5
MOST_POINTS = 15  # of a rating scale or a small count
FEWEST_ITEMS = 4  # with fewer, classes and a trait can hardly be told apart
COARSE_SHARE = 1 / 4  # of the items: where more are measurements, bins lose more than classes gain
MOST_LEVELS = 400  # of all items together; time grows with their square
REPEATS = 0.6  # the share of an item's entropy that another must explain to stand in for it
TOTAL = 0.9  # the share of a number's variance that the other columns must explain, likewise
HIGH = 0.99  # of a one-hot column's height: an unseen level lies below, so it favours no class


@dataclass(frozen=True)
class Item:
    """Whether each of `columns` lies above its cut says which level a row has: `steps @ to_levels + at_no_step`."""

    columns: Indices
    cuts: Vector
    to_levels: Matrix
    at_no_step: Vector

    def chosen(self, rows: Matrix) -> Matrix:
        return ((rows[:, self.columns] > self.cuts) @ self.to_levels + self.at_no_step).astype(np.float32)


@dataclass(frozen=True)
class Items:
    """A table's items, and some rows' answers to them."""

    items: tuple[Item, ...]
    answers: Answers

    def model(self, fit: ClassFit) -> LatentClasses:
        """The fit, for rows of the table."""
        log_chances = [fit.log_chances[:, self.answers.items == at].T for at in range(len(self.items))]
        pairs = list(zip(self.items, log_chances, strict=True))
        return LatentClasses(
            np.concatenate([item.columns for item in self.items]),
            np.concatenate([item.cuts for item in self.items]),
            np.vstack([item.to_levels @ own for item, own in pairs]),
            sum(item.at_no_step @ own for item, own in pairs) + fit.log_weights.astype(np.float64),
        )


def items_of(rows: Matrix, origins: Sequence[Origin] | None) -> Items | None:
    """None for a table that classes do not suit: mostly measurements, texts or pictures, or with the user's weights."""
    if origins and (
        any(origin.kind in ("axis", "coordinate") for origin in origins) or len({each.weight for each in origins}) > 1
    ):
        return None
    n_values, numbers, categories = column_kinds(rows, origins)
    if len(categories) + np.sum(n_values[numbers] <= MOST_POINTS) < COARSE_SHARE * (len(categories) + len(numbers)):
        return None
    if origins:  # a stand-in's number would only repeat its flag
        flagged = {origin.source for origin in origins if origin.kind == "flag"}
        numbers = numbers[[origins[at].source not in flagged for at in numbers]] if len(numbers) else numbers
    every = chain((_category(rows, columns) for columns in categories), (_number(rows, at) for at in numbers.tolist()))
    items = list(islice((item for item in every if len(item.cuts)), MOST_LEVELS))
    items = items[: np.searchsorted(np.cumsum([len(item.at_no_step) for item in items]), MOST_LEVELS)]
    if len(items) >= FEWEST_ITEMS:
        used = np.unique(np.concatenate([item.columns for item in items]))
        totals = used[_totals(rows[:, used], np.where(np.isin(used, numbers), n_values[used], 0))]
        items = [item for item in items if item.columns[0] not in totals]
        items = [items[at] for at in _unrepeated(_answers(items, rows))]
    return Items(tuple(items), _answers(items, rows)) if len(items) >= FEWEST_ITEMS else None


def _answers(items: Sequence[Item], rows: Matrix) -> Answers:
    owners = np.repeat(np.arange(len(items)), [len(item.at_no_step) for item in items])
    return Answers(np.hstack([item.chosen(rows) for item in items]), owners)


def _category(rows: Matrix, columns: Indices) -> Item:
    block = rows[:, columns].astype(np.float64)
    cuts = block.min(axis=0) + HIGH * np.ptp(block, axis=0)
    n_columns = len(columns)
    if (block > cuts).any(axis=1).all():
        return Item(columns, cuts, np.eye(n_columns), np.zeros(n_columns))
    return Item(columns, cuts, np.c_[np.eye(n_columns), -np.ones(n_columns)], np.eye(n_columns + 1)[-1])


def _number(rows: Matrix, column: int) -> Item:
    """Cut between values, so that a pile at zero is one bin. No bin holds so few rows as to give them away."""
    values, counts = np.unique(rows[:, column].astype(np.float64), return_counts=True)
    below = counts.cumsum()
    bins = np.arange(len(values)) if len(values) <= N_BINS else (below - counts / 2) * N_BINS // len(rows)
    lasts = np.flatnonzero(np.diff(bins))
    lasts = lasts[(np.diff(below[lasts], prepend=0) >= FEWEST_SHARING) & (below[lasts] <= len(rows) - FEWEST_SHARING)]
    levels = np.eye(len(lasts) + 1)
    cuts = (values[lasts] + values[lasts + 1]) / 2
    return Item(np.full(len(cuts), column), cuts, np.diff(levels, axis=0), levels[0])


def _totals(table: Matrix, n_values: Indices) -> list[int]:
    """The number columns that the others add up to, the richest first. A total's bins would pass for classes."""
    n_rows, n_columns = table.shape
    scaled = table / np.ptp(table, axis=0)  # squares of the values themselves could overflow
    precision = np.linalg.inv(np.corrcoef(scaled.T) + 1e-4 * np.eye(n_columns))
    left_by_chance = max(1 - n_columns / n_rows, 0)
    totals = []
    for at in np.argsort(-n_values, kind="stable")[: np.count_nonzero(n_values)].tolist():
        if precision[at, at] * left_by_chance * (1 - TOTAL) > 1:
            totals.append(at)
            precision -= np.outer(precision[at], precision[at]) / precision[at, at]
    return totals


def _unrepeated(answers: Answers) -> list[int]:
    """The items that no richer one repeats. Two copies of a column would be classes on their own."""
    shared = answers.shared_information
    entropies = shared.diagonal()
    kept: list[int] = []
    for at in np.argsort(-entropies, kind="stable").tolist():
        if shared[at, kept].max(initial=0) < REPEATS * entropies[at]:
            kept.append(at)
    return sorted(kept)
