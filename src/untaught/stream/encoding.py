"""Encoding rows in parts. A sample settles each column's shape, and every row counts in the statistics."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import polars as pl

from untaught.core.arrays import Matrix
from untaught.core.errors import InputError
from untaught.core.seeds import generator
from untaught.features.census import Census, CensusForm
from untaught.features.coders import Coder
from untaught.features.encoding import Encoding, encode_table
from untaught.features.pretrained import MediaOptions
from untaught.stream.values import RecordsInParts, values_alone
from untaught.stream.visiting import Parts
from untaught.tables.formats.frames import from_frame
from untaught.tables.formats.glance import Bulk
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.table import Table


def encode_sample(
    sample: Table,
    batches: Parts[Table],
    weights: Mapping[str, float] | None,
    *,
    pool_rare: bool,
    media: MediaOptions,
    row_weight: str | None = None,
) -> tuple[Encoding, Matrix]:
    """The encoding of all rows, and the sample's matrix."""

    def refit(coders: tuple[Coder, ...]) -> tuple[Coder, ...]:
        counts = batches.map(CensusForm.of(coders, sample, row_weight), name="Measuring the columns", small=True)
        return sum(counts, Census()).refit(coders, pool_rare=pool_rare)

    return encode_table(sample, weights, pool_rare=pool_rare, media=media, refit=refit)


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
    cells = pl.concat(drawn, how="vertical_relaxed", rechunk=True)
    records = frames.then(partial(_records, cells.clear()))
    sample, batches = RecordsInParts(Records(cells), lambda _: records).read(options, values_alone)
    return encode_sample(sample, batches, weights, pool_rare=pool_rare, media=media)[0], sample


def _cells(frame: Any) -> pl.DataFrame:
    return from_frame(frame).cells


def _records(no_cells: pl.DataFrame, frame: Any) -> Records:
    return Records(_cells(frame) if len(frame) else no_cells)
