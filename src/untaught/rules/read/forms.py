"""Telling how a file or a frame holds its baskets."""

import re
from collections import Counter
from itertools import groupby, pairwise

import polars as pl

from untaught.core.arrays import Array
from untaught.tables.grid import Grid
from untaught.tables.hints import name_key
from untaught.tables.layout.footer import LAST_ROWS
from untaught.tables.parse.labels import TRUTHS, as_strings
from untaught.tables.parse.numerals import scan_numerals
from untaught.tables.parse.words import MISSING, PADDING, looks_like_value, tidy

EXAMINED_ROWS = 1000
EXAMINED_CELLS = 5  # of a column of lists
MANY_BASKETS = 50
LEAST_ZEROS = 0.7  # among quantities; fewer, and they are taken for measurements
LEAST_ITEMS = 5  # fewer columns of quantities, or of yes and no, are a table, in which "no" is an item too
MARKS = TRUTHS | {"x": "1", "t": "1", "f": "0", "✓": "1"} | dict.fromkeys(MISSING, "0")

FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
VECTOR = re.compile(r"[\[(][-\d\s.,]*\d\.\d*[1-9]\d*(?:e[-+]?\d+)?[\s,\])]")
ITEM_HEADING = re.compile(r"(item|product|article|basket|col|column|v|x)?(s|\(s\))?[ _]?\d*")
BASKET_NAME = re.compile(r"(basket|invoice|order|transaction|receipt|ticket|cart|bill)(id|no|nr|num|number)?|tid")
ITEM_NAMES = (  # best first
    re.compile(r"(item|product|article)(name|description)?|description"),
    re.compile(r"(item|product|article|stock)(id|code|no|number)|sku"),
)
LIST_NAME = re.compile(r"items|products|articles|basket")


def top_rows(grid: Grid) -> list[list[str]]:
    """The first rows as tidy cells, without the blanks at their ends, or blank columns at the left."""
    rows = [[tidy(cell).casefold() if cell else "" for cell in row] for row in grid.cells.head(EXAMINED_ROWS).rows()]
    margin = min((at for row in rows[len(rows) // 3 : -LAST_ROWS] for at, cell in enumerate(row) if cell), default=0)
    rows = [row if any(row[:margin]) else row[margin:] for row in rows]
    return [row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)] for row in rows]


def count_headings(rows: list[list[str]], *, are_baskets: bool = False) -> int:
    """How many rows come before the first basket: comments, a title above a blank row, or "item1, item2".

    Where every basket shares an item with another, rows at the top that share none are headings too: those of one
    cell or, once the rows are known to be baskets and no table under its header, of any number.
    """
    cells = Counter(cell for row in rows for cell in row)
    n_headings = 0
    baskets = [row for row in rows[10:-LAST_ROWS] if row]
    all_share = len(baskets) >= MANY_BASKETS and all(any(cell and cells[cell] > 1 for cell in row) for row in baskets)
    for at, (row, below) in enumerate(pairwise(rows[:10])):
        is_comment = bool(row) and cells[row[0]] == 1 and (row[0].startswith(("# ", "```")) or row[0].endswith(":"))
        if not is_comment and any(cell and cells[cell] > 1 for cell in row):
            break
        n_words = len(set(row) - {""})
        is_title = all_share and n_words > 0 and (are_baskets or n_words == 1) and not any(map(looks_like_value, row))
        if is_comment or is_title or _numbers_the_columns(row, below) or (not below and all(rows[at + 2 : at + 6])):
            n_headings = at + 1
    return n_headings


def _numbers_the_columns(row: list[str], below: list[str]) -> bool:
    if not row or not ITEM_HEADING.fullmatch(row[-1]):
        return False
    stems = {cell.rstrip("0123456789") for cell in row[len(row) > 2 :]}
    names_items = row[-1].startswith(("item", "product", "article"))
    return len(stems) == 1 and (names_items or not any(map(looks_like_value, below)))


def is_basket_a_line(rows: list[list[str]], lengths: tuple[int, ...]) -> bool:
    """Whether rows list items, and do not fill named columns. `lengths` are the rows' numbers of cells as written."""
    rows = [row for row in rows if row]
    cells = Counter(cell for row in rows for cell in row if cell)
    if not rows or sum(n for cell, n in cells.items() if FRACTION.fullmatch(cell)) > 0.1 * cells.total():
        return False
    if (width := max(map(len, rows))) == 1:
        return True
    n_recurring = sum(n for n in cells.values() if n > 1)
    items_roam = _items_roam(rows, cells)
    # A title or a header is made of words that do not come again.
    first_wide = next(row for row in rows if len(row) >= len(rows[len(rows) // 2]) / 2)
    n_copies = copies if (copies := rows.count(first_wide)) <= len(rows) / 10 else 1  # a header on each page
    is_headless = sum(cells[cell] > n_copies for cell in first_wide) >= len(first_wide) / 2
    are_words = sum(n for cell, n in cells.items() if looks_like_value(cell)) < cells.total() / 2
    if not (are_words or is_headless) and len(first_wide) == width and not any(map(looks_like_value, first_wide)):
        return False
    lower = [length for length in lengths[len(lengths) // 3 :] if length]
    if _vary(lower if len(lower) > 10 else [length for length in lengths if length]):
        return items_roam or is_headless
    if sum(len(set(row)) < len(row) or "" in row for row in rows) > 0.3 * len(rows):
        return False
    if items_roam and n_recurring and (are_words or _vary([len(row) for row in rows])):
        return True
    return is_headless and not _has_runs([row[0] for row in rows], width)


def _items_roam(rows: list[list[str]], cells: Counter[str]) -> bool:
    """Whether most of the `cells` that recur do so in several columns."""
    columns_of = Counter(cell for cell, _ in {(cell, at) for row in rows for at, cell in enumerate(row)})
    n_recurring = sum(n for n in cells.values() if n > 1)
    return sum(n for cell, n in cells.items() if columns_of[cell] > 1) >= n_recurring / 2


def is_padded(frame: pl.DataFrame) -> bool:
    """Whether a frame was made from lists of items, with blanks after the shorter ones.

    Under names of their own, columns must hold words; columns that are only numbered may hold the items' numbers.
    """
    are_numbered = all(ITEM_HEADING.fullmatch(name.casefold().removeprefix("unnamed: ")) for name in frame.columns[1:])
    if frame.width < 2 or not (are_numbered or all(kind in (pl.String, pl.Null) for kind in frame.dtypes)):
        return False
    top = pl.DataFrame([as_strings(column) for column in frame.head(EXAMINED_ROWS)])
    rows = [[cell.removesuffix(".0") for cell in row] for row in top_rows(Grid(top))]
    cells = Counter(cell for row in rows for cell in row)
    if "" in cells or max(cells.values(), default=0) < 2 or any(map(FRACTION.fullmatch, cells)):
        return False
    are_lists = len(set(map(len, rows))) > 1 or (are_numbered and not any(map(looks_like_value, cells)))
    return are_lists and sum(len(set(row)) < len(row) for row in rows) < 0.3 * len(rows) and _items_roam(rows, cells)


def _vary(lengths: list[int]) -> bool:
    return bool(lengths) and max(Counter(lengths).values()) < 0.8 * len(lengths)


def _has_runs(keys: list, n_columns: int) -> bool:
    """Whether the first of two columns numbers the baskets: each of many values fills one run of rows."""
    n_runs = sum(1 for _ in groupby(keys))
    return n_columns == 2 and n_runs == len(set(keys)) and 0.02 * len(keys) <= n_runs <= 0.8 * len(keys) and n_runs > 3


def guess_columns(cells: pl.DataFrame) -> tuple[tuple[str, ...], str | None]:
    """The columns of the basket and the item, in long form; or only that of the items, where a cell lists them."""
    keys = {name: name_key(name).replace(".", "") for name in cells.columns}
    for name, key in keys.items():
        is_named = cells.width == 1 or LIST_NAME.fullmatch(key)
        if holds_vectors(cells[name].head(EXAMINED_CELLS).to_list()):
            continue
        if is_bracketed(cells[name]) or (is_named and list_separator(cells[name])):
            return (), name
    baskets = [name for name, key in keys.items() if BASKET_NAME.fullmatch(key)]
    items = [name for pattern in ITEM_NAMES for name, key in keys.items() if pattern.fullmatch(key)]
    if baskets and items and cells[baskets[0]].n_unique() < 0.9 * cells.height:
        return (baskets[0],), items[0]
    if _has_runs(cells.to_series(0).head(EXAMINED_ROWS).to_list(), cells.width):
        second = cells.to_series(1).head(EXAMINED_ROWS)
        are_sets = cells.head(EXAMINED_ROWS).n_unique() > 0.9 * len(second)
        if are_sets and not as_strings(second).str.contains(f"^{FRACTION.pattern}$").any():
            return (cells.columns[0],), cells.columns[1]
    return (), None


def holds_vectors(cells: list) -> bool:
    """Whether cells are lists of measurements, as they are or written out. Whole numbers may be the items' own."""
    return any(VECTOR.match(str(cell)) for cell in cells)


def is_bracketed(cells: pl.Series) -> bool:
    """Whether cells are lists written out, as those of a JSON or Parquet file are once read."""
    top = as_strings(cells.head(EXAMINED_ROWS))
    return top.count() > 0 and top.str.contains(r"^\[.*\]$").all()


def list_separator(cells: pl.Series) -> str:
    """What stands between the items inside a cell; empty where cells are no lists."""
    top = as_strings(cells.head(EXAMINED_ROWS)).drop_nulls()
    counts = {mark: top.str.contains(mark, literal=True).sum() for mark in "|;,"}
    commonest = max(counts, key=counts.__getitem__)
    return commonest if counts[commonest] > 0.2 * len(top) else ""


def quantities(cells: pl.Series) -> Array | None:
    """A column of a matrix as numbers, with yes as 1 and a blank as 0; None if it holds anything else."""
    if not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
        strings = as_strings(cells)
        spellings = strings.drop_nulls().unique()
        if len(spellings) > EXAMINED_ROWS:
            return None
        plain = spellings.str.strip_chars(PADDING).str.to_lowercase().replace(MARKS)
        if (numbers := plain.cast(pl.Float32, strict=False)).null_count():
            numbers = pl.Series(next(scan_numerals([plain])).values, dtype=pl.Float32)
            if numbers.is_nan().any():
                return None
        cells = strings.replace_strict(spellings, numbers, default=0, return_dtype=pl.Float32)
    return cells.cast(pl.Float32).fill_nan(0).fill_null(0).to_numpy()


def matrix_columns(cells: pl.DataFrame, *, is_sure: bool) -> dict[str, Array] | None:
    """Which rows hold each column, if the table is a matrix of marks or quantities beside at most two others."""
    held = {}
    others = []
    n_zeros = 0
    all_binary = True
    for column in cells:
        values = quantities(column)
        if values is None or (values.max() > 1 and len(column) > 2 and column.n_unique() == len(column)):
            others.append(column)
        else:
            all_binary &= bool(((values == 0) | (values == 1)).all())
            n_zeros += int((values == 0).sum())
            held[column.name] = values > 0
        are_measurements = not all_binary and len(held) > 20 and n_zeros < 0.3 * len(held) * cells.height
        if not is_sure and (len(others) > 2 or are_measurements):
            return None
    if is_sure or not held:
        return held or None
    if len(held) >= LEAST_ITEMS and n_zeros >= LEAST_ZEROS * len(held) * cells.height:
        return held
    are_answers = as_strings(cells[next(iter(held))].head(1)).str.contains("^(?i)(yes|no|y|n)$").any()
    beside_ids = len(others) < len(held) and all(column.n_unique() == len(column) for column in others)
    return held if all_binary and beside_ids and (len(held) >= LEAST_ITEMS or not are_answers) else None
