"""An edge list: which columns hold the two ends of a link, and which its weight."""

import re
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Labels
from untaught.core.errors import OptionError
from untaught.core.messages import Assumption, Message
from untaught.core.wording import counted, listed
from untaught.tables.formats.sources import open_source
from untaught.tables.grid import TOP_ROWS, Grid, Records
from untaught.tables.hints import hint, words_of
from untaught.tables.layout.header import Top, find_header, n_filled
from untaught.tables.layout.records import is_empty, take_records
from untaught.tables.log_names import SOURCES, TARGETS, mentions
from untaught.tables.logs.events import read_numbers_of, spellings
from untaught.tables.logs.network_files import network_records
from untaught.tables.logs.node_kinds import are_two_kinds
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.ids import read_ids
from untaught.tables.parse.words import looks_like_value, quoted, tidy
from untaught.tables.row_filter import filtered
from untaught.tables.table import Column

WEIGHTS = frozenset({"weight", "weights", "w", "strength", "count", "n", "value", "frequency", "freq"})
DISTANCES = (
    "distance distances dist km kilometers kilometres miles meters metres dissimilarity cost latency travel "
    "distanz entfernung distancia distanza afstand"
)
LEAST_TIMESTAMP = 19_000_000  # a date written 19970101, or a Unix time


@dataclass(frozen=True)
class Links:
    """The rows of an edge list.

    Attributes:
        names: The nodes, sorted.
        sources: For each row the place of one end in `names`, or -1 where it is blank. `targets` has the other.
        ends: The names of those two columns.
    """

    records: Records
    names: pl.Series
    sources: Labels
    targets: Labels
    ends: tuple[str, str]


def read_links(
    edges: Any,
    options: ReadOptions = NO_OPTIONS,
    source: str | None = None,
    target: str | None = None,
    like: pl.Series | None = None,
) -> Links:
    """Read a file or a frame with a link a row, with or without a header. `like` is as for `read_ids`.

    >>> links = read_links(pl.DataFrame({"id": [1, 2], "to": ["Bo", "Cy"], "from": ["Al", "Bo"]}))
    >>> links.ends, links.names.to_list(), links.sources.tolist()
    (('from', 'to'), ['Al', 'Bo', 'Cy'], [0, 1])
    """
    if (source is None) != (target is None):
        raise OptionError("{source} and {target} name the two ends of a link. Pass both, or neither.")
    asked = [name for name in (source, target) if name is not None]
    opened = (None if asked else network_records(edges, options)) or open_source(edges, options, asked)
    if isinstance(opened, Grid) and opened.cells.width == 1 and opened.separator and options.separator is None:
        opened = open_source(edges, replace(options, separator=" "))
    records = opened if isinstance(opened, Records) else _link_records(opened, options.header, asked)
    if not records.has_names and isinstance(opened, Grid):  # a blank margin would pass for one end
        filled = [own for own in records.cells if not is_empty(own)]
        records = replace(records, cells=pl.DataFrame({f"column_{at}": own for at, own in enumerate(filled, 1)}))
    records = filtered(records, options)
    cells = records.cells
    source, target = spellings(asked, cells.columns).values() if asked else _guess_ends(cells)
    pair = [cells[source], cells[target]]
    ids = read_ids(pl.concat(pair if pair[0].dtype == pair[1].dtype else [own.cast(pl.String) for own in pair]), like)
    records = replace(records, notes=(*records.notes, *ids.remarks))
    return Links(records, ids.names, ids.codes[: cells.height], ids.codes[cells.height :], (source, target))


def with_kinds(links: Links, kinds: int | None) -> Links:
    """With the two columns' nodes apart, if they are two `kinds` that share numbers, as director 1 and board 1."""
    notes = links.records.notes
    if kinds is None and links.names.str.contains("^[0-9]+$").all():
        verdict = are_two_kinds(links.ends, links.sources, links.targets)
        if verdict is not False:
            template = (
                "Both columns have the same numbers, and are taken as two kinds of node. If not, pass {kinds:1}."
                if verdict
                else "A number is taken as the same node in both columns. If they are two kinds, pass {kinds:2}."
            )
            notes = (*notes, Assumption(template))
        kinds = 2 if verdict else 1
    links = replace(links, records=replace(links.records, notes=notes))
    if kinds != 2:
        return links
    names = []
    codes = []
    for end, own in zip(links.ends, (links.sources, links.targets), strict=True):
        present = np.unique(own[own >= 0])
        codes.append(np.where(own < 0, -1, sum(map(len, names)) + np.searchsorted(present, own)).astype(np.int32))
        names.append(f"{end} " + links.names.gather(present))
    return replace(links, names=pl.concat(names), sources=codes[0], targets=codes[1])


def names_distance(name: str) -> bool:
    """
    >>> [names_distance(name) for name in ("distance_km", "Length", "call_length", "inverse distance")]
    [True, True, False, False]
    """
    is_turned = mentions(name, "inverse inv similarity closeness proximity")
    return not is_turned and (mentions(name, DISTANCES) or words_of(name) in (["length"], ["length", "m"]))


def read_weights(links: Links, named: str | None, options: ReadOptions = NO_OPTIONS) -> Column | None:
    """The column called `named`, or else the one that plainly holds weights, if there is one."""
    cells = links.records.cells
    if named is not None:
        name = spellings([*links.ends, named], cells.columns)[named]
    else:
        ignored = spellings(list(options.ignore), cells.columns).values()
        numbers = [own for own in cells if own.name not in (*links.ends, *ignored) and _may_be_weights(own)]
        likely = [own for own in numbers if set(words_of(own.name)) & WEIGHTS] or numbers
        if len(likely) > 1:
            raise OptionError(
                "{columns} could each be the weight of a link. "
                "Name one with {strength}, or leave them out with {ignore}.",
                columns=listed([quoted(own.name) for own in likely]),
            )
        if not likely:
            return None
        name = likely[0].name
    return read_numbers_of(links.records, {name: name}, options)[name]


def _link_records(grid: Grid, header: int | None, asked: list[str]) -> Records:
    if header is not None:
        return take_records(grid, header, asked)
    grid = _without_comments(grid)
    header = 1 if (grid.cells[0, 0] or "").startswith("# ") else None
    records = take_records(grid, header, asked)
    if not records.has_names or set(asked) & set(records.cells.columns) or not _names_are_nodes(records):
        return records
    start = 0 if header else find_header(Top.of(grid), asked)[0]
    records = take_records(_below(grid, start, f"Skipped {counted(start, 'row')} above the links."), 0)
    note = Message("The first row is a link like the others; if it names the columns, pass {header:1}.")
    return replace(records, notes=(*records.notes, note))


def _without_comments(grid: Grid) -> Grid:
    """Collections of networks open each file with remarks. One that is as wide as the links may name the columns."""
    rows = Top.of(grid).rows
    n = next((at for at, row in enumerate(rows) if not re.match(r"[#%]+(\s|$)", row[0])), 0)
    if n and re.fullmatch("# [^:]+", rows[n - 1][0]) and n_filled(rows[n - 1]) == n_filled(rows[n]):
        n -= 1
    return _below(grid, n, f"Skipped {counted(n, 'line')} of comments.")


def _below(grid: Grid, n_rows: int, note: str) -> Grid:
    if not n_rows:
        return grid
    cells = grid.cells[n_rows:]
    lengths = grid.lengths[n_rows:]
    return replace(grid, cells=cells, lengths=lengths, short_rows=grid.short_rows - n_rows, notes=(*grid.notes, note))


def _names_are_nodes(records: Records) -> bool:
    pair = records.cells.get_columns()[:2]
    names = [own.name for own in pair]
    return all(map(str.isdecimal, names)) or any(own.str.strip_chars().is_in(names).any() for own in pair)


def _guess_ends(cells: pl.DataFrame) -> tuple[str, str]:
    if cells.width < 2:
        raise OptionError("A link has two ends, and the table has one column. If it has more, pass {separator}.")
    if cells.width == 2:
        return cells.columns[0], cells.columns[1]
    sources, targets = ([name for name in cells.columns if set(words_of(name)) & words] for words in (SOURCES, TARGETS))
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    if cells.width > 4 and cells.width - cells.height in (0, 1):
        raise OptionError(
            "The table is square, like a matrix of links. List the links instead, one a row with its two ends. "
            "If it does so already, name those columns with {source} and {target}."
        )
    first, *others = cells.get_columns()
    is_unnamed_index = first.name == "column_1" and others[0].name != "column_2"  # as pandas and R write it
    columns = others if is_unnamed_index or _numbers_the_rows(first) else [first, *others]
    columns = [own for own in columns if hint(own.name) != "date" and not set(words_of(own.name)) & WEIGHTS]
    for one, other in combinations(columns, 2):
        if len(columns) == 2 or _share_nodes(one, other) or first.name == one.name == "column_1":
            return one.name, other.name
    raise OptionError(
        "It is not clear which of {columns} hold the two ends of a link. Name them with {source} and {target}.",
        columns=listed([quoted(name) for name in cells.columns]),
    )


def _numbers_the_rows(cells: pl.Series) -> bool:
    return hint(cells.name) in ("id", "serial") and cells.n_unique() == len(cells)


def _share_nodes(one: pl.Series, other: pl.Series) -> bool:
    """Whether two columns draw on the same names. A few small numbers that are also nodes do not count."""
    first, second = (own.unique().cast(pl.String, strict=False) for own in (one, other))
    return first.is_in(second.implode()).sum() > 0.1 * max(len(first), len(second))


def _may_be_weights(cells: pl.Series) -> bool:
    if set(words_of(cells.name)) & WEIGHTS or words_of(cells.name)[:2] == ["travel", "time"]:
        return True
    if hint(cells.name) not in ("", "measure") or set(words_of(cells.name)) & {"year", "month", "day", "week", "time"}:
        return False
    if cells.name == "column_1" or not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        return False
    top = [tidy(cell) for cell in cells.drop_nulls()[:TOP_ROWS].cast(pl.String)]
    is_number = [looks_like_value(cell) and not re.search(r"\d[-/:]\d|\.\d+\.\d|[a-zA-Z]{3}", cell) for cell in top]
    return (
        bool(top) and all(is_number) and not np.all([cell.isdecimal() and int(cell) > LEAST_TIMESTAMP for cell in top])
    )
