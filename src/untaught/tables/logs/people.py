"""A table of people, joined to a log by their IDs."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.core.arrays import Labels
from untaught.core.errors import InputError
from untaught.core.messages import option
from untaught.core.wording import counted
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.grid import Records
from untaught.tables.hints import hint, match_names
from untaught.tables.logs.side_files import in_side_file, side_notes, with_sheet
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.ids import Ids, read_ids
from untaught.tables.parse.words import quoted
from untaught.tables.read import read_table
from untaught.tables.table import Table

MOSTLY = 0.5


@dataclass(frozen=True)
class People:
    """One row a person, sorted by ID, with those who are not in the log too.

    Attributes:
        table: The typed columns. That of the IDs is ignored, and the notes say how the join went.
        names: Each row's ID.
        rows: For each ID of the log, its row here, or -1.
    """

    table: Table
    names: pl.Series
    rows: Labels


def read_people(source: object, id_column: str, known: Ids, options: ReadOptions = NO_OPTIONS) -> People:
    """Read people, and find the log's IDs among them. Their column is called `id_column`, or is the one that has them.

    Of `options`, those that name columns apply here, as do `dates` and `decimal`. The rest speak of the log's file.

    >>> frame = pl.DataFrame({"id": ["c", "a", "z"], "age": [50, 31, 44]})
    >>> read_people(frame, "customer", read_ids(pl.Series(["a", "b", "c"]))).rows.tolist()
    [0, -1, 1]
    """
    source, sheet = with_sheet(source)
    own = ReadOptions(options.use, options.ignore, options.roles, decimal=options.decimal, dates=options.dates)
    with in_side_file(option("people"), "a row for each person"):
        records = read_records(source, replace(own, sheet=sheet), [id_column])
    key, ids = _id_column(records, id_column, known)
    rows = ids.places(known.names)
    if (rows < 0).all():
        held = f"IDs like {quoted(ids.names[0])}" if len(ids.names) else "no IDs"
        raise InputError(
            f'None of the people is in the log: their column "{key}" has {held}, and the log has IDs like '
            f"{quoted(known.names[0])}. Spell them alike."
        )
    codes, firsts = np.unique(ids.codes, return_index=True)
    cells = records.cells[firsts[codes >= 0]]
    notes = [f'People were matched by their column "{key}".', *side_notes(option("people"), ids.remarks)]
    if n_absent := int(np.count_nonzero(rows < 0)):
        notes.append(f"{n_absent:,} of the log's {len(rows):,} IDs are not among the people.")
    if ids.n_blank:
        notes.append(f"Left out {counted(ids.n_blank, 'row')} of people with no ID.")
    if n_again := records.cells.height - ids.n_blank - cells.height:
        notes.append(f"Left out {counted(n_again, 'row')} of people whose ID came before: the first row counts.")
    if key in own.use or own.roles.get(key, "ignored") != "ignored":
        raise InputError(f'Column "{key}" holds the people\'s IDs, so it cannot describe them. Leave it out.')
    table = read_table(replace(records, cells=cells), replace(own, ignore=(*own.ignore, key)))
    key_column = replace(table.column(key), spec=replace(table.column(key).spec, note="The ID in the log."))
    columns = tuple(key_column if column.spec.name == key else column for column in table.columns)
    return People(
        Table(cells, columns, (*notes, *side_notes(option("people"), table.notes)), source_name(source)),
        ids.names,
        rows,
    )


def _id_column(records: Records, wanted: str, known: Ids) -> tuple[str, Ids]:
    cells = records.cells
    if found := match_names([wanted], cells.columns):
        return found[wanted], read_ids(cells[found[wanted]], known.names)
    # Small IDs also occur among ages and counts, which repeat where IDs do not.
    candidates = {
        own.name: read_ids(own, known.names)
        for own in cells
        if hint(own.name) != "measure" and own.n_unique() > MOSTLY * len(own)
    }
    scores = {
        name: (n_shared * (1 + (hint(name) in ("id", "party", "serial"))), -at)
        for at, (name, ids) in enumerate(candidates.items())
        if (n_shared := int(np.count_nonzero(ids.places(known.names) >= 0)))
    }
    if not scores:
        raise InputError(
            f'The people have no column "{wanted}", and none that holds the log\'s IDs, such as '
            f'{quoted(known.names[0])}. Call their column of IDs "{wanted}".'
        )
    best = max(scores, key=scores.__getitem__)
    return best, candidates[best]
