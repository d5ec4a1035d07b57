"""Typing and encoding rows in parts. A sample settles roles and shapes, and every row counts in the statistics."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from untaught.core.arrays import Matrix
from untaught.core.errors import InputError
from untaught.core.seeds import generator
from untaught.core.wording import counted
from untaught.features.census import Census, CensusForm
from untaught.features.encoding import Coder, Encoding, encode_table
from untaught.features.levels import MISSING
from untaught.features.pretrained import MediaOptions
from untaught.stream.parts import Parts
from untaught.tables.batches import MissingCounts, read_batch
from untaught.tables.formats.frames import from_frame
from untaught.tables.formats.glance import Bulk
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table
from untaught.tables.table import Column, ColumnSpec, Table

Typed = tuple[Table, MissingCounts]


def typed(records: Records, specs: Sequence[ColumnSpec], options: ReadOptions, shown: Collection[str] = ()) -> Typed:
    """A batch that is worth keeping: the used columns' values, the `shown` columns, and none of the other cells."""
    table, gaps = read_batch(records, specs, options)
    extra = [Column(spec, records.cells[spec.name]) for spec in specs if spec.role == "ignored" and spec.name in shown]
    return Table(pl.repeat(None, table.n_rows, eager=True).to_frame(), (*table.columns, *extra)), gaps


def encode_sample(
    sample: Table, batches: Parts[Typed], weights: Mapping[str, float] | None, *, pool_rare: bool, media: MediaOptions
) -> tuple[Table, Encoding, Matrix]:
    """The sample with the notes of all rows, the encoding of all rows, and the sample's matrix."""
    census = Census()
    gaps = MissingCounts()

    def refit(coders: tuple[Coder, ...]) -> tuple[Coder, ...]:
        nonlocal census, gaps
        count = partial(_count, CensusForm.of(coders, sample))
        for own_census, own_gaps in batches.map(count, name="Measuring the columns", small=True):
            census = census + own_census
            gaps = gaps + own_gaps
        return census.refit(coders, pool_rare=pool_rare)

    encoding, rows = encode_table(sample, weights, pool_rare=pool_rare, media=media, refit=refit)
    columns = tuple(replace(each, spec=_with_levels(gaps.noted(each.spec), census)) for each in sample.columns)
    return replace(sample, columns=columns, notes=(*sample.notes, *gaps.notes)), encoding, rows


def fit_encoding_in_parts(
    frames: Parts[Any],
    options: ReadOptions,
    weights: Mapping[str, float] | None,
    *,
    pool_rare: bool,
    media: MediaOptions,
) -> tuple[Encoding, Table]:
    """The encoding of pandas or Polars frames, which may be empty, and a sample of their rows, as a table."""
    if not frames.n_rows:
        raise InputError("The table has no rows.")
    (first,) = frames.then(_cells).take(frames.firsts[frames.sizes > 0][:1])
    n_cells = frames.n_rows * first.width
    size = Bulk(8 * n_cells, frames.n_rows, n_cells).n_sampled
    drawn = frames.then(_cells).take(frames.positions(size, generator(0)))
    sample = read_table(Records(pl.concat(drawn, how="vertical_relaxed", rechunk=True)), options)
    batches = frames.then(partial(_typed_frame, sample.cells.clear(), sample.specs, options))
    sample, encoding, _ = encode_sample(sample, batches, weights, pool_rare=pool_rare, media=media)
    return encoding, sample


def _count(form: CensusForm, batch: Typed) -> tuple[Census, MissingCounts]:
    return form(batch[0]), batch[1]


def _with_levels(spec: ColumnSpec, census: Census) -> ColumnSpec:
    if spec.name not in census.levels:
        return spec
    n_levels = len(census.levels[spec.name].keys() - {MISSING})
    sampled, whole = (f"A category with {counted(count, 'label')}." for count in (len(spec.levels), n_levels))
    return replace(spec, note=spec.note.replace(sampled, whole))


def _cells(frame: Any) -> pl.DataFrame:
    return from_frame(frame).cells


def _typed_frame(no_cells: pl.DataFrame, specs: Sequence[ColumnSpec], options: ReadOptions, frame: Any) -> Typed:
    return typed(Records(_cells(frame) if len(frame) else no_cells), specs, options)
