"""The ratings of a log, and which of them say that the user did not like the item."""

import numpy as np
import polars as pl

from untaught.core.arrays import Array
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Assumption, Message
from untaught.core.wording import counted
from untaught.tables.grid import Records
from untaught.tables.log_names import RATINGS, keys_named, mentions
from untaught.tables.logs.events import Log, read_numbers_of, spellings
from untaught.tables.options import ReadOptions

MOST_STARS = 10
WHOSE = "user customer my review overall given"
OPINIONS = {
    "like": 1,
    "liked": 1,
    "up": 1,
    "yes": 1,
    "true": 1,
    "dislike": 0,
    "disliked": 0,
    "down": 0,
    "no": 0,
    "false": 0,
}


def read_dislikes(
    log: Log, rating: str | None, liked_from: float | None, options: ReadOptions, notes: list[str]
) -> tuple[str, Array] | None:
    """The column of ratings, if any, and the rows in the lower half of its scale or below `liked_from`."""
    cells = log.table.cells
    used = list(log.spelled.values())
    if rating is not None:
        name = spellings([*used, rating], cells.columns)[rating]
        values = _ratings(cells[name], options)
    elif guess := _guess(cells.drop(used), options):
        name, values = guess
    elif liked_from is not None:
        raise OptionError("{liked_from} needs a column of ratings. Name it with {rating}.")
    else:
        return None
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) > 2 and levels[0] == 0 and counts[0] > 2 * counts[1]:  # sites write 0 for "not rated"
        values = np.where(values == 0, np.nan, values)
    if liked_from is None and len(levels) < 2:
        return None
    is_low = values <= (min(levels[0], 0) + levels[-1]) / 2 if liked_from is None else values < liked_from
    if is_low.all():
        raise OptionError('No rating in "{name}" is high enough to learn from. Lower {liked_from}.', name=name)
    if is_low.any():
        template = (
            '{rows} with ratings of {most:g} or less in "{name}" count as dislikes: they are not learnt from, and not '
            "offered again. {liked_from:{least:g}} makes every row a choice."
        )
        facts = {"rows": counted(int(is_low.sum()), "row"), "most": values[is_low].max(), "least": levels[0]}
        notes.append((Assumption if liked_from is None else Message)(template, name=name, **facts))
    return name, is_low


def _ratings(cells: pl.Series, options: ReadOptions) -> Array:
    if not cells.count():
        raise InputError(f'Column "{cells.name}" is blank in every row. Name a column of ratings.')
    if not cells.dtype.is_numeric() and not cells.dtype.is_nested():
        words = cells.cast(pl.String).str.to_lowercase()
        if words.drop_nulls().is_in(list(OPINIONS)).all():
            return words.replace_strict(OPINIONS, default=None, return_dtype=pl.Float64).to_numpy()
    return read_numbers_of(Records(cells.to_frame()), {cells.name: cells.name}, options)[cells.name].values.to_numpy()


def _guess(cells: pl.DataFrame, options: ReadOptions) -> tuple[str, Array] | None:
    """A column named as ratings, or with no header the third, if it leans high as stars do and counts do not."""
    named = [
        name
        for name in keys_named(cells.columns, f"{RATINGS} {WHOSE} score")
        if mentions(name, f"{RATINGS} overall score")
    ]
    for name in named or {"column_3"}.intersection(cells.columns):
        try:
            values = _ratings(cells[name], options)
        except InputError:  # such as a film's PG-13
            continue
        known = values[~np.isnan(values)]
        if len(known) and (named or 2 < known.max() <= min(MOST_STARS, 2 * np.median(known) - 1)):
            return name, values
    return None
