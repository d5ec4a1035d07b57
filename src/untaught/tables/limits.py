"""The largest tables that are read, and from what size a file is read in pieces. A refusal comes before the work."""

import polars as pl

from untaught.core.errors import LimitError
from untaught.core.limits import require_memory

MAX_COLUMNS = 100_000
MAX_CELL_BYTES = 1_000_000
MAX_LINE_LENGTH = 20_000_000  # the most columns, at 200 characters each
MAX_JSON_DEPTH = 32  # answers of web services reach about ten
MAX_LEVELS = 1_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_PACKING = 500  # a stream may unpack to more, unless to this many times its size, as no real table does
MAX_SHEET_CELLS = 50_000_000

# past any of these, a file is streamed
LARGE_BYTES = 128_000_000
LARGE_CELLS = 8_000_000
LARGE_ROWS = 2_000_000
TOP_BYTES = 2**20  # what says how a file is written
PIECE_BYTES = 8_000_000
PIECE_CELLS = 1_000_000
SAMPLE_ROWS = 200_000
SAMPLE_CELLS = 2_000_000
LEAST_SAMPLE_ROWS = 20_000

BYTES_PER_CELL = 32  # a string's slot, its number and its flags
BYTES_PER_SHEET_CELL = 128  # it is loaded as text, as a number and as a truth value
COPIES_OF_TEXT = 4  # the bytes, the text, its UTF-8 form and the cells


def require_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table with too many columns, or too many cells for this machine."""
    if n_columns > MAX_COLUMNS:
        raise LimitError(
            f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}. Each row should be one thing to "
            "compare: transpose the table, or keep fewer columns."
        )
    job = f"A table of {n_rows:,} rows and {n_columns:,} columns"
    require_memory(n_rows * n_columns * BYTES_PER_CELL, job, "Save a part of it, and read that.")


def require_sheet(n_rows: int, n_columns: int) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in its far corner could exhaust the memory."""
    job = f"A sheet that reaches row {n_rows:,} and column {n_columns:,}"
    way_out = "Delete any stray cells far from the table, or save it as CSV."
    if n_rows * n_columns > MAX_SHEET_CELLS:
        raise LimitError(f"{job} is over the limit of {MAX_SHEET_CELLS:,} cells. {way_out}")
    require_memory(n_rows * n_columns * BYTES_PER_SHEET_CELL, job, way_out)


def require_bytes(n_bytes: float, name: str) -> None:
    """Refuse a file too large for this machine."""
    require_memory(n_bytes * COPIES_OF_TEXT, f'Reading "{name}"', "Save a part of it, and read that.")


def require_short_lines(text: str, lines_above: int = 0) -> None:
    """Refuse a line that would take many times its size to split."""
    start = 0
    while len(text) - start > MAX_LINE_LENGTH:
        if (end := text.rfind("\n", start, start + MAX_LINE_LENGTH + 1)) < 0:
            line = lines_above + text.count("\n", 0, start) + 1
            raise LimitError(
                f"Line {line:,} is longer than the limit of {MAX_LINE_LENGTH:,} characters. Give each row a line."
            )
        start = end + 1


def require_short_cells(cells: pl.DataFrame, rows_above: int = 0) -> None:
    """Refuse a cell longer than any document that belongs in a table."""
    texts = cells.select(pl.selectors.string()).get_columns()
    if not texts or not cells.height:
        return
    lengths = pl.concat(texts).str.len_bytes()
    if (longest := lengths.arg_max()) is not None and lengths[longest] > MAX_CELL_BYTES:
        raise LimitError(
            f"A cell in row {rows_above + longest % cells.height + 1:,} holds {lengths[longest]:,} bytes; the limit is "
            f"{MAX_CELL_BYTES:,}. Shorten it, or look there for a quote that is never closed."
        )
