"""Pieces against the whole table, with odd cells that the sample lacks."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from untaught.core.errors import InputError
from untaught.stream.parts import in_parts, itself
from untaught.stream.values import RecordsInParts, values_alone
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table, reread

N_ROWS = 60
NUMBERS = ["1.234", "1,234", "2.5", "2,5", "1.000", "5 kg", "300 g", "45%", "3k", "2B", "<5", "soon", "n/a", None]
DATES = ["25/04/2021", "04/25/2021", "2021-03-04", "04.03.2021", "23-08-19", "31/12/99", "44259", "soon", None]
LABELS = ["NA", "de", "DE.", "Zoo", "zoo", "EU", "n/a", None]
USUAL = {
    "whole": ("number", [str(100 + 13 * at) for at in range(N_ROWS)], NUMBERS),
    "pointed": ("number", [str(at / 64) for at in range(N_ROWS)], NUMBERS),
    "thousands": ("number", [f"{1 + at % 9}.{100 + at}" for at in range(N_ROWS)], NUMBERS),
    "days": ("date", [f"{1 + at % 12:02}/{1 + at % 7:02}/2021" for at in range(N_ROWS)], DATES),
    "short": ("date", [f"23-{1 + at % 12:02}-{1 + at % 28:02}" for at in range(N_ROWS)], [*DATES, "23-05-30"]),
    "codes": ("category", ["DE", "FR", "ZA"] * (N_ROWS // 3), LABELS),
}


def outcome(read):
    try:
        table, values = read()
    except InputError as error:
        return str(error)
    return table.specs, table.notes, values.to_list()


@pytest.mark.parametrize("kind", USUAL)
@settings(max_examples=25, deadline=None)
@example({30: 0}, [20, 40], ";", False)
@given(
    st.dictionaries(st.integers(0, N_ROWS - 1), st.integers(0, 99), max_size=4),
    st.lists(st.integers(0, N_ROWS), max_size=3),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_values_notes_and_refusals_are_those_of_the_whole(kind, odd, cuts, separator, is_later):
    role, usual, oddities = USUAL[kind]
    cells = pl.DataFrame({"x": [oddities[odd[at] % len(oddities)] if at in odd else usual[at] for at in range(N_ROWS)]})
    records = partial(Records, separator=separator)
    options = ReadOptions(roles={"x": role})
    first_options = ReadOptions(roles={"x": role}, decimal=".", dates="dmy")
    earlier = read_table(pl.DataFrame({"x": usual}), first_options).specs if is_later else ()

    def whole():
        table = reread(records(cells), earlier) if earlier else read_table(records(cells), options)
        return table, table.columns[0].values

    def in_pieces():
        parts = in_parts([partial(records, cells[rows]) for rows in np.split(np.arange(N_ROWS), sorted(cuts))])
        sample = records(cells[[at for at in range(0, N_ROWS, 2) if at not in odd]])
        table, pieces = RecordsInParts(sample, lambda _: parts).read(options, values_alone, earlier)
        return table, pl.concat(piece.columns[0].values for piece in pieces.map(itself))

    assert outcome(in_pieces) == outcome(whole)
