"""The profile table as a frame."""

from collections.abc import Sequence

import polars as pl

from untaught.findings.groups import Group
from untaught.findings.profile import ProfileLine, ProfileTable


def profile_frame(profile: ProfileTable, slices: Sequence[Group]) -> pl.DataFrame:
    """A row for each line, and a column for each slice. The last two list the slices that are beyond chance."""

    def marked(line: ProfileLine, side: int) -> str:
        return ", ".join(str(each.id) for each, mark in zip(slices, line.marks, strict=True) if mark == side)

    figures = ["total", *(f"{profile.noun} {each.id}" for each in slices)]
    schema = (
        dict.fromkeys(("column", "level", "measure"), pl.String)
        | dict.fromkeys(figures, pl.Float64)
        | dict.fromkeys(("higher_in", "lower_in"), pl.String)
    )
    rows = [
        (line.column, line.level, line.measure, line.total, *line.values, marked(line, 1), marked(line, -1))
        for line in profile.lines
    ]
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
