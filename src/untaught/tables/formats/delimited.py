"""From delimited text to a grid of strings."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from untaught.core.errors import InputError, LimitError, OptionError
from untaught.tables.formats.plain_lines import count_byte
from untaught.tables.grid import TOP_ROWS, Grid
from untaught.tables.limits import MAX_CELL_BYTES, require_short_cells, require_short_lines, require_size
from untaught.tables.parse.words import looks_like_value

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
OTHER_SEPARATORS = {" ": "spaces", "::": "double colons"}
STAND_IN = "\x1e"  # for "::", as the parsers take one character
ONE_COLUMN = "\x1f"  # a separator that no text holds
SAMPLE_CHARACTERS = 2**18
SNIFFED_CHARACTERS = 2**13
QUOTED_CELL = re.compile(r'(?:^|(?<=[,;\t| ]))"(?:[^"]|"")*+"', re.MULTILINE)
QUOTED_LINE = re.compile(r'^"(?:[^"]|"")*+"$', re.MULTILINE)
QUOTED_NAMES = re.compile(r'"[^"\n]*"(?: "[^"\n]*")+\n')  # the header of R's write.table
EXCEL_HINT = re.compile(r'"?sep=([,;\t|:])"?[,;\t]*(?=\n)', re.IGNORECASE)
WRAPPED_FOR_EXCEL = r'^="([^"]*)"$'  # a formula, so that a spreadsheet keeps the leading zeros
COMMA_NUMBER = re.compile(r"\W*\d[\d.]*(,\d+)?\W*|[^,\d]*")

# Tried in turn on text that Polars refuses: the standard, quotes escaped by a backslash, and quotes as plain letters.
QUOTINGS: tuple[dict[str, Any], ...] = ({"strict": True}, {"strict": True, "escapechar": "\\"}, {"strict": False})


def split_text(text: str, separator: str | None = None, lines_above: int | None = None) -> Grid:
    """Split text with "\\n" line ends into cells. Rows may differ in length, and blank ones are kept.

    For a piece of a file, `lines_above` are the lines before it.

    >>> split_text("Sales\\nshop;total\\nNorth;1,5\\n").cells.rows()
    [('Sales', None), ('shop', 'total'), ('North', '1,5')]
    """
    require_short_lines(text, lines_above or 0)
    if hint := EXCEL_HINT.match(text):
        text = text[hint.end() :]
        separator = separator or hint[1]
    notes = ()
    if separator is None:
        separator = _find_separator(text)
        if separator not in (",", ONE_COLUMN):
            notes = (f"Cells are separated by {(SEPARATORS | OTHER_SEPARATORS)[separator]}.",)
    if separator == " ":
        text = _without_margins(text)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    mark = STAND_IN if separator == "::" else separator
    text = text.replace(separator, mark)
    grid = _split_regular(text, mark) or _split_irregular(text, mark, lines_above or 0)
    if mark != separator and '"' in text:
        grid = replace(grid, cells=grid.cells.select(pl.all().str.replace_all(mark, separator, literal=True)))
    if '"' in text and '="' in text:
        grid = replace(grid, cells=grid.cells.select(pl.all().str.replace(WRAPPED_FOR_EXCEL, "$1")))
    if _may_have_long_cells(text, mark):
        require_short_cells(grid.cells, lines_above or 0)
    return replace(grid, notes=notes, separator=separator, lines_above=lines_above)


def _may_have_long_cells(text: str, separator: str) -> bool:
    """Without quotes, no cell reaches past a separator or the end of its line. A letter takes up to four bytes."""
    step = MAX_CELL_BYTES // 8
    has_long_run = any(
        text.find("\n", start, start + step) < 0 and text.find(separator, start, start + step) < 0
        for start in range(0, len(text) - step, step)
    )
    return len(text) > 2 * step and (has_long_run or '"' in text)


def _find_separator(text: str) -> str:
    """CleverCSV decides among the marks that come most regularly.

    Given all marks, it takes the decimal commas in "7,5 €;8,5 €", or the commas of a list in a cell, for the separator.
    """
    if QUOTED_NAMES.match(text):
        return " "
    sample = QUOTED_CELL.sub("x", text[:SAMPLE_CHARACTERS]).split("\n")[: TOP_ROWS + 1]
    if len(text) > SAMPLE_CHARACTERS and len(sample) > 1:
        sample.pop()  # it may be cut short
    lines = [line for line in sample if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if not lines:
        return ","
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    is_doubled = "::" in lines[0] and len({line.count("::") for line in lines}) == 1
    if is_doubled and all(len({line.count(mark) for line in lines}) > 1 for mark in SEPARATORS if counts[mark]):
        return "::"
    usual = [mark for mark in SEPARATORS if counts[mark] > len(lines) / 2]
    candidates = usual or [mark for mark in SEPARATORS if mark in lines[0]]
    if not candidates and _is_spaced(lines):
        return " "
    if not candidates and _quotes_its_commas(text[:SAMPLE_CHARACTERS]):
        return ","
    # A few lines with a separator may be a short table under a long title, or baskets of mostly one item.
    candidates = candidates or [max(counts, key=counts.__getitem__)]
    if candidates == [","] and counts[","] and "," not in lines[0] and _is_one_column_of_numbers(lines):
        return ONE_COLUMN
    # The separator comes equally often on each line, header included; decimal commas and lists in cells do not.
    regularity = {
        mark: max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)
        for mark in candidates
    }
    candidates = [mark for mark in candidates if regularity[mark] == max(regularity.values())]
    return candidates[0] if len(candidates) == 1 else _sniff(lines, candidates)


def _quotes_its_commas(text: str) -> bool:
    """Whether whole lines are quoted for their commas, as in one column of texts, whose semicolons are punctuation."""
    return sum("," in cell for cell in QUOTED_LINE.findall(text)) > 1


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    return all(COMMA_NUMBER.fullmatch(line) for line in lines[1:]) and not any(
        re.search(r"\d\.\d{1,2},", line) for line in lines
    )


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces separate columns of numbers, and not the words of one column."""
    rows = [line.split() for line in lines]
    cells = [cell for row in rows[-20:] for cell in row[:50]]
    mostly_numbers = sum(map(looks_like_value, cells)) > len(cells) / 2
    return mostly_numbers and len(rows[0]) > 1 and sum(len(row) > 1 for row in rows) > len(rows) / 2


def _without_margins(text: str) -> str:
    """Spaced columns without the spaces around them. A comment stays only if it has a word for each column."""
    lines = [line.strip(" ") for line in text.split("\n")]
    width = next((len(line.split()) for line in reversed(lines) if line and not line.startswith("#")), 0)
    for at, line in enumerate(lines[:TOP_ROWS]):
        if line.startswith("#") and len(line.split()) != width:
            lines[at] = line[1:].strip() if len(line[1:].split()) == width else "#"
    return "\n".join(lines)


def _sniff(lines: list[str], candidates: list[str]) -> str:
    import clevercsv

    n_lines = max(2, SNIFFED_CHARACTERS // max(map(len, lines)))
    # Quoted cells are gone from the sample, so what quotes are left are plain letters.
    sample = re.sub(r"""[\0"'~\\]""", "", "\n".join(lines[:n_lines]))
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
    if dialect is None or dialect.delimiter not in candidates:
        choices = " or ".join(SEPARATORS[mark] for mark in candidates)
        raise OptionError("The cells could be separated by {choices}. Say which, as in {separator:;}.", choices=choices)
    return dialect.delimiter


def _rows(text: str, separator: str, **quoting: Any) -> Iterator[list[str]]:
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    return csv.reader(lines, delimiter=separator, **quoting)


def _lengths(text: str, separator: str) -> Iterator[int]:
    """How many cells each row has. Without quotes they need only be counted, which matters in rows of thousands."""
    if '"' in text:
        yield from map(len, _rows(text, separator, strict=True))
        return
    start = 0
    while start < len(text):
        end = text.find("\n", start) % (len(text) + 1)
        yield text.count(separator, start, end) + (end > start)
        start = end + 1


def _parse(text: str, separator: str, width: int) -> pl.DataFrame:
    content = text.encode(errors="replace")
    require_size(count_byte(content, "\n") + 1, width)
    schema = {f"column_{position + 1}": pl.String for position in range(width)}
    return pl.read_csv(content, has_header=False, separator=separator, schema=schema, missing_columns="insert")


def _split_regular(text: str, separator: str) -> Grid | None:
    """The quick way: standard quotes, and no row longer than those at the top."""
    if separator == " " or ('"' in text and re.search(rf'{re.escape(separator)} +"[^"\n{re.escape(separator)}]', text)):
        return None
    try:
        lengths = tuple(islice(_lengths(text, separator), TOP_ROWS))
        cells = _parse(text, separator, max([1, *lengths]))
    except (csv.Error, pl.exceptions.PolarsError):
        return None
    # A row with no last cell is short, unless its line ends with the separator.
    short = np.flatnonzero(cells.to_series(-1).is_null().to_numpy())
    if len(short):
        lines = pl.Series([text.removesuffix("\n")]).str.split("\n")[0]
        is_line_a_row = len(lines) == cells.height
        short = short[~lines.gather(short).str.ends_with(separator).to_numpy()] if is_line_a_row else short[:0]
    return Grid(cells, lengths=lengths, short_rows=short)


def _split_irregular(text: str, separator: str, lines_above: int) -> Grid:
    """Write the text again in the standard form, by the first way of quoting that makes sense of it."""
    line = 1
    failure = ""
    for quoting in QUOTINGS:
        standard = io.StringIO()
        lengths = []
        lines_read = 0
        writer = csv.writer(standard, lineterminator="\n", quoting=csv.QUOTE_ALL)
        try:
            for row in _rows(text, separator, skipinitialspace=True, **quoting):
                spanned = "".join(row).count("\n")
                if spanned and not quoting["strict"]:
                    raise csv.Error
                writer.writerow(row)
                lengths.append(len(row))
                lines_read += 1 + spanned
        except csv.Error as error:
            line = max(line, lines_above + lines_read + 1)
            failure = failure or str(error)
            continue
        cells = _parse(standard.getvalue(), ",", max([1, *lengths]))
        return Grid(cells, lengths=tuple(lengths[:TOP_ROWS]), short_rows=np.flatnonzero(np.less(lengths, cells.width)))
    if "field limit" in failure:
        raise LimitError(
            f"A cell on line {line:,} is longer than the limit of {MAX_CELL_BYTES:,} bytes. "
            "Shorten it, or look there for a quote that is never closed."
        )
    raise InputError(f'A quote on line {line:,} is never closed. Close it, or write it twice ("") inside quotes.')
