"""A fitted workflow: the column handling, and the parts that place rows."""

from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import polars as pl

from untaught.core.arrays import Labels, Matrix
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import InputError
from untaught.core.stored import NOT_STORED, is_within, stored_as
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.dataset.result_columns import LabellingPart, Part, placed_by, with_answers
from untaught.features.calendar import NO_DATES, Calendar, fit_calendar
from untaught.features.coders import CategoryCoder
from untaught.features.encoding import Encoding, specs_for
from untaught.features.per_row import PerRow
from untaught.model.classifiers import Classifier
from untaught.model.drift.reference import BLANK, Baseline, baseline_of
from untaught.model.held_rows import rows_in
from untaught.model.label_map import GivenNames, LabelMap, given_names, with_names
from untaught.model.recipe import Recipe
from untaught.tables.formats.sources import source_name
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.saved import saved_spec
from untaught.tables.read import reread
from untaught.tables.table import Column, ColumnSpec, Table

CLASS = "class"


class Preparer(Protocol):
    """A frozen dataclass that turns a source into the rows that a model places, as a sales log into customers."""

    @property
    def title(self) -> str:
        """What the rows are."""

    def prepare(self, source: Any, reading: ReadOptions) -> tuple[pl.DataFrame, tuple[str, ...]]:
        """The rows, and notes on how they were made."""


@dataclass(frozen=True)
class TableModel:
    """What `model.untaught` holds. It holds no cell of an unused column, and no path.

    Its parts label groups and segments from 0, by size. Its `label_maps` turn those labels into numbers and names.
    """

    specs: tuple[ColumnSpec, ...]
    encoding: Encoding | None
    parts: tuple[Part, ...]
    transposed: bool = False
    baseline: Baseline | None = None
    label_maps: tuple[LabelMap, ...] = field(default=(), metadata=stored_as("rosters"))
    classifier: Classifier | None = None
    preparer: Preparer | None = None
    per_row: PerRow | None = None
    calendar: Calendar = NO_DATES
    recipe: Recipe = field(default_factory=Recipe)
    file_name: str = field(default="", metadata=NOT_STORED)  # of the file that it was opened from

    def __repr__(self) -> str:
        """Its fields would fill many screens, and might leave rows in a notebook that is passed on."""
        used = counted(sum(spec.role != "ignored" for spec in self.specs), "column")
        gives = "".join(f", {counted(len(each.numbers), each.noun)}" for each in self.label_maps)
        return f"<TableModel: {used}{gives}>"

    @property
    def n_rows_held(self) -> int:
        """How many training rows it holds, at most: as they are, or in an average of fewer than five."""
        n_held = sum(rows_in((*self.parts, *self.label_maps, self.classifier)))
        if self.baseline is None:
            return n_held
        n_rows = self.baseline.n_rows
        n_filled = n_rows - self.baseline.counts[:, BLANK]
        n_held += int(n_filled[n_filled < FEWEST_SHARING].sum())
        categories = [each for each in self.encoding.coders if isinstance(each, CategoryCoder)] if self.encoding else []
        has_rare_level = any(round(each.levels.shares.min() * n_rows) < FEWEST_SHARING for each in categories)
        return n_rows if n_rows < FEWEST_SHARING or has_rare_level else min(n_held, n_rows)

    @property
    def has_classes(self) -> bool:
        """Whether rows get a `class` column."""
        return self.classifier is not None or any(any(label_map.names) for label_map in self.label_maps)

    def apply(self, source: Any, reading: ReadOptions = NO_OPTIONS) -> pl.DataFrame:
        """The rows of a file, a frame or one record as a dict, with the columns that rows.csv has, matched by name.

        `untaught.apply` gives these rows too, with the reader's notes and a check that they resemble the old ones.
        """
        table = self.read(source, reading)
        return with_answers(table.cells, self.place(table))

    def named(self, names: GivenNames) -> "TableModel":
        """The same model with these names, by number or as "group 1" or "segment 2". An empty name takes one away."""
        return replace(self, label_maps=with_names(self.label_maps, names))

    def read(self, source: Any, reading: ReadOptions = NO_OPTIONS) -> Table:
        """`source`, read as the training table was."""
        with self.blaming_the_file():
            if self.preparer is None:
                reading = replace(reading, transpose=reading.transpose or self.transposed)
                return self.compared(reread(source, self.specs, reading))
            frame, notes = self.preparer.prepare(source, reading)
            table = reread(frame, self.specs)
        name = f"{self.preparer.title} of {source_name(source) or 'the table'}"
        return replace(table, notes=(*notes, *table.notes), name=name)

    def compared(self, table: Table) -> Table:
        """Rows that were read by `specs`, as shares or shapes if the training rows were taken so."""
        return self.per_row.apply(table) if self.per_row else table

    def place(self, table: Table) -> dict[str, Any]:
        """Our columns of rows.csv. A row's answers do not depend on the other rows."""
        with self.blaming_the_file():
            rows = self.encode(table)
            return self.published(self.run_parts(table, rows), rows)

    def encode(self, table: Table) -> Matrix:
        """The matrix that the parts take."""
        if self.encoding is None:
            return np.empty((table.n_rows, 0))
        return self.encoding.transform(self.calendar.moved_back(table))

    def run_parts(self, table: Table, rows: Matrix, until: set[str] | None = None) -> dict[str, Any]:
        """`placed_by` this model's parts."""
        return placed_by(self.parts, table, rows, until)

    def published(self, placed: Mapping[str, Any], rows: Matrix) -> dict[str, Any]:
        """The parts' columns with the label maps' numbers, and then the class."""
        answers = {
            **placed,
            **{label_map.noun: label_map.numbered(placed[label_map.noun]) for label_map in self.label_maps},
        }
        if self.has_classes:
            answers[CLASS] = self.classes(placed, self.classifier.guess(rows) if self.classifier else None)
        return answers

    def classes(self, labels: Mapping[str, Labels], guessed: pl.Series | None) -> pl.Series:
        """What the classifier `guessed` or, where there is none or it has no say, the name of the row's slice."""
        named = given_names(self.label_maps, labels)
        if self.classifier is None or guessed is None:
            return named
        return named.zip_with(pl.Series(self.classifier.abstains(labels[self.label_maps[0].noun])), guessed)

    @contextmanager
    def blaming_the_file(self) -> Generator[None]:
        """A file's parts can each be sound, and still not fit together. That shows only once they are used."""
        try:
            yield
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            ArithmeticError,
            pl.exceptions.PolarsError,
        ) as error:
            if isinstance(error, InputError) or not self.file_name:
                raise
            raise InputError(f'"{self.file_name}" is damaged: its parts do not fit together. Make it again.') from error

    def is_sound(self) -> bool:
        """Labels index the label maps, and size the counts that are taken of them."""
        n_labels = {label_map.noun: len(label_map.numbers) for label_map in self.label_maps}
        last = {part.noun: part for part in self.parts if isinstance(part, LabellingPart) and part.noun in n_labels}
        return (
            len(self.parts) > 0
            and list(n_labels) == sorted(label_map.noun for label_map in self.label_maps)
            and all(is_within(part.ranks, n_labels[part.noun], -1) for part in last.values())
            and all(is_within(label_map.homes, n_labels.get("group", 2**31)) for label_map in self.label_maps)
            and (self.classifier is None or len(self.label_maps) > 0)
        )


def model_of(dataset: Dataset, *parts: Part) -> TableModel:
    """The model that reads and encodes new rows as `dataset` did."""
    table = dataset.as_read
    columns = (
        column if spec is column.spec else Column(spec, column.values)  # its own has counted its labels already
        for spec, column in zip(specs_for(dataset.encoding, table), table.columns, strict=True)
    )
    specs = tuple(saved_spec(column, table.cells.get_column(column.spec.name, default=None)) for column in columns)
    calendar = fit_calendar(table, {coder.source for coder in dataset.coders})
    transposed = dataset.request.reading.transpose
    baseline = baseline_of(dataset.table, specs)
    return TableModel(specs, dataset.encoding, parts, transposed, baseline, per_row=dataset.per_row, calendar=calendar)
