"""All the rows of a table that is too large to hold, and of which a dataset has only a sample."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from untaught.core.arrays import NOISE, Indices, Matrix
from untaught.dataset.result_columns import Part, placed_by, with_answers
from untaught.features.encoding import Encoding
from untaught.stream.first_pass import FirstPass
from untaught.stream.many_rows import ManyRows
from untaught.stream.parts import Parts
from untaught.tables.table import Table

if TYPE_CHECKING:
    from untaught.model.table_model import TableModel


@dataclass(frozen=True)
class AllRows:
    """The typed `tables` are kept, so the text is parsed once more only to write the rows.

    Attributes:
        sizes: For each column of labels that was counted, the rows in no slice and then those of each label.
        known: The columns of each part that is slow to place, and has been.
    """

    first_pass: FirstPass
    tables: Parts[Table]
    encoding: Encoding
    sizes: dict[str, Indices] = field(default_factory=dict)
    known: list[tuple[Part, Parts[Mapping[str, Any]]]] = field(default_factory=list)

    @property
    def n_rows(self) -> int:
        """The number of data rows."""
        return self.tables.n_rows

    @cached_property
    def matrices(self) -> Parts[Matrix]:
        """The encoded rows."""
        return self.first_pass.lease.keep(self.tables.then(self.encoding.transform), "Encoding the rows")

    def by_size(self, earlier: Sequence[Part], part: Any, noun: str) -> Any:
        """`part`, whose `ranks` make the column `noun`, with its labels numbered by their sizes in all rows."""
        n_labels = int(part.ranks.max()) + 1
        count = partial(_count, (*earlier, part), noun, n_labels)
        counts: Any = sum(self.tables.beside(self.matrices).map(count, name=f"Counting each {noun}", small=True))
        order = np.argsort(-counts[1:], kind="stable")
        self.sizes[noun] = counts[np.append(0, order + 1)]
        return replace(part, ranks=np.append(np.argsort(order), NOISE).astype(np.int32)[part.ranks])

    def answered(self, model: TableModel) -> ManyRows:
        """What rows.csv holds."""
        places = [next(at for at, each in enumerate(model.parts) if each is part) for part, _ in self.known]
        is_all_known = len(places) == len(model.parts)
        matrices = self.tables.then(_no_matrix) if is_all_known else self.matrices
        typed = self.tables.beside(matrices, *(columns for _, columns in self.known))
        return ManyRows.of(self.first_pass, typed, partial(_answered, model, places))


@dataclass(frozen=True)
class _Known:
    """Stands in for a part whose columns are there already."""

    columns: Mapping[str, Any]
    keeps_rows = False

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self.columns)


def _no_matrix(table: Table) -> Matrix:
    return np.empty((table.n_rows, 0))


def _count(parts: Sequence[Part], noun: str, n_labels: int, batch: tuple[Table, Matrix]) -> Indices:
    return np.bincount(placed_by(parts, *batch)[noun] + 1, minlength=n_labels + 1)


def _answered(model: TableModel, places: Sequence[int], batch: tuple[Any, ...]) -> pl.DataFrame:
    cells, (table, rows, *known) = batch
    stand_ins = dict(zip(places, map(_Known, known), strict=True))
    model = replace(model, parts=tuple(stand_ins.get(at, part) for at, part in enumerate(model.parts)))
    return with_answers(cells, model.published(model.run_parts(table, rows), rows))
