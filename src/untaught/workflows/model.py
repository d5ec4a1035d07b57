"""A fitted workflow: the column handling, and the parts that place rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix
from untaught.features.encoding import Encoding, specs_for
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.read import reread
from untaught.tables.table import ColumnSpec, Table
from untaught.workflows.study import Study, with_answers


class Part(Protocol):
    """A frozen dataclass that adds columns to rows.csv."""

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """Its columns for `table`, whose matrix is `rows`, given the columns of the parts before it."""

    @property
    def keeps_rows(self) -> bool:
        """Whether it holds the features of training rows."""


@dataclass(frozen=True)
class TableModel:
    """What `model.untaught` holds. It holds no cell of an unused column, and no path."""

    specs: tuple[ColumnSpec, ...]
    encoding: Encoding | None
    parts: tuple[Part, ...]
    transposed: bool = False

    @property
    def keeps_rows(self) -> bool:
        """Whether it holds the features of training rows."""
        return any(part.keeps_rows for part in self.parts)

    def apply(self, source: Any, reading: ReadOptions = NO_OPTIONS) -> pl.DataFrame:
        """The rows of a file or a frame, with the columns that rows.csv has. Columns are matched by name."""
        table = reread(source, self.specs, replace(reading, transpose=reading.transpose or self.transposed))
        rows = self.encoding.transform(table) if self.encoding else np.empty((table.n_rows, 0))
        answers: dict[str, Any] = {}
        for part in self.parts:
            answers |= part.place(table, rows, answers)
        return with_answers(table, answers)


def model_of(study: Study, *parts: Part) -> TableModel:
    """The model that reads and encodes new rows as `study` did."""
    return TableModel(specs_for(study.encoding, study.table), study.encoding, parts, study.request.reading.transpose)
