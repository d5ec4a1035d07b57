"""Running the coders over a table, in tiles and on all threads."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from untaught.core import messages
from untaught.core.arrays import Indices, Matrix, as_slice
from untaught.core.limits import require_memory
from untaught.core.pool import run_blocks, run_rows
from untaught.features.coders import Coder, ContentCoder, NumberCoder, column_for, measurements
from untaught.features.numbers import Scalings
from untaught.tables.table import Column, Table

ROWS_AT_A_TIME = 2**16
TURNED_ROWS = 2000  # few enough to stay in the cache, and no power of two, whose strides would share its sets
TILE_CELLS = 2**17


def encode_columns(coders: tuple[Coder, ...], table: Table, known: Mapping[str, Matrix]) -> Matrix:
    """Coordinates, with NaN where a cell is missing. Those that fitting gave are `known`, as they are slow to get."""
    n_rows = table.n_rows
    width = sum(len(coder.origins) for coder in coders)
    advice = messages.Message("Pick fewer columns with {use}, or fewer rows.")
    require_memory(9 * n_rows * width, f"Encoding {n_rows:,} rows", advice)
    rows = np.empty((n_rows, width))
    places = np.cumsum([0, *(len(coder.origins) for coder in coders)])
    plain = {at: coder for at, coder in enumerate(coders) if isinstance(coder, NumberCoder) and not coder.flag_height}
    _encode_numbers(rows, places[list(plain)], list(plain.values()), table)
    others = [at for at, coder in enumerate(coders) if at not in plain and coder.origins]
    columns = [column_for(coders[at], table) for at in others]
    rest = np.setdiff1d(np.arange(width), places[list(plain)])
    for start in range(0, n_rows if others else 0, ROWS_AT_A_TIME):
        part = slice(start, start + ROWS_AT_A_TIME)
        some = [Column(each.spec, each.values[part]) for each in columns]
        parts_known = {source: own[:, part] for source, own in known.items()}
        _encode_others(rows[part], rest, [coders[at] for at in others], some, parts_known)
    return rows


def _encode_numbers(rows: Matrix, places: Indices, coders: list[NumberCoder], table: Table) -> None:
    """A tile of columns and rows at a time, into those `places` of the rows."""
    columns = [measurements(table.column(coder.source)) for coder in coders]
    n_columns = TILE_CELLS // min(max(len(rows), 1), TURNED_ROWS)
    bands = [slice(start, start + n_columns) for start in range(0, len(coders), n_columns)]
    scalings = [Scalings.of([coder.scaling for coder in coders[band]]) for band in bands]
    weights = np.array([coder.weight for coder in coders])[:, None]
    tiles = list(product(range(0, len(rows), TURNED_ROWS), zip(bands, scalings, strict=True)))

    def encode(tile: int, _: int) -> None:
        start, (band, scaling) = tiles[tile]
        part = slice(start, start + TURNED_ROWS)
        scaled = scaling.apply(np.array([column[part] for column in columns[band]]))
        rows[part, as_slice(places[band])] = (scaled * weights[band]).T

    run_blocks(encode, len(tiles))


def _encode_others(
    rows: Matrix, places: Indices, coders: list[Coder], columns: list[Column], known: Mapping[str, Matrix]
) -> None:
    """Texts and pictures share out their own work. The other columns go to a thread each."""
    contents = {
        at: known[coder.source] if coder.source in known else coder.encode(columns[at])
        for at, coder in enumerate(coders)
        if isinstance(coder, ContentCoder)
    }
    pieces = run_blocks(lambda at, _: contents[at] if at in contents else coders[at].encode(columns[at]), len(coders))

    def turn(start: int, stop: int, _: int) -> None:
        rows[start:stop, as_slice(places)] = np.concatenate([piece[:, start:stop] for piece in pieces]).T

    run_rows(turn, len(rows), TURNED_ROWS)
