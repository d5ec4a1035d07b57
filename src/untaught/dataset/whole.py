"""All the rows of a table, in parts. A table in memory is one part; of a larger one, only a sample is at hand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import add, itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector
from untaught.core.order import rank_by_size
from untaught.dataset.result_columns import Part, placed_by, with_answers
from untaught.dataset.row_weights import weights_in
from untaught.dataset.sampling import of_all_rows
from untaught.findings.whole import Findings
from untaught.stream.first_pass import FirstPass
from untaught.stream.many_rows import ManyRows
from untaught.stream.parts import one_part, some_of
from untaught.stream.rows import Weighted
from untaught.stream.visiting import Parts, itself
from untaught.tables.table import Table

if TYPE_CHECKING:
    from untaught.model.table_model import TableModel

R = TypeVar("R")
Encode = Callable[[Table], Matrix]


@dataclass(frozen=True)
class Whole:
    """What a step can ask of all rows. Here they are the dataset's own, so what it has `at_hand` is the answer."""

    tables: Parts[Table]
    rows: Matrix  # those at hand
    row_weight: str | None = field(default=None, kw_only=True)  # the column of `tables` that holds the rows' weights

    @property
    def n_rows(self) -> int:
        """The number of data rows."""
        return self.tables.n_rows

    @property
    def positions(self) -> Indices:
        """Where the rows at hand stand among all, from 0."""
        return np.arange(self.n_rows)

    @cached_property
    def matrices(self) -> Parts[Matrix]:
        """The encoded rows."""
        return one_part(self.rows, len(self.rows))

    @property
    def weighted(self) -> Parts[Any]:
        """`matrices`, as `Weighted` parts if the rows have weights."""
        if self.row_weight is None:
            return self.matrices
        return self.tables.beside(self.matrices).then(partial(_weighted, self.row_weight))

    def recoded(self, encode: Encode, at_hand: Matrix) -> Whole:
        """The same rows under another encoding."""
        return replace(self, rows=at_hand)

    def fit(self, at_once: Callable[[Matrix], Any], in_parts: Callable[[Parts[Matrix]], Any] | None) -> Any:
        """A fit to all rows, by either form of a method. One with no form `in_parts` sees the rows at hand.

        The parts are `weighted`.
        """
        return at_once(self.rows)

    def map(self, work: Callable[[Table], R], at_hand: R, name: str) -> Iterable[R]:
        """`work` for each part. A progress bar shows the `name`."""
        return [at_hand]

    def sweep(self, part: Part, work: Callable[[Table], tuple[Any, Any]], at_hand: Any) -> Any:
        """Place every row by a slow `part`, only once. `work` gives its columns, and a summary to add up."""
        return at_hand

    def by_size(self, earlier: Sequence[Part], part: Any) -> Any:
        """`part`, whose `ranks` number its labels by size in the rows at hand, numbering them by size in all rows."""
        return part

    def ranks(self, noun: str, sizes: Indices, shares: Vector) -> Labels:
        """The numbers of the slices that have these `sizes` and `shares` of all rows. The findings will give those."""
        return rank_by_size(sizes)

    def answered(self, model: TableModel, at_hand: Mapping[str, Any]) -> pl.DataFrame | ManyRows:
        """What rows.csv holds, given the columns that the model's parts have placed."""
        (table,) = self.tables.sources
        return with_answers(table.cells, model.published(at_hand, self.rows))

    def in_full(self, findings: Findings) -> Findings:
        """Findings on the rows at hand as those of all rows."""
        return findings


@dataclass(frozen=True)
class Streamed(Whole):
    """A table too large to hold. Its typed `tables` are kept, so the text is parsed once more only to write the rows.

    Attributes:
        sizes: For each column of labels that was counted, the rows of each label, and its share of all weight.
        fits: The fits that saw every row.
        known: The columns of each part that is slow to place, and has been.
    """

    encode: Encode
    first_pass: FirstPass
    sizes: dict[str, tuple[Indices, Vector]] = field(default_factory=dict)
    fits: list[Any] = field(default_factory=list)
    known: list[tuple[Part, Parts[Mapping[str, Any]]]] = field(default_factory=list)

    @property
    def positions(self) -> Indices:
        return self.first_pass.rows

    def within(self, parts: Sequence[Part], noun: str, label: int, at_hand: Array) -> tuple[FirstPass, Parts[Table]]:
        """The file and its tables, narrowed to the rows that `parts` give this `label`, as those `at_hand` have."""
        found = self.tables.beside(self.matrices).then(partial(_places, parts, noun, label))
        places = self.first_pass.lease.keep(replace(found, known_sizes=[]), f"Finding the {noun}'s rows")
        sampled = self.positions[at_hand]
        pairs = zip(places.map(itself), self.tables.firsts, strict=True)
        rows = reduce(add, (own.searchsorted(sampled - first) for own, first in pairs))
        first_pass = replace(self.first_pass, rows=rows, narrowed=(*self.first_pass.narrowed, places))
        return first_pass, some_of(self.tables, places)

    @cached_property
    def matrices(self) -> Parts[Matrix]:
        return self.first_pass.lease.keep(self.tables.then(self.encode), "Encoding the rows")

    def recoded(self, encode: Encode, at_hand: Matrix) -> Whole:
        return replace(self, rows=at_hand, encode=encode)

    def fit(self, at_once: Callable[[Matrix], Any], in_parts: Callable[[Parts[Matrix]], Any] | None) -> Any:
        if in_parts is None:
            return at_once(self.rows)
        self.fits.append(in_parts(self.weighted))
        return self.fits[-1]

    def map(self, work: Callable[[Table], R], at_hand: R, name: str) -> Iterable[R]:
        return self.tables.map(work, name=name)

    def sweep(self, part: Part, work: Callable[[Table], tuple[Any, Any]], at_hand: Any) -> Any:
        swept = self.first_pass.lease.keep(self.tables.then(work), "Scoring the rows")
        self.known.append((part, swept.then(itemgetter(0))))
        return reduce(add, swept.map(itemgetter(1), small=True))

    def by_size(self, earlier: Sequence[Part], part: Any) -> Any:
        count = partial(_count, (*earlier, part), part.noun, int(part.ranks.max()) + 1, self.row_weight)
        counts = self.tables.beside(self.matrices).map(count, name=f"Counting each {part.noun}", small=True)
        sizes, masses = reduce(add, counts)
        ranks = self.ranks(part.noun, sizes[1:].astype(np.int64), masses[1:] / masses.sum())
        return replace(part, ranks=ranks[part.ranks])

    def ranks(self, noun: str, sizes: Indices, shares: Vector) -> Labels:
        order = np.argsort(-sizes, kind="stable")
        self.sizes[noun] = sizes[order], shares[order]
        return rank_by_size(sizes)

    def answered(self, model: TableModel, at_hand: Mapping[str, Any]) -> ManyRows:
        places = [next(at for at, each in enumerate(model.parts) if each is part) for part, _ in self.known]
        is_all_known = len(places) == len(model.parts)
        matrices = self.tables.then(_no_matrix) if is_all_known else self.matrices
        typed = self.tables.beside(matrices, *(columns for _, columns in self.known))
        return ManyRows.of(self.first_pass, typed, partial(_answered, model, places))

    def in_full(self, findings: Findings) -> Findings:
        return of_all_rows(findings, self.n_rows, self.first_pass.rows + 1, self.sizes, bool(self.fits))


@dataclass(frozen=True)
class Known:
    """Stands in for a part whose columns are there already."""

    columns: Mapping[str, Any]

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self.columns)


def _no_matrix(table: Table) -> Matrix:
    return np.empty((table.n_rows, 0))


def _count(
    parts: Sequence[Part], noun: str, n_labels: int, row_weight: str | None, batch: tuple[Table, Matrix]
) -> Matrix:
    """The rows in no slice and in each, and below that their weights."""
    codes = placed_by(parts, *batch, until={noun})[noun] + 1
    weights = None if row_weight is None else weights_in(row_weight, batch[0])
    return np.array([np.bincount(codes, each, minlength=n_labels + 1) for each in (None, weights)])


def _places(parts: Sequence[Part], noun: str, label: int, batch: tuple[Table, Matrix]) -> Indices:
    return np.flatnonzero(placed_by(parts, *batch, until={noun})[noun] == label)


def _weighted(row_weight: str, batch: tuple[Table, Matrix]) -> Weighted:
    return Weighted(batch[1], weights_in(row_weight, batch[0]))


def _answered(model: TableModel, places: Sequence[int], batch: tuple[Any, ...]) -> pl.DataFrame:
    cells, (table, rows, *known) = batch
    stand_ins = dict(zip(places, map(Known, known), strict=True))
    model = replace(model, parts=tuple(stand_ins.get(at, part) for at, part in enumerate(model.parts)))
    return with_answers(cells, model.published(model.run_parts(table, rows), rows))
